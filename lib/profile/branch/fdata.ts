/**
 * BOLT's text format. A location is `kind name hex-offset`, and a line is one of:
 *
 *     location location mispredicts count      a branch (kinds 0 to 2)
 *     location count                           a sample, under the header `no_lbr EVENT...`
 *     location location count                  a load (kinds 3 to 5)
 */
import { type Count, parseCount } from "../../io/count.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { allowUpdate, type Input } from "../../io/input.ts";
import { LineReader, streamLines } from "../../io/line_reader.ts";
import { NameTable } from "../../io/name_table.ts";
import { decodeText } from "../../io/text.ts";
import { eventKind } from "../../observation/event_name.ts";
import type { Codec } from "../contract/codec.ts";
import { writtenInPieces } from "../contract/pieces.ts";
import { type BranchHeader, BranchProfile } from "./branch_profile.ts";
import { UsualBranches } from "./fdata_branches.ts";
import { FIRST_MEMORY_KIND, writeFdata } from "./fdata_writer.ts";
import { RecordList, siteOf } from "./record_list.ts";

const SPACE = 32;
const BACKSLASH = 92;
const ZERO = 48;
const LAST_KIND = 5;
/** Room is made for a file of such lines, up to so many. Memory that is not written to costs nothing. */
const SHORT_LINE = 48;
const MAX_RESERVED = 1 << 22;

export const FDATA: Codec<BranchProfile> = {
  name: "fdata",
  kind: "branch",
  detect(head) {
    const lines = new LineReader(head);
    return lines.next() &&
      /^\s*(no_lbr\b|boltedcollection$|[0-5] (\\.|[^ \\])+ [\da-f]+ [0-5]( |$))/.test(lines.text());
  },
  read(bytes, { file }): BranchProfile {
    const reader = new FdataReader();
    reader.read(new LineReader(bytes, file));
    return reader.finish(file);
  },
  ...writtenInPieces((profile, { file }) => writeFdata(profile, file)),
};

/** Reads without holding the file, which repeats long names on every line. */
export async function streamFdata(input: Input): Promise<BranchProfile> {
  const reader = new FdataReader(Math.min(Math.ceil((input.size ?? 0) / SHORT_LINE), MAX_RESERVED));
  for await (const lines of streamLines(input.chunks(), input.name)) reader.read(lines);
  const profile = reader.finish(input.name);
  allowUpdate(input, profile.kind);
  return Object.assign(profile, { warnings: input.cutShortWarnings() });
}

export class FdataReader {
  readonly #names = new NameTable();
  readonly #header: BranchHeader = { mode: "branches" };
  readonly records: RecordList;
  readonly #memory = new RecordList();
  #lines!: LineReader;
  #bytes!: Uint8Array;
  #at = 0;

  /** There is room for more than `capacity` records, but making it takes a copy. */
  constructor(capacity?: number) {
    this.records = new RecordList(capacity);
  }

  read(lines: LineReader): void {
    const { bytes } = lines;
    const usual = new UsualBranches(lines, this.#names);
    this.#lines = lines;
    this.#bytes = bytes;
    while (true) {
      if (this.#header.mode === "branches") usual.readInto(this.records);
      if (!lines.next()) return;
      this.#at = lines.start;
      this.#skipSpaces();
      if (bytes[this.#at] > ZERO + 9) this.#readHeader(this.#header, this.records.length > 0);
      else this.#readRecord(this.#header, this.records, this.#memory);
    }
  }

  finish(file: string): BranchProfile {
    const records = this.records;
    const memory = this.#memory;
    if (records.length + memory.length === 0) throw new HotlensError("the profile has no records", { file });
    this.#names.releaseSource();
    return new BranchProfile(this.#header, { names: this.#names, records, memory });
  }

  /** Headers may come again, as when files were concatenated, but cannot change the meaning of earlier records. */
  #readHeader(header: BranchHeader, hasRecords: boolean): void {
    const [word, ...events] = this.#lines.text().trim().split(/\s+/);
    if (word === "boltedcollection" && events.length === 0) {
      if (hasRecords && !header.boltedCollection) {
        throw this.#lines.error("records collected on BOLT's output follow others, and cannot be added to them");
      }
      header.boltedCollection = true;
      return;
    }
    if (word !== "no_lbr") throw this.#expected("a record or a header");
    if (hasRecords && header.mode === "branches") throw this.#lines.error("plain samples follow branch records");
    const [earlier, later] = [header.events ?? [], events].map((names) =>
      [...new Set(names.map(eventKind))].sort().join(" and ")
    );
    if (earlier && later && earlier !== later) {
      throw this.#lines.error(`samples of ${later} follow samples of ${earlier}`);
    }
    Object.assign(header, { mode: "samples", events: [...new Set([...header.events ?? [], ...events])] });
  }

  #readRecord({ mode }: BranchHeader, records: RecordList, memory: RecordList): void {
    const kind = this.#kind();
    const isMemory = kind >= FIRST_MEMORY_KIND;
    const from = siteOf(this.#name(), kind % FIRST_MEMORY_KIND > 0);
    const fromOffset = this.#number(16, "a hex offset");
    if (mode === "samples" && !isMemory) {
      records.append(from, fromOffset, from, fromOffset, this.#number(10, "a count"), 0);
    } else {
      const toKind = this.#kind();
      if (toKind >= FIRST_MEMORY_KIND !== isMemory) {
        throw this.#lines.error("a record mixes a branch with a memory event");
      }
      const to = siteOf(this.#name(), toKind % FIRST_MEMORY_KIND > 0);
      const toOffset = this.#number(16, "a hex offset");
      const mispredicts = isMemory ? 0 : this.#number(10, "a count of mispredictions");
      (isMemory ? memory : records).append(from, fromOffset, to, toOffset, this.#number(10, "a count"), mispredicts);
    }
    if (this.#at < this.#lines.end) throw this.#expected("the end of the record");
  }

  #kind(): number {
    const start = this.#at;
    const kind = this.#number(10, "a kind of location, 0 to 5");
    if (kind <= LAST_KIND) return kind as number;
    this.#at = start;
    throw this.#expected("a kind of location, 0 to 5");
  }

  #name(): number {
    const bytes = this.#bytes;
    const start = this.#at;
    const limit = this.#lines.end;
    if (start >= limit) throw this.#expected("a name");
    let end = start;
    let escaped = false;
    for (; end < limit && bytes[end] !== SPACE; end++) {
      if (bytes[end] !== BACKSLASH || end + 1 === limit) continue;
      escaped = true;
      end++;
    }
    this.#at = end;
    this.#skipSpaces();
    return escaped
      ? this.#names.intern(decodeText(bytes, start, end).replace(/\\(.)/gsu, "$1"))
      : this.#names.internBytes(bytes, start, end);
  }

  #number(radix: 10 | 16, what: string): Count {
    const end = this.#wordEnd();
    const value = parseCount(this.#bytes, this.#at, end, radix);
    if (value === undefined) throw this.#expected(what);
    this.#at = end;
    this.#skipSpaces();
    return value;
  }

  #wordEnd(): number {
    let end = this.#at;
    while (end < this.#lines.end && this.#bytes[end] !== SPACE) end++;
    return end;
  }

  #skipSpaces(): void {
    while (this.#at < this.#lines.end && this.#bytes[this.#at] === SPACE) this.#at++;
  }

  #expected(what: string): HotlensError {
    const word = decodeText(this.#bytes, this.#at, this.#wordEnd());
    const hint = this.#lines.unterminated ? " (the file seems to be cut short)" : "";
    return this.#lines.error(`expected ${what}, found ${word === "" ? "the end of the line" : quoted(word)}${hint}`);
  }
}
