import { addCounts, type Count } from "../../../io/count.ts";
import { mix } from "../../../io/hash.ts";

/** A key of three words and its two sums. */
export interface CountRow {
  a: number;
  b: number;
  c: number;
  count: Count;
  extra: Count;
}

/** A slot is 32 bytes, so that finding and counting a key touches one cache line: a, b, c, used, count, extra. */
const WORDS = 8;
const USED = 3;
const DOUBLES = 4;
const COUNT = 2;
const EXTRA = 3;

/** Sums two numbers for each key of three 32-bit words. */
export class CountTable {
  size = 0;
  #keys = new Int32Array(16 * WORDS);
  #sums = new Float64Array(this.#keys.buffer);
  /** How far a hash is shifted to become a slot. */
  #shift = 28;
  /** The sums that a double cannot hold, by key. */
  #large = new Map<string, [Count, Count]>();

  add(a: number, b: number, c: number, count: number, extra: number): void {
    const at = this.#slot(a, b, c) * DOUBLES;
    const sums = this.#sums;
    sums[at + COUNT] += count;
    sums[at + EXTRA] += extra;
  }

  /** For counts that come from a file, which may have all 64 bits. */
  addExactly(a: number, b: number, c: number, count: Count, extra: Count): void {
    const row = this.#row(this.#slot(a, b, c));
    const sums: [Count, Count] = [addCounts(row.count, count), addCounts(row.extra, extra)];
    if (sums.some((sum) => typeof sum === "bigint")) this.#large.set(`${a} ${b} ${c}`, sums);
    else this.add(a, b, c, Number(count), Number(extra));
  }

  *[Symbol.iterator](): Generator<CountRow> {
    for (let slot = 0; slot * WORDS < this.#keys.length; slot++) {
      if (this.#keys[slot * WORDS + USED]) yield this.#row(slot);
    }
  }

  #row(slot: number): CountRow {
    const keys = this.#keys;
    const a = keys[slot * WORDS];
    const b = keys[slot * WORDS + 1];
    const c = keys[slot * WORDS + 2];
    const large = this.#large.size > 0 ? this.#large.get(`${a} ${b} ${c}`) : undefined;
    const count = large?.[0] ?? this.#sums[slot * DOUBLES + COUNT];
    return { a, b, c, count, extra: large?.[1] ?? this.#sums[slot * DOUBLES + EXTRA] };
  }

  /** Finds the slot of a key, or makes it. */
  #slot(a: number, b: number, c: number): number {
    const keys = this.#keys;
    const shift = this.#shift;
    let slot = mix(mix(mix(0, a), b), c) >>> shift;
    for (;; slot = (slot + 1) & (-1 >>> shift)) {
      const at = slot * WORDS;
      if (keys[at + USED] === 0) return this.#claim(slot, a, b, c);
      if (keys[at] === a && keys[at + 1] === b && keys[at + 2] === c) return slot;
    }
  }

  #claim(slot: number, a: number, b: number, c: number): number {
    const keys = this.#keys;
    const at = slot * WORDS;
    if (this.size * 2 * WORDS >= keys.length) {
      this.#grow();
      return this.#slot(a, b, c);
    }
    keys[at] = a;
    keys[at + 1] = b;
    keys[at + 2] = c;
    keys[at + USED] = 1;
    this.size++;
    return slot;
  }

  #grow(): void {
    const keys = this.#keys;
    const sums = this.#sums;
    this.#keys = new Int32Array(keys.length * 2);
    this.#sums = new Float64Array(this.#keys.buffer);
    this.#shift--;
    this.size = 0;
    for (let at = 0, sum = 0; at < keys.length; at += WORDS, sum += DOUBLES) {
      if (keys[at + USED]) this.add(keys[at], keys[at + 1], keys[at + 2], sums[sum + COUNT], sums[sum + EXTRA]);
    }
  }
}
