import { ByteWriter } from "../../io/byte_writer.ts";
import type { NameTable } from "../../io/name_table.ts";
import { sameBytes, viewOf } from "../../io/same_bytes.ts";
import { decodeText } from "../../io/text.ts";
import { md5Into } from "../../symbols/md5.ts";
import type { NameBytes } from "../contract/name_order.ts";
import { U32List } from "./u32_list.ts";
import { highHalf, lowHalf, U64List } from "./u64_list.ts";

const halves = new Uint32Array(2);

/**
 * The names that a profile knows, by id; two ids may have the same name. They may stay where they are in a file's
 * bytes, so that a profile which is only merged never needs a copy.
 */
export class Names implements NameBytes {
  readonly pool: Uint8Array;
  readonly #bounds: U32List;
  readonly #md5s: U64List;
  #index: NameIndex | undefined;

  /** `bounds` has the start and the end of each name, and `md5s` the hashes of the first few, if any are known. */
  constructor(pool: Uint8Array, bounds: U32List, md5s: U64List = new U64List()) {
    this.pool = pool;
    this.#bounds = bounds;
    this.#md5s = md5s;
  }

  /** The names of a table that is complete, under the same ids. */
  static of(table: NameTable): Names {
    const bounds = new U32List(2 * table.size);
    for (let id = 0; id < table.size; id++) {
      bounds.push(table.start(id));
      bounds.push(table.end(id));
    }
    return new Names(table.pool, bounds);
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
    return this.#index ??= NameIndex.of(this.md5s, new Uint8Array(this.size).keys());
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

  constructor(md5s: U64List) {
    this.#md5s = md5s;
    this.#slots = new Int32Array(Math.max(64, 2 ** (33 - Math.clz32(md5s.length))));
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

  /** Steps by the high half, since a file's first names all have the same few low bits. */
  #slotOf(low: number, high: number): number {
    const slots = this.#slots;
    const md5s = this.#md5s;
    const mask = slots.length - 1;
    for (let slot = low & mask;; slot = (slot + (high | 1)) & mask) {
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
  readonly #bounds = new U32List();
  readonly #md5s = new U64List();
  readonly #index = new NameIndex(this.#md5s);
  /** The names whose MD5 another name has too, which takes a damaged file or a rare accident. */
  readonly #colliding = new Map<string, number>();

  /** The raw profiles of one program share their names. */
  readonly #added = new WeakMap<Names, Int32Array>();

  constructor(expectedBytes?: number) {
    this.#pool = new ByteWriter(expectedBytes);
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
    const added = viewOf(names.pool);
    let own = viewOf(this.#pool.finish());
    for (let id = 0; id < ids.length; id++) {
      const low = md5s.low(id);
      const high = md5s.high(id);
      const found = this.#index.find(low, high);
      if (found >= sizeBefore && this.#bounds.get(2 * found + 1) > own.byteLength) own = viewOf(this.#pool.finish());
      if (found < 0) ids[id] = this.#add(names.bytes(id), low, high);
      else if (this.#equals(found, own, added, names.start(id), names.end(id))) ids[id] = found;
      else {
        const name = names.name(id);
        if (!this.#colliding.has(name)) this.#colliding.set(name, this.#add(names.bytes(id), low, high));
        ids[id] = this.#colliding.get(name)!;
      }
    }
    return ids;
  }

  finish(): Names {
    return new Names(this.#pool.finish(), this.#bounds, this.#md5s);
  }

  #add(name: Uint8Array, low: number, high: number): number {
    const id = this.size;
    this.#bounds.push(this.#pool.length);
    this.#bounds.push(this.#pool.bytes(name).length);
    this.#md5s.pushHalves(low, high);
    this.#index.add(id);
    return id;
  }

  #equals(id: number, own: DataView, other: DataView, start: number, end: number): boolean {
    const at = this.#bounds.get(2 * id);
    return this.#bounds.get(2 * id + 1) - at === end - start && sameBytes(own, at, other, start, end - start);
  }
}
