/** The speed of the machine in each run, read from the code that did not change. */
import { mean, median, samplingVariance, type Series, spreadOf } from "../stats/intervals.ts";
import { bySide, SIDES } from "../stats/sides.ts";

/** The cost of something in every repeat. */
export interface SampledCosts {
  costs: Series;
  /** The cost that one independent sample of it stands for. */
  sampleCost: number;
}

/** A function that lies this many standard deviations from the median has really changed. */
const MAX_DEVIATION = 2.5;
/** Functions that agree to within this share are taken to agree, however well they are known. */
const TOLERANCE = 0.02;
/** The same for one run a side, where nothing is known of their spread. */
const SINGLE_TOLERANCE = 0.1;
/** With fewer samples in a run than this, a function says little of that run's speed. */
const MIN_SAMPLES = 10;

/**
 * The summed cost of those of `unchanged` that moved together from one side to the other. A function that grew by
 * itself is left out, so it does not make the others look cheaper. Nothing, unless most agree, and at least two.
 */
export function baselineOf(unchanged: readonly SampledCosts[]): Series | undefined {
  const candidates = unchanged.filter(({ costs, sampleCost }) =>
    SIDES.every((side) => mean(costs[side]) > MIN_SAMPLES * sampleCost)
  );
  const all = sumOf(candidates);
  if (!all) return undefined;
  const withinSide = bySide((side) => all[side].map((cost) => cost / mean(all[side])));
  const ratioOf = ({ costs }: SampledCosts) => Math.log(mean(costs.after) / mean(costs.before));
  const usual = median(candidates.map(ratioOf));
  const steady = candidates.filter((candidate) => {
    const { costs, sampleCost } = candidate;
    const { variance, freedom } = spreadOf(dividedBy(costs, withinSide));
    const deviation = Math.sqrt(Math.max(variance, samplingVariance(costs, sampleCost))) /
      mean([...costs.before, ...costs.after]);
    const tolerance = freedom > 0 ? TOLERANCE : SINGLE_TOLERANCE;
    return Math.abs(ratioOf(candidate) - usual) <= Math.max(tolerance, MAX_DEVIATION * deviation);
  });
  return steady.length >= 2 && steady.length > candidates.length / 2 ? sumOf(steady) : undefined;
}

export function dividedBy(costs: Series, divisors: Series): Series {
  return bySide((side) => costs[side].map((cost, run) => cost / divisors[side][run]));
}

/** Nothing, if a run has none of it. */
function sumOf(parts: readonly SampledCosts[]): Series | undefined {
  if (parts.length === 0) return undefined;
  const sums = bySide((side) =>
    parts[0].costs[side].map((_, run) => parts.reduce((sum, { costs }) => sum + costs[side][run], 0))
  );
  return SIDES.some((side) => sums[side].includes(0)) ? undefined : sums;
}
