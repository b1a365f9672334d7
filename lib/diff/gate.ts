import { HotlensError } from "../io/error.ts";
import { formatShare, formatShareDelta } from "../table/numbers.ts";
import type { Comparison } from "./comparison.ts";
import { noiseOf } from "./noise.ts";

/** Whether the total grew by more than a limit. Growth is relative to the old total: 0.02 is 2%. */
export interface Verdict {
  /** Whether it grew by more than the limit, beyond noise. */
  failed: boolean;
  /** The most growth that passes. */
  limit: number;
  /** As measured. */
  growth: number;
  /** The least and the most that the true growth may be; only for sampled runs. The gate goes by the least. */
  interval?: [low: number, high: number];
  /** The verdict in a sentence. */
  text: string;
}

/** `"2%"` and `0.02` are the same limit. A string needs its percent sign, as `"2"` could mean either. */
export function parseLimit(limit: number | string): number | undefined {
  const value = typeof limit === "string" && /^[-+]?(\d+\.?\d*|\.\d+) ?%$/.test(limit.trim())
    ? parseFloat(limit) / 100
    : limit;
  return typeof value === "number" && Number.isFinite(value) ? value : undefined;
}

export function judgeGrowth(comparison: Comparison, given: number | string): Verdict {
  const limit = parseLimit(given);
  const { before, after } = comparison.scale;
  if (limit === undefined) {
    throw new HotlensError(`gate() takes a limit such as "2%" or 0.02, found ${JSON.stringify(given)}`);
  }
  const growth = (after - before) / before;
  const total = noiseOf(comparison)?.ofTotal();
  const interval = total && total.interval.map((delta) => delta / before) as [number, number];
  const failed = (interval?.[0] ?? growth) > limit;
  const percent = (share: number) => formatShareDelta(share, 2);
  const range = interval ? ` (${percent(interval[0])} to ${percent(interval[1])}, allowing for noise)` : "";
  const relation = failed ? "above" : growth > limit ? "which noise could bring within" : "within";
  const text = `Gate ${failed ? "failed" : "passed"}: the total changed by ${
    percent(growth)
  }${range}, ${relation} the limit of ${formatShare(limit, 2)}.`;
  return { failed, limit, growth, ...interval && { interval }, text };
}
