import type { ByteReader } from "../../io/byte_reader.ts";
import { CountList } from "../../io/count.ts";
import { sameBytes, viewOf } from "../../io/same_bytes.ts";
import { RAW_SINCE, type RawHeader } from "./raw_header.ts";
import type { Records } from "./records.ts";

/** A function's record starts with the MD5 of its name and the hash of its control flow. */
export const HASHES_SIZE = 16;

/** Where a function's record has its address, which the pointer to its values follows. Both differ from run to run. */
export function addressOffset({ version, pointerSize }: RawHeader): number {
  return HASHES_SIZE + (version >= RAW_SINCE.bitmaps ? 2 : 1) * pointerSize;
}

/**
 * What one raw profile tells of the next from the same program, if that has nothing but counters, as for coverage:
 * the same records, with their counters in the same places.
 */
export class RawLayout {
  readonly #header: RawHeader;
  readonly #functions: DataView;
  readonly #records: Records;
  /** Of each record's counters in their section. */
  readonly #offsets: readonly number[];

  constructor(header: RawHeader, functions: ByteReader, records: Records, offsets: readonly number[]) {
    this.#header = header;
    this.#functions = viewOf(functions.bytes.slice());
    this.#records = records;
    this.#offsets = offsets;
  }

  /** The records of a profile with these sections, unless its functions differ or a count is too large to be plain. */
  read(header: RawHeader, functions: ByteReader, { view }: ByteReader): Records | undefined {
    if (!this.#fits(header, functions.view)) return undefined;
    const records = this.#records;
    const counters = new CountList(records.counters.length);
    for (let record = 0; record < records.length; record++) {
      const start = this.#offsets[record];
      for (let at = start, end = start + 8 * records.counterCount(record); at < end; at += 8) {
        const high = view.getUint32(at + 4, true);
        if (high >= 2 ** 21) return undefined;
        counters.push(high * 2 ** 32 + view.getUint32(at, true));
      }
    }
    return records.withCounters(counters);
  }

  #fits(header: RawHeader, functions: DataView): boolean {
    const own = this.#header;
    const fields = ["version", "variant", "bigEndian", "pointerSize", "records", "counters", "countersDelta"] as const;
    if (fields.some((field) => header[field] !== own[field])) return false;
    const before = addressOffset(own);
    const after = before + 2 * own.pointerSize;
    for (let start = 0; start < functions.byteLength; start += own.recordSize) {
      if (!sameBytes(functions, start, this.#functions, start, before)) return false;
      if (!sameBytes(functions, start + after, this.#functions, start + after, own.recordSize - after)) return false;
    }
    return true;
  }
}
