import { ByteWriter } from "../../io/byte_writer.ts";
import type { NameTable } from "../../io/name_table.ts";
import { sameBytes, viewOf } from "../../io/same_bytes.ts";
import { decodeText } from "../../io/text.ts";
import { md5Into } from "../../symbols/md5.ts";
import type { NameBytes } from "../contract/name_order.ts";
import { U32List } from "./u32_list.ts";
import { highHalf, lowHalf, U64List } from "./u64_list.ts";

/** How many slots of a `NameIndex` in a row are tried, as they mostly share a cache line. */
const NEIGHBOURS = 6;
const halves = new Uint32Array(2);

/**
 * The names that a profile knows, by id; two ids may have the same name. They may stay where they are in a file's
 * bytes, so that a profile which is only merged never needs a copy.
 */
export class Names implements NameBytes {
  readonly pool: Uint8Array;
  readonly view: DataView;
  readonly #bounds: U32List;
  readonly #md5s: U64List;
  #index: NameIndex | undefined;

  #areDistinct: boolean | undefined;

  /** `bounds` has the start and the end of each name, and `md5s` the hashes of the first few, if any are known. */
  constructor(pool: Uint8Array, bounds: U32List, md5s: U64List = new U64List()) {
    this.pool = pool;
    this.view = viewOf(pool);
    this.#bounds = bounds;
    this.#md5s = md5s;
  }

  /** The names of a table that is complete, under the same ids. */
  static of(table: NameTable, md5s?: U64List): Names {
    const bounds = new U32List(2 * table.size);
    for (let id = 0; id < table.size; id++) {
      bounds.push(table.start(id));
      bounds.push(table.end(id));
    }
    const names = new Names(table.pool, bounds, md5s);
    names.#areDistinct = true;
    return names;
  }

  get size(): number {
    return this.#bounds.length / 2;
  }

  /** By id. Those that a file did not state are computed on first use. */
  get md5s(): U64List {
    for (let id = this.#md5s.length; id < this.size; id++) {
      md5Into(this.pool, this.start(id), this.end(id), halves, 0);
      this.#md5s.pushHalves(halves[0], halves[1]);
    }
    return this.#md5s;
  }

  /** Call targets, vtables and traces know a name only by its MD5. This is the way back. */
  get index(): NameIndex {
    if (this.#index) return this.#index;
    const index = new NameIndex(this.md5s);
    for (let id = 0; id < this.size; id++) index.add(id);
    return this.#index = index;
  }

  /** Whether no two ids have one name, as in any file that is not damaged. */
  get areDistinct(): boolean {
    return this.#areDistinct ??= this.index.size === this.size;
  }

  start(id: number): number {
    return this.#bounds.get(2 * id);
  }

  end(id: number): number {
    return this.#bounds.get(2 * id + 1);
  }

  bytes(id: number): Uint8Array {
    return this.pool.subarray(this.start(id), this.end(id));
  }

  name(id: number): string {
    return decodeText(this.pool, this.start(id), this.end(id));
  }

  /** For each of the other names, its id among these, or -1. */
  idsOf(other: Names): Int32Array {
    const { index } = this;
    const { md5s } = other;
    const ids = new Int32Array(other.size);
    for (let id = 0; id < ids.length; id++) {
      const found = index.find(md5s.low(id), md5s.high(id));
      const length = other.end(id) - other.start(id);
      const isSame = found >= 0 && this.end(found) - this.start(found) === length &&
        sameBytes(this.view, this.start(found), other.view, other.start(id), length);
      ids[id] = isSame ? found : -1;
    }
    return ids;
  }

  nameOf(md5: bigint): string | undefined {
    const id = this.index.find(lowHalf(md5), highHalf(md5));
    return id < 0 ? undefined : this.name(id);
  }
}

/** Finds names by MD5. Indexed files list names in the order of its low bits, so merging them walks it in order. */
export class NameIndex {
  readonly #md5s: U64List;
  /** An id plus 1, or 0 for an empty slot. */
  #slots: Int32Array;
  #size = 0;

  constructor(md5s: U64List, expected = md5s.length) {
    this.#md5s = md5s;
    this.#slots = new Int32Array(Math.max(64, 2 ** (33 - Math.clz32(expected))));
  }

  /** The number of distinct hashes. */
  get size(): number {
    return this.#size;
  }

  static of(md5s: U64List, ids: Iterable<number>): NameIndex {
    const index = new NameIndex(md5s);
    for (const id of ids) index.add(id);
    return index;
  }

  /** The id that was first added with this hash, or -1. */
  find(low: number, high: number): number {
    return this.#slots[this.#slotOf(low, high)] - 1;
  }

  add(id: number): void {
    const slot = this.#slotOf(this.#md5s.low(id), this.#md5s.high(id));
    if (this.#slots[slot] !== 0) return;
    this.#slots[slot] = id + 1;
    if (2 * ++this.#size > this.#slots.length) this.#grow();
  }

  /** Tries the neighbouring slots, then steps by the high half, as a file's first names share their low bits. */
  #slotOf(low: number, high: number): number {
    const slots = this.#slots;
    const md5s = this.#md5s;
    const mask = slots.length - 1;
    for (let slot = low & mask, tries = 1;; slot = (slot + (tries++ < NEIGHBOURS ? 1 : high | 1)) & mask) {
      const id = slots[slot] - 1;
      if (id < 0 || (md5s.low(id) === low && md5s.high(id) === high)) return slot;
    }
  }

  #grow(): void {
    const old = this.#slots;
    this.#slots = new Int32Array(4 * old.length);
    this.#size = 0;
    for (let slot = 0; slot < old.length; slot++) if (old[slot] !== 0) this.add(old[slot] - 1);
  }
}

/** The union of the names of several profiles. It goes by the MD5s that they have, and so hashes no name twice. */
export class NameUnion {
  readonly #pool: ByteWriter;
  readonly #bounds: U32List;
  readonly #md5s: U64List;
  readonly #index: NameIndex;
  /** The names whose MD5 another name has too, which takes a damaged file or a rare accident. */
  readonly #colliding = new Map<string, number>();

  /** The raw profiles of one program share their names. */
  readonly #added = new WeakMap<Names, Int32Array>();

  /** Makes room for the names of an indexed file of that size, in the proportions of a C++ program. */
  constructor(expectedBytes = 0) {
    const expected = expectedBytes >> 7;
    this.#pool = new ByteWriter(expectedBytes);
    this.#bounds = new U32List(2 * expected);
    this.#md5s = new U64List(expected);
    this.#index = new NameIndex(this.#md5s, expected);
  }

  get size(): number {
    return this.#md5s.length;
  }

  /** Gives the id that each of the names has in the union. */
  addAll(names: Names): Int32Array {
    return this.#added.getOrInsertComputed(names, () => this.#idsOf(names));
  }

  #idsOf(names: Names): Int32Array {
    const ids = new Int32Array(names.size);
    const { md5s } = names;
    const sizeBefore = this.size;
    let own = viewOf(this.#pool.finish());
    for (let id = 0; id < ids.length; id++) {
      const low = md5s.low(id);
      const high = md5s.high(id);
      const found = this.#index.find(low, high);
      if (found >= sizeBefore && this.#bounds.get(2 * found + 1) > own.byteLength) own = viewOf(this.#pool.finish());
      if (found < 0) ids[id] = this.#add(names, id);
      else if (this.#equals(found, own, names.view, names.start(id), names.end(id))) ids[id] = found;
      else {
        const name = names.name(id);
        if (!this.#colliding.has(name)) this.#colliding.set(name, this.#add(names, id));
        ids[id] = this.#colliding.get(name)!;
      }
    }
    return ids;
  }

  finish(): Names {
    return new Names(this.#pool.finish(), this.#bounds, this.#md5s);
  }

  #add(names: Names, added: number): number {
    const id = this.size;
    this.#bounds.push(this.#pool.length);
    this.#bounds.push(this.#pool.range(names.view, names.start(added), names.end(added)).length);
    this.#md5s.pushHalves(names.md5s.low(added), names.md5s.high(added));
    this.#index.add(id);
    return id;
  }

  #equals(id: number, own: DataView, other: DataView, start: number, end: number): boolean {
    const at = this.#bounds.get(2 * id);
    return this.#bounds.get(2 * id + 1) - at === end - start && sameBytes(own, at, other, start, end - start);
  }
}
