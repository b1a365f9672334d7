import type { ByteWriter } from "../../io/byte_writer.ts";
import type { Count } from "../../io/count.ts";

/**
 * A growable list of 64-bit identities, such as hashes. Nearly all of them pass 2^53, so they are kept, compared and
 * copied as two 32-bit halves, and become a `bigint` only on request.
 */
export class U64List {
  #halves: Uint32Array;
  length = 0;

  constructor(capacity = 16) {
    this.#halves = new Uint32Array(2 * Math.max(capacity, 1));
  }

  low(index: number): number {
    return this.#halves[2 * index];
  }

  high(index: number): number {
    return this.#halves[2 * index + 1];
  }

  get(index: number): bigint {
    return joinHalves(this.low(index), this.high(index));
  }

  /** By long division, which is several times as fast as the text of a `bigint`. */
  writeDecimal(index: number, writer: ByteWriter): void {
    const MILLION = 1e6;
    const high = this.high(index);
    if (high === 0) return void writer.decimal(this.low(index));
    const rest = high % MILLION * 2 ** 32 + this.low(index);
    const millions = Math.floor(high / MILLION) * 2 ** 32 + Math.floor(rest / MILLION);
    const trillions = Math.floor(millions / MILLION);
    if (trillions > 0) writer.decimal(trillions).decimal(millions - trillions * MILLION, 6);
    else writer.decimal(millions);
    writer.decimal(rest - Math.floor(rest / MILLION) * MILLION, 6);
  }

  /** Below 0 if the one at `index` is the smaller, and 0 if they are equal. */
  compare(index: number, other: U64List, otherIndex: number): number {
    return this.high(index) - other.high(otherIndex) || this.low(index) - other.low(otherIndex);
  }

  swap(a: number, b: number): void {
    const low = this.low(a);
    const high = this.high(a);
    this.setHalves(a, this.low(b), this.high(b));
    this.setHalves(b, low, high);
  }

  setHalves(index: number, low: number, high: number): void {
    this.#halves[2 * index] = low;
    this.#halves[2 * index + 1] = high;
  }

  pushHalves(low: number, high: number): void {
    if (2 * this.length === this.#halves.length) {
      const grown = new Uint32Array(this.#halves.length * 2);
      grown.set(this.#halves);
      this.#halves = grown;
    }
    this.setHalves(this.length++, low, high);
  }
}

/** Puts a decimal number's low and high half in `halves`. Gives false if it is anything else, or passes 64 bits. */
export function parseHalves(bytes: Uint8Array, start: number, end: number, halves: Uint32Array): boolean {
  let low = 0;
  let high = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - 48;
    if (digit < 0 || digit > 9) return false;
    const sum = low * 10 + digit;
    const carry = Math.floor(sum / 2 ** 32);
    low = sum - carry * 2 ** 32;
    high = high * 10 + carry;
  }
  halves[0] = low;
  halves[1] = high;
  return start < end && high < 2 ** 32;
}

export function joinHalves(low: number, high: number): bigint {
  return BigInt(high) << 32n | BigInt(low);
}

/** Like `joinHalves`, for what is mostly below 2^53. */
export function joinCount(low: number, high: number): Count {
  return high < 2 ** 21 ? high * 2 ** 32 + low : joinHalves(low, high);
}

export function lowHalf(value: Count): number {
  return typeof value === "number" ? value >>> 0 : Number(value & 0xffffffffn);
}

export function highHalf(value: Count): number {
  return typeof value === "number" ? Math.floor(value / 2 ** 32) : Number(value >> 32n);
}
