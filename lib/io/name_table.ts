import { decodeText, encodeText } from "./text.ts";

/**
 * Interns names: equal byte strings get one id, counted from 0. A name is copied once and becomes a JavaScript string
 * only when asked for, so that readers can take millions of names straight from a file's bytes.
 */
export class NameTable {
  #pool = new Uint8Array(1024);
  #poolView = new DataView(this.#pool.buffer);
  #ends: number[] = [0];
  #hashes: number[] = [];
  #slots = new Int32Array(64).fill(-1);
  #strings: (string | undefined)[] = [];
  #source: Uint8Array = this.#pool;
  #sourceView: DataView = this.#poolView;

  /** Makes room for names of this many bytes in all, and for this many names, which saves copying as the table grows. */
  reserve(bytes: number, count = 0): void {
    if (count * 2 > this.#slots.length) this.#rehash(2 ** Math.ceil(Math.log2(count * 2)));
    if (bytes <= this.#pool.length) return;
    const grown = new Uint8Array(bytes);
    grown.set(this.#pool.subarray(0, this.#ends[this.size]));
    this.#pool = grown;
    this.#poolView = new DataView(grown.buffer);
  }

  get size(): number {
    return this.#hashes.length;
  }

  /** The id of `bytes[start..end)`, which is added if it is new. */
  internBytes(bytes: Uint8Array, start: number, end: number): number {
    return this.#lookUp(bytes, start, end, true);
  }

  intern(name: string): number {
    const bytes = encodeText(name);
    return this.#lookUp(bytes, 0, bytes.length, true);
  }

  /** The id of a name, or -1. */
  findBytes(bytes: Uint8Array, start: number, end: number): number {
    return this.#lookUp(bytes, start, end, false);
  }

  /** The id of a name, or -1. */
  find(name: string): number {
    const bytes = encodeText(name);
    return this.#lookUp(bytes, 0, bytes.length, false);
  }

  /** The id here of another table's name, or -1. */
  findFrom(other: NameTable, id: number): number {
    this.#source = other.#pool;
    this.#sourceView = other.#poolView;
    return this.#slots[this.#slotOf(other.#hashes[id], other.#ends[id], other.#ends[id + 1])];
  }

  name(id: number): string {
    return this.#strings[id] ??= decodeText(this.#pool, this.#ends[id], this.#ends[id + 1]);
  }

  /** A view of the name's bytes. */
  bytes(id: number): Uint8Array {
    return this.#pool.subarray(this.#ends[id], this.#ends[id + 1]);
  }

  /** All names end to end, valid until the next one is added. With `start` and `end` it saves a view for each. */
  get pool(): Uint8Array {
    return this.#pool;
  }

  start(id: number): number {
    return this.#ends[id];
  }

  end(id: number): number {
    return this.#ends[id + 1];
  }

  /** Lets go of the last bytes that were looked up, so that a table does not keep a whole file alive. */
  releaseSource(): void {
    this.#source = this.#pool;
    this.#sourceView = this.#poolView;
  }

  #lookUp(bytes: Uint8Array, start: number, end: number, add: boolean): number {
    if (bytes !== this.#source) {
      this.#sourceView = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      this.#source = bytes;
    }
    const view = this.#sourceView;
    let hash = end - start;
    let at = start;
    for (; at + 4 <= end; at += 4) {
      hash = Math.imul(hash ^ view.getInt32(at, true), 0x9e3779b1);
      hash ^= hash >>> 15;
    }
    for (; at < end; at++) hash = Math.imul(hash ^ bytes[at], 0x85ebca6b);
    hash = (hash ^ (hash >>> 16)) & 0x3fffffff;
    const slot = this.#slotOf(hash, start, end);
    return this.#slots[slot] < 0 && add ? this.#add(start, end, hash, slot) : this.#slots[slot];
  }

  /** The slot that holds a name of the source, or the free one where it belongs. */
  #slotOf(hash: number, start: number, end: number): number {
    const mask = this.#slots.length - 1;
    let slot = hash & mask;
    for (let id; (id = this.#slots[slot]) >= 0; slot = (slot + 1) & mask) {
      if (this.#hashes[id] === hash && this.#equals(id, start, end)) break;
    }
    return slot;
  }

  #equals(id: number, start: number, end: number): boolean {
    let own = this.#ends[id];
    if (this.#ends[id + 1] - own !== end - start) return false;
    const view = this.#sourceView;
    const pool = this.#poolView;
    for (; start + 4 <= end; start += 4, own += 4) {
      if (view.getInt32(start, true) !== pool.getInt32(own, true)) return false;
    }
    for (; start < end; start++, own++) if (view.getUint8(start) !== pool.getUint8(own)) return false;
    return true;
  }

  #add(start: number, end: number, hash: number, slot: number): number {
    const id = this.size;
    let own = this.#ends[id];
    if (own + end - start > this.#pool.length) this.reserve(Math.max(own + end - start, this.#pool.length * 2));
    const view = this.#sourceView;
    const pool = this.#poolView;
    // For a name's length, a loop beats making a view to copy from.
    for (; start + 4 <= end; start += 4, own += 4) pool.setInt32(own, view.getInt32(start, true), true);
    for (; start < end; start++, own++) pool.setUint8(own, view.getUint8(start));
    this.#ends.push(own);
    this.#hashes.push(hash);
    this.#strings.push(undefined);
    this.#slots[slot] = id;
    if (this.size * 2 > this.#slots.length) this.#rehash(this.#slots.length * 4);
    return id;
  }

  #rehash(length: number): void {
    const slots = this.#slots = new Int32Array(length).fill(-1);
    const mask = slots.length - 1;
    for (let id = 0; id < this.size; id++) {
      let slot = this.#hashes[id] & mask;
      while (slots[slot] >= 0) slot = (slot + 1) & mask;
      slots[slot] = id;
    }
  }
}
