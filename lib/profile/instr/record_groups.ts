import type { Contents } from "./contents.ts";

/** The records of a profile, grouped by name. */
export class RecordGroups {
  /** The names that have records. */
  readonly nameIds: readonly number[];
  readonly #first: Int32Array;
  readonly #next: Int32Array;

  /** `newIds` gives the id in `names` of each name id that the records have, if they are not the same. */
  constructor({ names, records }: Contents, newIds?: Int32Array) {
    this.#first = new Int32Array(names.size).fill(-1);
    this.#next = new Int32Array(records.length);
    const nameIds = [];
    for (let record = records.length - 1; record >= 0; record--) {
      const id = newIds?.[records.nameId(record)] ?? records.nameId(record);
      if (this.#first[id] < 0) nameIds.push(id);
      this.#next[record] = this.#first[id];
      this.#first[id] = record;
    }
    this.nameIds = nameIds.reverse();
  }

  /** In order of first appearance. */
  recordsOf(nameId: number): number[] {
    if (this.#first[nameId] < 0) return [];
    const records = [this.#first[nameId]];
    for (let record = this.#next[records[0]]; record >= 0; record = this.#next[record]) records.push(record);
    return records;
  }
}
