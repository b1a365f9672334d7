/** How far apart the means of two sets of runs may lie by chance. */
import type { BySide } from "./sides.ts";

/** Variation that is assumed beyond sampling, as standard deviations relative to the cost. */
export interface Variation {
  /** From one run to the next. Repeats average it out, and their spread gradually replaces the assumption. */
  perRun: number;
  /** Between the two sides as wholes, such as a machine that was busier for a minute. No repeat reveals it. */
  perSide: number;
}

/** The variance of a difference of means, and the degrees of freedom with which it is known. */
export interface Spread {
  variance: number;
  freedom: number;
}

/** The assumed variation counts for as much as this many repeats. The spread of two or three alone is no estimate. */
const ASSUMED_FREEDOM = 8;

export function mean(values: readonly number[]): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length;
}

/** `sampleCost` is the cost that one independent sample stands for. */
export function samplingVariance({ before, after }: BySide<readonly number[]>, sampleCost: number): number {
  return sampleCost * mean([...before, ...after]) * (1 / before.length + 1 / after.length);
}

/** The spread of `mean(after) - mean(before)`. It is never taken to be less than `sampling`. */
export function spreadOf(costs: BySide<readonly number[]>, sampling: number, { perRun, perSide }: Variation): Spread {
  const sides = [costs.before, costs.after].map((values) => {
    const centre = mean(values);
    return { runs: values.length, centre, squares: values.reduce((sum, value) => sum + (value - centre) ** 2, 0) };
  });
  const sum = (value: (side: typeof sides[0]) => number) => value(sides[0]) + value(sides[1]);
  const assumed = sampling + sum(({ centre, runs }) => (perRun * centre) ** 2 / runs);
  const seen = sum(({ squares }) => squares) * sum(({ runs }) => 1 / runs);
  const freedom = ASSUMED_FREEDOM + sum(({ runs }) => runs - 1);
  const estimated = Math.max(0, (ASSUMED_FREEDOM * assumed + seen) / freedom - sampling);
  const variance = sampling + estimated + sum(({ centre }) => (perSide * centre) ** 2);
  // Satterthwaite's rule: only the estimated part of the variance is uncertain.
  return { variance, freedom: estimated > 0 ? freedom * (variance / estimated) ** 2 : Infinity };
}

/** The half-width of an interval that the true difference leaves with a probability of `risk`. */
export function marginOf({ variance, freedom }: Spread, risk: number): number {
  return Math.sqrt(variance) * studentQuantile(risk / 2, freedom);
}

/** The value that Student's t exceeds with probability `tail`. Within 1% from 8 degrees of freedom up. */
export function studentQuantile(tail: number, freedom: number): number {
  // The normal quantile is Abramowitz and Stegun's 26.2.23.
  const t = Math.sqrt(-2 * Math.log(tail));
  const z = t - (2.515517 + t * (0.802853 + t * 0.010328)) / (1 + t * (1.432788 + t * (0.189269 + t * 0.001308)));
  if (freedom === Infinity) return z;
  return Math.sqrt(freedom * Math.expm1(z * z * (freedom - 1.5) / (freedom - 1) ** 2));
}
