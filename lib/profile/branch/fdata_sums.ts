import { addCounts } from "../../io/count.ts";
import { allowUpdate, type Input } from "../../io/input.ts";
import { LineReader, streamLines } from "../../io/line_reader.ts";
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
/** A run may lack some lines. Beyond this many, a line is found by its hash. */
const LOOKAHEAD = 4;

/**
 * Adds up many fdata files of one program. Their lines mostly repeat an earlier file's but for the counts, and in the
 * same order, so a line is first compared with those that came next before. Only new lines are parsed.
 */
export class FdataSums {
  readonly #merger = new BranchMerger();
  readonly #reader = new FdataReader();
  /** A key is the text of a line up to its counts. */
  readonly #keys = new NameTable();
  #keyBytes = viewOf(this.#keys.pool);
  /** By key: its index among the reader's records, and the next key in the order of all files, or -1. */
  readonly #records: number[] = [];
  readonly #successors: number[] = [];
  readonly #warnings: string[] = [];
  #hasMispredicts = false;
  #file = "";

  async add(input: Input): Promise<void> {
    this.#addHeader(input.head, this.#file = input.name);
    for await (const lines of streamLines(input.chunks(), input.name)) this.#addLines(lines);
    allowUpdate(input, "branch");
    this.#warnings.push(...input.cutShortWarnings());
  }

  finish(): BranchProfile {
    this.#merger.add(this.#reader.finish(this.#file), 1);
    return Object.assign(this.#merger.finish(), { warnings: this.#warnings });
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

  /** Takes the place of the reader's `next`, since a line that was foreseen needs no search for its end. */
  #addLines(lines: LineReader): void {
    const { bytes } = lines;
    const view = viewOf(bytes);
    const successors = this.#successors;
    let previous = -1;
    for (let start = 0; start < bytes.length; lines.number++) {
      let key = this.#foreseenKey(view, start, previous);
      let end = key >= 0 ? this.#addCounts(bytes, start, key) : -1;
      if (end < 0) {
        const newKey = successors.length;
        end = bytes.indexOf(NEWLINE, start) + 1 || bytes.length;
        key = this.#addLine(bytes, start, end, lines.number);
        if (key === newKey && previous >= 0) {
          successors[key] = successors[previous];
          successors[previous] = key;
        }
      }
      previous = key;
      start = end;
    }
  }

  /** The key that a line starts with, if that is among the next few after `key`; or -1. */
  #foreseenKey(view: DataView, start: number, key: number): number {
    for (let steps = 0; steps < LOOKAHEAD && key >= 0; steps++) {
      key = this.#successors[key];
      if (key >= 0 && this.#startsWithKey(view, start, key)) return key;
    }
    return -1;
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
