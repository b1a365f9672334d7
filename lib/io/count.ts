/** An exact unsigned 64-bit count: a `number` up to 2^53 - 1, and a `bigint` only above that. */
export type Count = number | bigint;

export const MAX_U64 = 2n ** 64n - 1n;
const MAX_SAFE = BigInt(Number.MAX_SAFE_INTEGER);

/** The canonical form, in which equal counts are `===`. */
export function toCount(value: bigint): Count {
  return value <= MAX_SAFE ? Number(value) : value;
}

/** Adds exactly, and stops at `limit`. */
export function addCounts(a: Count, b: Count, limit: bigint = MAX_U64): Count {
  if (typeof a === "number" && typeof b === "number" && a + b <= Number.MAX_SAFE_INTEGER) return a + b;
  const sum = BigInt(a) + BigInt(b);
  return toCount(sum > limit ? limit : sum);
}

/** Multiplies exactly, and stops at `limit`. */
export function multiplyCounts(a: Count, b: Count, limit: bigint = MAX_U64): Count {
  if (typeof a === "number" && typeof b === "number" && a * b <= Number.MAX_SAFE_INTEGER) return a * b;
  const product = BigInt(a) * BigInt(b);
  return toCount(product > limit ? limit : product);
}

/** `0x` and lower-case digits: how tables and JSON show addresses and hashes. */
export function hex(value: Count): string {
  return `0x${value.toString(16)}`;
}

/** The value of `bytes[start..end)` as unsigned digits, or `undefined` if it is anything else or passes 64 bits. */
export function parseCount(bytes: Uint8Array, start: number, end: number, radix: 10 | 16 = 10): Count | undefined {
  if (start >= end) return undefined;
  let value = 0;
  for (let i = start; i < end; i++) {
    const digit = DIGITS[bytes[i]];
    if (digit >= radix) return undefined;
    value = value * radix + digit;
  }
  if (value <= Number.MAX_SAFE_INTEGER) return value;
  if (value > 2 ** 65) return undefined;
  let exact = 0n;
  for (let i = start; i < end; i++) exact = exact * BigInt(radix) + BigInt(DIGITS[bytes[i]]);
  return exact <= MAX_U64 ? exact : undefined;
}

/** The value of each ASCII hex digit, and 255 for other bytes. */
export const DIGITS: Uint8Array = Uint8Array.from({ length: 256 }, (_, byte) => {
  const digit = parseInt(String.fromCharCode(byte), 16);
  return Number.isNaN(digit) ? 255 : digit;
});

/** A growable list of exact counts in a `Float64Array`, with the rare ones above 2^53 kept aside. */
export class CountList {
  #values: Float64Array;
  #large = new Map<number, bigint>();
  length = 0;

  constructor(capacity = 16) {
    this.#values = new Float64Array(Math.max(capacity, 1));
  }

  get(index: number): Count {
    const value = this.#values[index];
    return value <= Number.MAX_SAFE_INTEGER ? value : this.#large.get(index)!;
  }

  /** The nearest `number`, for analysis. */
  approximate(index: number): number {
    return this.#values[index];
  }

  set(index: number, count: Count): void {
    if (typeof count === "number" && count <= Number.MAX_SAFE_INTEGER) this.#values[index] = count;
    else {
      this.#values[index] = Number(count);
      this.#large.set(index, BigInt(count));
    }
  }

  push(count: Count): void {
    if (this.length === this.#values.length) {
      const grown = new Float64Array(this.length * 2);
      grown.set(this.#values);
      this.#values = grown;
    }
    this.set(this.length++, count);
  }
}
