/** How far apart the means of two sets of runs may lie by chance. */
import type { BySide } from "./sides.ts";
import { studentQuantile } from "./student.ts";

/** One value for each repeat of each side. */
export type Series = BySide<readonly number[]>;

export type Interval = [low: number, high: number];

/** The variance of a difference of means, and the degrees of freedom with which it is known. */
export interface Spread {
  variance: number;
  freedom: number;
}

/** Pairing halves the degrees of freedom, which fewer repeats cannot afford. */
const MIN_PAIRS = 4;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function meanChange({ before, after }: Series): number {
  return mean(after) - mean(before);
}

/** The variance of the change in a Poisson count. `sampleCost` is the cost that one independent sample stands for. */
export function samplingVariance({ before, after }: Series, sampleCost: number): number {
  return sampleCost * mean([...before, ...after]) * (1 / before.length + 1 / after.length);
}

/**
 * The spread of `meanChange`, as the repeats show it; one repeat a side shows none, and has no degrees of freedom.
 * Sides of equal length are taken as pairs. That is sound for any runs, and cancels drift for those made in turn.
 */
export function spreadOf({ before, after }: Series): Spread {
  if (before.length === after.length && before.length >= MIN_PAIRS) {
    const changes = after.map((value, run) => value - before[run]);
    return { variance: varianceOf(changes) / changes.length, freedom: changes.length - 1 };
  }
  const freedom = before.length + after.length - 2;
  if (freedom === 0) return { variance: 0, freedom };
  if (before.length === 1 || after.length === 1) {
    const repeated = before.length === 1 ? after : before;
    return { variance: varianceOf(repeated) * (1 + 1 / repeated.length), freedom };
  }
  const [a, b] = [before, after].map((values) => varianceOf(values) / values.length);
  if (before.length === after.length) return { variance: a + b, freedom };
  // Welch's rule.
  return {
    variance: a + b,
    freedom: (a + b) ** 2 / (a * a / (before.length - 1) + b * b / (after.length - 1)) || freedom,
  };
}

/** The half-width of an interval that the true change leaves with a probability of `risk`. */
export function marginOf({ variance, freedom }: Spread, risk: number): number {
  return Math.sqrt(variance) * studentQuantile(risk / 2, freedom);
}

/** Two estimates of one variance as one, each weighed by its degrees of freedom. */
export function pooled(a: Spread, b: Spread): Spread {
  const freedom = a.freedom + b.freedom;
  return { variance: (a.variance * a.freedom + b.variance * b.freedom) / freedom, freedom };
}

export function around(centre: number, margin: number): Interval {
  return [centre - margin, centre + margin];
}

/** The least interval that holds both. */
export function hull(a: Interval, b: Interval): Interval {
  return [Math.min(a[0], b[0]), Math.max(a[1], b[1])];
}

function varianceOf(values: readonly number[]): number {
  const centre = mean(values);
  return values.reduce((sum, value) => sum + (value - centre) ** 2, 0) / (values.length - 1);
}
