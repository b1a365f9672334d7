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
