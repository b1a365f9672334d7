import type { Count } from "./count.ts";
import { encodeText } from "./text.ts";

/** A growing buffer for little-endian binary formats and for text. */
export class ByteWriter {
  #bytes: Uint8Array;
  #view: DataView;
  length = 0;

  constructor(capacity = 4096) {
    this.#bytes = new Uint8Array(capacity);
    this.#view = new DataView(this.#bytes.buffer);
  }

  /** For filling what was reserved. It is valid until the next write. */
  get view(): DataView {
    return this.#view;
  }

  /** Appends `size` zero bytes and returns where they start. */
  reserve(size: number): number {
    const at = this.length;
    if (at + size > this.#bytes.length) {
      const grown = new Uint8Array(Math.max(at + size, this.#bytes.length * 2));
      grown.set(this.#bytes.subarray(0, at));
      this.#bytes = grown;
      this.#view = new DataView(grown.buffer);
    }
    this.length = at + size;
    return at;
  }

  u8(value: number): this {
    const at = this.reserve(1);
    this.#bytes[at] = value;
    return this;
  }

  u16(value: number): this {
    const at = this.reserve(2);
    this.#view.setUint16(at, value, true);
    return this;
  }

  u32(value: number): this {
    const at = this.reserve(4);
    this.#view.setUint32(at, value, true);
    return this;
  }

  u64(value: Count): this {
    return this.patchU64(this.reserve(8), value);
  }

  /** Overwrites eight bytes that were written or reserved before. */
  patchU64(at: number, value: Count): this {
    if (typeof value === "bigint") this.#view.setBigUint64(at, value, true);
    else {
      this.#view.setUint32(at, value >>> 0, true);
      this.#view.setUint32(at + 4, Math.floor(value / 2 ** 32), true);
    }
    return this;
  }

  uleb(value: Count): this {
    if (typeof value === "bigint") {
      for (; value >= 2n ** 49n; value >>= 7n) this.u8(Number(value & 0x7fn) | 0x80);
      value = Number(value);
    }
    for (; value >= 0x80; value = Math.floor(value / 128)) this.u8((value & 0x7f) | 0x80);
    return this.u8(value);
  }

  bytes(bytes: Uint8Array): this {
    const at = this.reserve(bytes.length);
    this.#bytes.set(bytes, at);
    return this;
  }

  /** Like `bytes`, without making a view of the range. */
  range(source: DataView, start: number, end: number): this {
    const shift = this.reserve(end - start) - start;
    const view = this.#view;
    const last = end - 8;
    if (last < start) {
      for (let at = start; at < end; at++) view.setUint8(shift + at, source.getUint8(at));
    } else {
      // The last word may overlap the one before it.
      for (let at = start; at < last; at += 8) view.setBigInt64(shift + at, source.getBigInt64(at, true), true);
      view.setBigInt64(shift + last, source.getBigInt64(last, true), true);
    }
    return this;
  }

  /** In decimal, with zeros in front if it has fewer than `digits`. */
  decimal(value: Count, digits = 1): this {
    if (typeof value === "bigint" || value >= 2 ** 31) return this.text(String(value).padStart(digits, "0"));
    for (let length = 1, limit = 10; value >= limit; limit *= 10) digits = Math.max(digits, ++length);
    const at = this.reserve(digits);
    for (let rest = value | 0; digits > 0; rest = rest / 10 | 0) this.#bytes[at + --digits] = 48 + rest % 10;
    return this;
  }

  text(text: string): this {
    const at = this.reserve(text.length);
    const bytes = this.#bytes;
    for (let i = 0; i < text.length; i++) {
      const unit = text.charCodeAt(i);
      if (unit >= 0x80) {
        this.length = at + i;
        return this.bytes(encodeText(text.slice(i)));
      }
      bytes[at + i] = unit;
    }
    return this;
  }

  /** Pads with zeros to a multiple of `size`. */
  align(size: number): this {
    this.reserve((size - this.length % size) % size);
    return this;
  }

  /** Starts afresh in the same memory, for output that goes in pieces. */
  clear(): void {
    this.#bytes.fill(0, 0, this.length);
    this.length = 0;
  }

  /** A view of what has been written. */
  finish(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }
}
