/** The speed of the machine in each run, read from the code that did not change. */
import { mean, samplingVariance, spreadOf, type Variation } from "../stats/intervals.ts";
import { type BySide, bySide } from "../stats/sides.ts";

/** The cost in every repeat of a function that is the same in both builds, or of a library. */
export interface Baseline {
  costs: BySide<readonly number[]>;
  /** The cost that one independent sample of it stands for. */
  sampleCost: number;
}

/** What unchanged code cost in each run, relative to the mean of the before side. */
export interface Slowness {
  factors: BySide<readonly number[]>;
  /** Of the ratio between the two sides, relative to it. */
  variance: number;
  /** The cost in each run of the baselines that agreed with each other. */
  steadyCosts: BySide<readonly number[]>;
}

/** A baseline that lies this many standard deviations from the median has really changed, and is left out. */
const MAX_DEVIATION = 2.5;
/** So few samples on a side say nothing of speed. Branches in other objects have no cost at all. */
const MIN_SAMPLES = 10;

/** Nothing, if no unchanged code has enough samples. */
export function estimateSlowness(baselines: readonly Baseline[], variation: Variation): Slowness | undefined {
  const readings = baselines
    .filter(({ costs, sampleCost }) =>
      [costs.before, costs.after].every((side) => mean(side) * side.length > MIN_SAMPLES * sampleCost)
    ).map(({ costs, sampleCost }) => {
      const before = mean(costs.before);
      const after = mean(costs.after);
      const { variance } = spreadOf(costs, samplingVariance(costs, sampleCost), variation);
      return { costs, ratio: Math.log(after / before), weight: before * after / variance };
    });
  if (readings.length === 0) return undefined;
  const median = weightedMedian(readings);
  const steady = readings.filter(({ ratio, weight }) => Math.abs(ratio - median) * Math.sqrt(weight) <= MAX_DEVIATION);
  const weights = steady.reduce((sum, { weight }) => sum + weight, 0);
  const average = (value: (reading: typeof steady[0]) => number) =>
    steady.reduce((sum, reading) => sum + reading.weight * value(reading), 0) / weights;
  const shift = { before: 1, after: Math.exp(average(({ ratio }) => ratio)) };
  const eachRun = (value: (side: keyof typeof shift, run: number) => number) =>
    bySide((side) => steady[0].costs[side].map((_, run) => value(side, run)));
  const factors = eachRun((side, run) => shift[side] * average(({ costs }) => costs[side][run] / mean(costs[side])));
  if ([...factors.before, ...factors.after].includes(0)) return undefined;
  return {
    factors,
    variance: 1 / weights,
    steadyCosts: eachRun((side, run) => steady.reduce((sum, { costs }) => sum + costs[side][run], 0)),
  };
}

function weightedMedian(readings: readonly { ratio: number; weight: number }[]): number {
  let rest = readings.reduce((sum, { weight }) => sum + weight, 0) / 2;
  return readings.toSorted((a, b) => a.ratio - b.ratio).find(({ weight }) => (rest -= weight) <= 0)!.ratio;
}
