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
    this.set(this.#extend(1), count);
  }

  /** Appends the little-endian 64-bit numbers in `view[start..end)`. */
  pushStored(view: DataView, start: number, end: number): void {
    let index = this.#extend((end - start) >>> 3);
    const values = this.#values;
    for (let at = start; at < end; at += 8, index++) {
      if (view.getInt32(at + 4, true) === 0) values[index] = view.getUint32(at, true);
      else this.set(index, toCount(view.getBigUint64(at, true)));
    }
  }

  /** Stores the counts `start..end` as little-endian 64-bit numbers from `at` on, where `view` must be zero. */
  store(view: DataView, at: number, start: number, end: number): void {
    const values = this.#values;
    for (let index = start; index < end; index++, at += 8) {
      if (values[index] < 2 ** 32) view.setUint32(at, values[index], true);
      else view.setBigUint64(at, BigInt(this.get(index)), true);
    }
  }

  /** Appends the counts `start..end` of another list. */
  pushRange(source: CountList, start: number, end: number): void {
    const shift = this.#extend(end - start) - start;
    const values = this.#values;
    const added = source.#values;
    for (let index = start; index < end; index++) {
      if (added[index] <= Number.MAX_SAFE_INTEGER) values[shift + index] = added[index];
      else this.set(shift + index, source.get(index));
    }
  }

  /** Gives the index of the first new count. */
  #extend(count: number): number {
    const first = this.length;
    if (first + count > this.#values.length) {
      const grown = new Float64Array(Math.max(first + count, 2 * first));
      grown.set(this.#values);
      this.#values = grown;
    }
    this.length = first + count;
    return first;
  }
}

/** The plain case does no floating-point arithmetic, whose results V8 would box in every object that holds one. */
export function wideNumber(high: number, low: number): number {
  return high === 0 && low < 2 ** 31 ? low | 0 : high * 2 ** 32 + low;
}
