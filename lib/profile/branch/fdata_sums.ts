import { addCounts } from "../../io/count.ts";
import type { Input } from "../../io/input.ts";
import { LineReader } from "../../io/line_reader.ts";
import { NameTable } from "../../io/name_table.ts";
import { sameBytes, viewOf } from "../../io/same_bytes.ts";
import type { BranchProfile } from "./branch_profile.ts";
import { FdataReader } from "./fdata.ts";
import { BranchMerger } from "./merger.ts";

const NEWLINE = 10;
const SPACE = 32;
const ZERO = 48;
/** A count of more digits may not be exact as a `number`. */
const MAX_DIGITS = 15;

/**
 * Adds up many fdata files of one program. Their lines mostly repeat an earlier file's but for the counts, and in the
 * same order, so a line is first compared with the one that came next last time. Only new lines are parsed.
 */
export class FdataSums {
  readonly #merger = new BranchMerger();
  readonly #reader = new FdataReader();
  /** A key is the text of a line up to its counts. */
  readonly #keys = new NameTable();
  #keyBytes = viewOf(this.#keys.pool);
  /** By key: its index among the reader's records, and the key of the line that last followed it, or -1. */
  readonly #records: number[] = [];
  readonly #successors: number[] = [];
  #hasMispredicts = false;
  #file = "";

  async add(input: Input): Promise<void> {
    const bytes = await input.bytes();
    const view = viewOf(bytes);
    this.#addHeader(bytes, this.#file = input.name);
    let previous = -1;
    for (let start = 0, line = 0; start < bytes.length; line++) {
      let key = previous < 0 ? -1 : this.#successors[previous];
      let end = key >= 0 && this.#startsWithKey(view, start, key) ? this.#addCounts(bytes, start, key) : -1;
      if (end < 0) {
        end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
        key = this.#addLine(bytes, start, end, line);
        if (previous >= 0) this.#successors[previous] = key;
      }
      previous = key;
      start = end;
    }
  }

  finish(): BranchProfile {
    this.#merger.add(this.#reader.finish(this.#file), 1);
    return this.#merger.finish();
  }

  /** The merger refuses a file of another kind, and is shown enough of it for that: up to its first record. */
  #addHeader(bytes: Uint8Array, file: string): void {
    const reader = new FdataReader();
    const lines = new LineReader(bytes, file);
    while (lines.next() && !/^\s*\d/.test(lines.text()));
    reader.read(new LineReader(bytes.subarray(0, bytes.indexOf(NEWLINE, lines.end) + 1 || bytes.length), file));
    const head = Object.assign(reader.finish(file), { file });
    this.#merger.add(head, 0);
    this.#hasMispredicts = head.mode === "branches";
  }

  #startsWithKey(view: DataView, start: number, key: number): boolean {
    const keyStart = this.#keys.start(key);
    const length = this.#keys.end(key) - keyStart;
    return start + length < view.byteLength && sameBytes(view, start, this.#keyBytes, keyStart, length);
  }

  /** Adds a line that starts with the key, and gives where the next starts; or -1 if more than plain counts follow. */
  #addCounts(bytes: Uint8Array, start: number, key: number): number {
    let at = start + this.#keys.end(key) - this.#keys.start(key);
    let mispredicts = 0;
    let count = 0;
    for (let left = this.#hasMispredicts ? 2 : 1; left > 0; left--, at++) {
      const first = at;
      mispredicts = count;
      count = 0;
      for (let digit; (digit = bytes[at] - ZERO) >= 0 && digit <= 9; at++) count = count * 10 + digit;
      if (at === first || at - first > MAX_DIGITS || bytes[at] !== (left > 1 ? SPACE : NEWLINE)) return -1;
    }
    const { records } = this.#reader;
    const record = this.#records[key];
    records.counts.set(record, addCounts(records.counts.get(record), count));
    if (mispredicts > 0) records.mispredicts.set(record, addCounts(records.mispredicts.get(record), mispredicts));
    return at;
  }

  /** Adds a line that was not foreseen, and gives its key, or -1 if it is no branch or sample. */
  #addLine(bytes: Uint8Array, start: number, end: number, linesBefore: number): number {
    let keyEnd = end;
    while (keyEnd > start && bytes[keyEnd - 1] <= SPACE) keyEnd--;
    for (let left = this.#hasMispredicts ? 2 : 1; left > 0 && keyEnd > start; left--) {
      while (keyEnd > start && bytes[keyEnd - 1] === SPACE) keyEnd--;
      while (keyEnd > start && bytes[keyEnd - 1] !== SPACE) keyEnd--;
    }
    const known = this.#keys.findBytes(bytes, start, keyEnd);
    if (known >= 0 && this.#addCounts(bytes, start, known) >= 0) return known;
    const record = this.#reader.records.length;
    const lines = new LineReader(bytes.subarray(start, end), this.#file, linesBefore);
    this.#reader.read(lines);
    if (known >= 0 || this.#reader.records.length === record || lines.number > linesBefore + 1) return known;
    const key = this.#keys.internBytes(bytes, start, keyEnd);
    if (this.#keyBytes.buffer !== this.#keys.pool.buffer) this.#keyBytes = viewOf(this.#keys.pool);
    this.#records.push(record);
    this.#successors.push(-1);
    return key;
  }
}
