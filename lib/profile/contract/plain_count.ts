/** Counts that come from a user's script. */
import { type Count, MAX_U64, multiplyCounts, toCount } from "../../io/count.ts";
import { HotlensError } from "../../io/error.ts";

/** Also takes strings, as which hashes and the largest counts travel in JSON. */
export function checkedCount(value: Count | string, field: string): Count {
  if (Number.isSafeInteger(value) && (value as number) >= 0) return value as number;
  const whole = typeof value === "bigint" || Number.isInteger(value) || /^(\d+|0x[\da-f]+)$/i.test(String(value));
  if (whole && BigInt(value) >= 0n && BigInt(value) <= MAX_U64) return toCount(BigInt(value));
  throw new HotlensError(`\`${field}\` must be a whole number from 0 to 2^64 - 1, found ${value}`);
}

/** Plain data in the form that JSON can hold: counts above 2^53 become decimal strings. */
export function jsonSafe(data: unknown): unknown {
  return JSON.parse(JSON.stringify(data, (_, value) => typeof value === "bigint" ? String(value) : value));
}

export function checkFactor(factor: number): void {
  if (!(factor >= 0 && Number.isFinite(factor))) throw new HotlensError(`a factor is a number from 0, found ${factor}`);
}

/** Exact for a whole factor, and otherwise rounded to the nearest whole number. It stops at `limit`. */
export function scaledCount(count: Count, factor: number, limit: bigint = MAX_U64): Count {
  if (Number.isSafeInteger(factor)) return multiplyCounts(count, factor, limit);
  const rounded = Math.round(Number(count) * factor);
  return rounded <= Number.MAX_SAFE_INTEGER ? rounded : rounded > limit ? limit : BigInt(rounded);
}
