import { addCounts, type Count, CountList } from "../../io/count.ts";
import { mix } from "../../io/hash.ts";

/**
 * Where a record's end lies: the id of a name, doubled, plus 1 if the name is a symbol. Otherwise the name is only a
 * label, usually `[unknown]`, and the offset is an address or 0.
 */
export type Site = number;

export function siteOf(nameId: number, isSymbol: boolean): Site {
  return nameId * 2 + Number(isSymbol);
}

/** The records of one section of an fdata file, a column for each field. Samples repeat `from` as `to`. */
export class RecordList {
  readonly from: Site[] = [];
  readonly to: Site[] = [];
  readonly fromOffsets: CountList;
  readonly toOffsets: CountList;
  readonly counts: CountList;
  readonly mispredicts: CountList;

  constructor(capacity?: number) {
    this.fromOffsets = new CountList(capacity);
    this.toOffsets = new CountList(capacity);
    this.counts = new CountList(capacity);
    this.mispredicts = new CountList(capacity);
  }

  get length(): number {
    return this.from.length;
  }

  append(from: Site, fromOffset: Count, to: Site, toOffset: Count, count: Count, mispredicts: Count): void {
    this.from.push(from);
    this.to.push(to);
    this.fromOffsets.push(fromOffset);
    this.toOffsets.push(toOffset);
    this.counts.push(count);
    this.mispredicts.push(mispredicts);
  }
}

/** Builds a list with one record for each pair of ends. */
export class RecordSums {
  readonly list: RecordList = new RecordList();
  #slots = new Int32Array(64).fill(-1);

  add(from: Site, fromOffset: Count, to: Site, toOffset: Count, count: Count, mispredicts: Count): void {
    const { list } = this;
    const slot = this.#slot(from, fromOffset, to, toOffset);
    const index = this.#slots[slot];
    if (index >= 0) {
      list.counts.set(index, addCounts(list.counts.get(index), count));
      list.mispredicts.set(index, addCounts(list.mispredicts.get(index), mispredicts));
      return;
    }
    this.#slots[slot] = list.length;
    list.append(from, fromOffset, to, toOffset, count, mispredicts);
    if (list.length * 2 <= this.#slots.length) return;
    this.#slots = new Int32Array(this.#slots.length * 4).fill(-1);
    for (let i = 0; i < list.length; i++) {
      this.#slots[this.#slot(list.from[i], list.fromOffsets.get(i), list.to[i], list.toOffsets.get(i))] = i;
    }
  }

  /** The slot that holds these ends, or the free one where they belong. */
  #slot(from: Site, fromOffset: Count, to: Site, toOffset: Count): number {
    const { list } = this;
    const mask = this.#slots.length - 1;
    let slot = mix(mix(mix(mix(0, from), lowBits(fromOffset)), to), lowBits(toOffset)) & mask;
    for (let i; (i = this.#slots[slot]) >= 0; slot = (slot + 1) & mask) {
      if (list.from[i] !== from || list.to[i] !== to) continue;
      if (list.fromOffsets.get(i) === fromOffset && list.toOffsets.get(i) === toOffset) break;
    }
    return slot;
  }
}

function lowBits(value: Count): number {
  return typeof value === "number" ? value | 0 : Number(BigInt.asIntN(32, value));
}
