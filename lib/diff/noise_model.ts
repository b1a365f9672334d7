/** Intervals for series of costs, whatever they are the costs of. docs/noise.md states the method. */
import {
  around,
  hull,
  type Interval,
  marginOf,
  mean,
  meanChange,
  pooled,
  samplingVariance,
  type Series,
  spreadOf,
} from "../stats/intervals.ts";
import { bySide } from "../stats/sides.ts";
import { baselineOf, dividedBy, type SampledCosts } from "./noise_speed.ts";

/** The chance that the interval of a total misses the truth. */
export const TOTAL_RISK = 0.05;
/** The chance that a table of an unchanged program has any row beyond noise. */
const TABLE_RISK = 0.01;
/** The spread of the costliest functions counts for this many more repeats of each row. */
const BORROWED_FREEDOM = 3;
/**
 * One run a side shows nothing of the spread between runs, so a change below this share of a cost is not trusted. On a
 * shared virtual machine, times differ by that much between two runs; counts of instructions only with the input.
 */
export const SINGLE_RUN_DOUBT = { timed: 0.25, counted: 0.1 };
/** No machine is taken to change its speed by more than this factor between two recordings. */
const MAX_SLOWDOWN = 2;
/** A cost has grown if each new run has this many times that of each old one, and this many samples more. */
const MAX_BURST = 4;
const MIN_SAMPLES = 10;

/** What the runs of two sides say about their own noise. */
export interface NoiseFacts {
  /** The mean of all runs' totals. */
  total: number;
  /** The costliest functions. */
  costliest: readonly SampledCosts[];
  /** Those of them whose code is the same in both builds. */
  unchanged: readonly SampledCosts[];
  /** Whether the cost depends on the machine's speed. */
  isTimed: boolean;
  /** Whether all runs of one side came before all of the other, as one run a side does. */
  isApart: boolean;
}

export class NoiseModel {
  /** How much more the unchanged code cost after than before, as a ratio; nothing if there is too little to tell. */
  readonly drift: number | undefined;
  readonly #total: number;
  readonly #isApart: boolean;
  readonly #singleRunDoubt: number;
  /** What unchanged code cost in each run, relative to its mean before. Nothing, if that is not the machine's doing. */
  readonly #slowness: Series | undefined;
  /** The usual variance of a row's change beyond that of counting, relative to its cost: as measured, and with speed divided out. */
  readonly #usual: { measured: number; levelled: number };

  constructor({ total, costliest, unchanged, isTimed, isApart }: NoiseFacts) {
    const baseline = isTimed ? baselineOf(unchanged) : undefined;
    this.#total = total;
    this.#isApart = isApart;
    this.#singleRunDoubt = SINGLE_RUN_DOUBT[isTimed ? "timed" : "counted"];
    this.drift = baseline && mean(baseline.after) / mean(baseline.before);
    // Runs made in turn share the machine, so what moves all unchanged code beyond noise is the program.
    const isMachine = baseline && Math.abs(Math.log(this.drift!)) < Math.log(MAX_SLOWDOWN) &&
      (isApart || Math.abs(meanChange(baseline)) <= marginOf(spreadOf(baseline), TABLE_RISK));
    const slowness = this.#slowness = isMachine
      ? bySide((side) => baseline[side].map((cost) => cost / mean(baseline.before)))
      : undefined;
    this.#usual = {
      measured: usualVariance(costliest),
      levelled: slowness
        ? usualVariance(costliest.map((own) => ({ ...own, costs: dividedBy(own.costs, slowness) })))
        : 0,
    };
  }

  /** The same as `drift`, but only if the machine's speed could be its cause. */
  get machineDrift(): number | undefined {
    return this.#slowness && this.drift;
  }

  /** The change in one of `rowCount` rows that are looked at together. */
  ofRow(sampled: SampledCosts, rowCount: number): Interval {
    const [low, high] = this.#bySpread(sampled, rowCount);
    // A few repeats on a busy machine give a wide interval, but no machine makes a cost out of nothing.
    const { costs: { before, after }, sampleCost } = sampled;
    const sureExcess = (more: readonly number[], less: readonly number[]) =>
      Math.min(...more) / MAX_BURST - Math.max(...less) - MIN_SAMPLES * sampleCost;
    const [gained, lost] = [sureExcess(after, before), sureExcess(before, after)];
    return [gained > 0 ? Math.max(low, gained) : low, lost > 0 ? Math.min(high, -lost) : high];
  }

  #bySpread({ costs, sampleCost }: SampledCosts, rowCount: number): Interval {
    const slowness = this.#slowness;
    // Half of the risk is shared out by cost, so that a thousand rows of one sample each do not blunt the large ones.
    const part = (1 / rowCount + Math.min(1, meanCost(costs) / this.#total)) / 2;
    // A few sizes of risk keep the quantiles few.
    const risk = TABLE_RISK * 2 ** Math.floor(Math.log2(part)) / (slowness ? 2 : 1);
    const delta = meanChange(costs);
    const measured = around(delta, this.#rowMargin(costs, sampleCost, this.#usual.measured, risk));
    if (!slowness) return measured;
    const levelled = dividedBy(costs, slowness);
    const margin = this.#rowMargin(levelled, sampleCost, this.#usual.levelled, risk);
    // A change must show both as measured and against the unchanged code, so neither can invent one.
    const [low, high] = hull(around(delta, margin), around(meanChange(levelled), margin));
    return this.#isApart ? [low, high] : [Math.max(low, measured[0]), Math.min(high, measured[1])];
  }

  /** The change in a total, which is never corrected. Where the machine may have changed, its interval only widens. */
  ofTotal({ costs, sampleCost }: SampledCosts, risk = TOTAL_RISK): Interval {
    const spread = spreadOf(costs);
    // The samples of a total follow each other at a fixed period, so they miss it by one at most.
    const margin = spread.freedom > 0
      ? Math.max(marginOf(spread, risk), sampleCost / Math.min(costs.before.length, costs.after.length))
      : this.#singleRunDoubt * meanCost(costs) + sampleCost;
    const measured = around(meanChange(costs), margin);
    if (!this.#isApart || !this.#slowness) return measured;
    return hull(measured, around(meanChange(dividedBy(costs, this.#slowness)), margin));
  }

  /** Never less than that of counting the samples. */
  #rowMargin(costs: Series, sampleCost: number, usual: number, risk: number): number {
    const sampling = samplingVariance(costs, sampleCost);
    const counting = marginOf({ variance: sampling, freedom: Infinity }, risk);
    const own = spreadOf(costs);
    if (own.freedom === 0) return Math.hypot(counting, this.#singleRunDoubt * meanCost(costs));
    const borrowed = { variance: sampling + usual * meanCost(costs) ** 2, freedom: BORROWED_FREEDOM };
    // What is borrowed may only raise a variance: it guards against a few repeats that agree by chance.
    const { variance, freedom } = pooled(own, borrowed);
    return Math.max(counting, marginOf({ variance: Math.max(variance, own.variance), freedom }, risk));
  }
}

function meanCost({ before, after }: Series): number {
  return (mean(before) + mean(after)) / 2;
}

/** Weighed by cost. */
function usualVariance(functions: readonly SampledCosts[]): number {
  let weighted = 0;
  let all = 0;
  for (const { costs, sampleCost } of functions.filter(({ costs }) => meanCost(costs) > 0)) {
    weighted += (spreadOf(costs).variance - samplingVariance(costs, sampleCost)) / meanCost(costs);
    all += meanCost(costs);
  }
  return Math.max(0, weighted / all || 0);
}
