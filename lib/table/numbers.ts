/** How every display and sentence writes a number. The layout is fixed, so that a report reads the same in any locale. */

/** With thousands separators. Averages and ratios keep a few digits, and a value that is not zero never shows as 0. */
export function formatCount(value: number | bigint): string {
  if (Number.isSafeInteger(value)) return grouped(String(value));
  if (typeof value === "bigint" || Number.isInteger(value)) return grouped(BigInt(value).toString());
  if (!Number.isFinite(value)) return String(value);
  return Math.abs(value) >= 100 ? formatCount(Math.round(value)) : String(Number(value.toPrecision(3)));
}

/** A count with its sign. */
export function formatDelta(value: number | bigint): string {
  return (value > 0 ? "+" : "") + formatCount(value);
}

const TIME_UNITS = ["ns", "µs", "ms", "s"];

/** Whether amounts in a unit are written as times, which then carry their own unit. */
export function isTime(unit: string | undefined): boolean {
  return unit === "nanoseconds";
}

/** A cost: a time to three digits, as in 1.29 s or 340 µs, and anything else as a count. */
export function formatCost(value: number | bigint, unit: string | undefined): string {
  if (!isTime(unit) || Number(value) === 0 || !Number.isFinite(Number(value))) return formatCount(value);
  const rounded = Number(Number(value).toPrecision(3));
  const power = Math.max(0, Math.min(TIME_UNITS.length - 1, Math.floor(Math.log10(Math.abs(rounded)) / 3)));
  return `${formatCount(Number((rounded / 1000 ** power).toPrecision(3)))} ${TIME_UNITS[power]}`;
}

/** A cost with its sign. */
export function formatCostDelta(value: number | bigint, unit: string | undefined): string {
  return (value > 0 ? "+" : "") + formatCost(value, unit);
}

/** A cost that stands alone: "1.29 s", "1,200 instructions". */
export function formatAmount(value: number, unit: string): string {
  return isTime(unit) ? formatCost(value, unit) : `${formatCount(value)} ${unit}`;
}

/** A share of 1 is 100%. */
export function formatShare(share: number, digits = 1): string {
  if (!Number.isFinite(share)) return "n/a";
  if (share === 0) return "0%";
  const percent = Math.abs(share * 100).toFixed(digits);
  // Rounding must not turn "seldom" into "never", or "nearly always" into "always".
  if (share > 0 && Number(percent) === 0) return `<${(10 ** -digits).toFixed(digits)}%`;
  if (share > 0 && share < 1 && Number(percent) === 100) return `>${(100 - 10 ** -digits).toFixed(digits)}%`;
  return `${share < 0 ? "-" : ""}${percent}%`;
}

/** A share with its sign. */
export function formatShareDelta(share: number, digits = 1): string {
  return share > 0 && Number.isFinite(share) ? `+${(share * 100).toFixed(digits)}%` : formatShare(share, digits);
}

/** Three digits and a suffix, as in 12.3M, for where space is short. */
export function formatCompact(value: number, unit?: string): string {
  if (isTime(unit)) return formatCost(value, unit);
  if (Math.abs(value) < 10_000) return formatCount(value);
  const rounded = Number(value.toPrecision(3));
  const power = Math.min(6, Math.floor(Math.log10(Math.abs(rounded)) / 3));
  return `${Number((rounded / 1000 ** power).toPrecision(3))}${" kMGTPE"[power]}`;
}

/** "1 row", "1,200 rows". */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}

/** `b12` by a block's number in the new or only build, and `old12` by its number in the old one. */
export function blockLabel(block: number, isOld = false): string {
  return `${isOld ? "old" : "b"}${block}`;
}

function grouped(digits: string): string {
  const first = digits[0] === "-" ? 1 : 0;
  let end = digits.length;
  let groups = "";
  for (; end - 3 > first; end -= 3) groups = `,${digits.slice(end - 3, end)}${groups}`;
  return digits.slice(0, end) + groups;
}
