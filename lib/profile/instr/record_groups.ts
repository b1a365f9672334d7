import type { Contents } from "./contents.ts";
import type { Names } from "./names.ts";
import type { Records } from "./records.ts";
import { U32List } from "./u32_list.ts";

/** About as many names as have their lines in the nearest cache together. */
const PREFETCHED_NAMES = 64;
const CACHE_LINE = 64;

/** The records of a profile, grouped by name. */
export class RecordGroups {
  /** The names that have records. */
  readonly nameIds: Uint32Array;
  /** Of no use, but the compiler would drop reads whose result went nowhere. */
  prefetched = 0;
  readonly #names: Names;
  readonly #records: Records;
  readonly #first: Int32Array;
  readonly #next: Int32Array;

  constructor({ names, records }: Contents) {
    this.#names = names;
    this.#records = records;
    this.#first = new Int32Array(names.size).fill(-1);
    this.#next = new Int32Array(records.length);
    const nameIds = new U32List(records.length);
    for (let record = records.length - 1; record >= 0; record--) {
      const id = records.nameId(record);
      if (this.#first[id] < 0) nameIds.push(id);
      this.#next[record] = this.#first[id];
      this.#first[id] = record;
    }
    this.nameIds = nameIds.view().reverse();
  }

  /** The first record of a name, or -1. */
  first(nameId: number): number {
    return this.#first[nameId];
  }

  /** The next record with the same name, or -1. */
  next(record: number): number {
    return this.#next[record];
  }

  /** The record of a name that has just one, as nearly all do; otherwise -1. */
  onlyRecordOf(nameId: number): number {
    const first = this.#first[nameId];
    return first >= 0 && this.#next[first] < 0 ? first : -1;
  }

  /**
   * To be called at each place of a walk through names that is not in the order of memory. Now and then it reads
   * ahead, so that the cache misses of many names overlap, where the walk would wait for them one by one.
   */
  prefetch(order: ArrayLike<number>, place: number): void {
    if (place % PREFETCHED_NAMES !== 0) return;
    const names = this.#names;
    const records = this.#records;
    const end = Math.min(place + PREFETCHED_NAMES, order.length);
    let sum = 0;
    for (let i = place; i < end; i++) sum += this.#first[order[i]] ^ names.start(order[i]) ^ names.md5s.low(order[i]);
    for (let i = place; i < end; i++) {
      const record = this.#first[order[i]];
      sum += this.#next[record] ^ records.hashes.low(record) ^ records.firstCounter(record) ^ records.nameId(record) ^
        Number(records.hasSites(record));
    }
    for (let i = place; i < end; i++) {
      const record = this.#first[order[i]];
      const start = names.start(order[i]);
      sum += names.pool[start] + names.pool[Math.min(start + CACHE_LINE, names.pool.length - 1)] +
        records.counters.approximate(records.firstCounter(record)) + records.firstSite(record, 0);
    }
    this.prefetched = sum;
  }

  /** In order of first appearance. */
  recordsOf(nameId: number): number[] {
    if (this.#first[nameId] < 0) return [];
    const records = [this.#first[nameId]];
    for (let record = this.#next[records[0]]; record >= 0; record = this.#next[record]) records.push(record);
    return records;
  }
}
