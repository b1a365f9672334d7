import { commonLength, viewOf } from "../../io/same_bytes.ts";

/** Names by id, as ranges of one array. A `NameTable` is one. */
export interface NameBytes {
  readonly pool: Uint8Array;
  start(id: number): number;
  end(id: number): number;
}

/** Below this, comparing whole names beats another pass. Tuned on 200,000 C++ symbols. */
const SMALL_GROUP = 12;
/** Fewer names than this are sorted, not partitioned. */
const SMALL_PARTITION = 256;
/** A pivot is chosen from a sample of this many times the square root of the names. */
const SAMPLE_FACTOR = 2;
const PREFETCHED_NAMES = 64;
const LITTLE_ENDIAN = new Uint8Array(Uint16Array.of(1).buffer)[0] === 1;
const ID = LITTLE_ENDIAN ? 0 : 1;
const KEY = 1 - ID;

/** The ids in the order of their names' bytes, as LLVM sorts. */
export function sortedByName(names: NameBytes, ids: ArrayLike<number>): Uint32Array {
  return new NameOrder(names).sorted(ids);
}

/** Orders the names of a table that is complete. */
export class NameOrder {
  /** Of no use, but the compiler would drop reads whose result went nowhere. */
  prefetched = 0;
  readonly #names: NameBytes;
  readonly #view: DataView;

  constructor(names: NameBytes) {
    this.#names = names;
    this.#view = viewOf(names.pool);
  }

  /** Of two names that are known to be equal up to `depth`. */
  compare(a: number, b: number, depth = 0): number {
    const view = this.#view;
    const aStart = this.#names.start(a) + depth;
    const bStart = this.#names.start(b) + depth;
    const aLength = this.#names.end(a) - aStart;
    const bLength = this.#names.end(b) - bStart;
    const shared = Math.min(aLength, bLength);
    let at = 0;
    for (; at + 4 <= shared; at += 4) {
      const aWord = view.getUint32(aStart + at);
      const bWord = view.getUint32(bStart + at);
      if (aWord !== bWord) return aWord < bWord ? -1 : 1;
    }
    while (at < shared && view.getUint8(aStart + at) === view.getUint8(bStart + at)) at++;
    return at < shared ? view.getUint8(aStart + at) - view.getUint8(bStart + at) : aLength - bLength;
  }

  /**
   * Each pass puts four bytes of a name above its id in one 64-bit word and lets the engine sort those, which is
   * several times as fast as a sort with a comparison function.
   */
  sorted(ids: ArrayLike<number>): Uint32Array {
    const words = new BigUint64Array(ids.length);
    const halves = new Uint32Array(words.buffer);
    for (let i = 0; i < ids.length; i++) halves[2 * i + ID] = ids[i];
    // Groups of names that are equal up to a depth, three numbers each.
    const groups = [0, ids.length, 0];
    while (groups.length > 0) {
      let depth = groups.pop()!;
      const to = groups.pop()!;
      const from = groups.pop()!;
      if (to - from > SMALL_GROUP) depth = this.#commonDepth(halves, from, to, depth);
      if (to - from <= SMALL_GROUP || !this.#setKeys(halves, from, to, depth)) {
        this.#insertionSort(halves, from, to, depth);
        continue;
      }
      words.subarray(from, to).sort();
      for (let start = from, end = from; start < to; start = end) {
        while (end < to && halves[2 * end + KEY] === halves[2 * start + KEY]) end++;
        if (end - start > 1) groups.push(start, end, depth + 4);
      }
    }
    const order = new Uint32Array(ids.length);
    for (let i = 0; i < order.length; i++) order[i] = halves[2 * i + ID];
    return order;
  }

  /**
   * Rearranges distinct names only so far that each is on the right side of each of the ascending places `cuts`. Names
   * stay in their order otherwise, so that each pass reads the pool from start to end.
   */
  partition(ids: Uint32Array, cuts: readonly number[]): void {
    const inside = cuts.filter((cut) => cut > 0 && cut < ids.length);
    if (inside.length === 0) return;
    if (ids.length <= SMALL_PARTITION) return ids.set(this.sorted(ids));
    const pivot = this.#pivotNear(ids, inside.at(-1)!);
    const later = new Uint32Array(ids.length);
    const middle = this.#split(ids, pivot, later);
    // Only names that are not distinct can leave nothing before the pivot.
    if (middle === 0) return ids.set(this.sorted(ids));
    ids.set(later.subarray(0, ids.length - middle), middle);
    this.partition(ids.subarray(0, middle), inside);
    this.partition(ids.subarray(middle), inside.map((cut) => cut - middle));
  }

  /** Puts the names that come before the pivot first, and gives their number. The others go to `later`. */
  #split(ids: Uint32Array, pivot: number, later: Uint32Array): number {
    let middle = 0;
    for (let i = 0; i < ids.length; i++) {
      if (i % PREFETCHED_NAMES === 0) this.#prefetch(ids, i);
      if (this.compare(ids[i], pivot) < 0) ids[middle++] = ids[i];
      else later[i - middle] = ids[i];
    }
    return middle;
  }

  /** Lets the cache misses of the next names overlap, where comparing would wait for them one by one. */
  #prefetch(ids: Uint32Array, from: number): void {
    const names = this.#names;
    const { pool } = names;
    let sum = 0;
    for (let i = from, end = Math.min(from + PREFETCHED_NAMES, ids.length); i < end; i++) {
      sum += pool[names.start(ids[i])];
    }
    this.prefetched = sum;
  }

  /** A name that is a little nearer to the middle than the place `cut`, which so most likely is in the smaller part. */
  #pivotNear(ids: Uint32Array, cut: number): number {
    const size = Math.ceil(SAMPLE_FACTOR * Math.sqrt(ids.length));
    const sample = this.sorted(Array.from({ length: size }, (_, i) => ids[Math.floor(i * ids.length / size)]));
    const share = cut / ids.length;
    const margin = 1 + 2 * Math.sqrt(size * share * (1 - share));
    return sample[Math.round(share * (size - 1) + (share < 0.5 ? margin : -margin))];
  }

  /** How far all names of a group agree. The instances of a template do so for hundreds of bytes. */
  #commonDepth(halves: Uint32Array, from: number, to: number, depth: number): number {
    const names = this.#names;
    const first = names.start(halves[2 * from + ID]) + depth;
    let length = names.end(halves[2 * from + ID]) - first;
    for (let i = to - 1; i > from && length > 0; i--) {
      const start = names.start(halves[2 * i + ID]) + depth;
      length = commonLength(
        this.#view,
        first,
        this.#view,
        start,
        Math.min(length, names.end(halves[2 * i + ID]) - start),
      );
    }
    return depth + Math.max(length, 0);
  }

  /** A key is four bytes from `depth` on, with zeros past the end of the name. Gives whether any name is that long. */
  #setKeys(halves: Uint32Array, from: number, to: number, depth: number): boolean {
    const { pool } = this.#names;
    let reaches = false;
    for (let i = from; i < to; i++) {
      const start = this.#names.start(halves[2 * i + ID]) + depth;
      const end = this.#names.end(halves[2 * i + ID]);
      let key = 0;
      if (start + 4 <= end) key = this.#view.getInt32(start);
      else for (let at = start; at < start + 4; at++) key = key << 8 | (at < end ? pool[at] : 0);
      halves[2 * i + KEY] = key;
      reaches ||= start < end;
    }
    return reaches;
  }

  #insertionSort(halves: Uint32Array, from: number, to: number, depth: number): void {
    for (let i = from + 1; i < to; i++) {
      const id = halves[2 * i + ID];
      let at = i;
      for (; at > from && this.compare(halves[2 * at - 2 + ID], id, depth) > 0; at--) {
        halves[2 * at + ID] = halves[2 * at - 2 + ID];
      }
      halves[2 * at + ID] = id;
    }
  }
}
