/** Which changes between sampled runs are more than chance. docs/finding-a-regression.md states the method. */
import { type FunctionGroup, isCode } from "../match/run_matching.ts";
import { hasCode, type ModuleFunction } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { marginOf, mean, samplingVariance, type Spread, spreadOf, type Variation } from "../stats/intervals.ts";
import { type BySide, bySide, type SideName, SIDES } from "../stats/sides.ts";
import { type Comparison, costOf } from "./comparison.ts";
import { type Baseline, estimateSlowness, type Slowness } from "./noise_speed.ts";
import type { Uncertainty } from "./rows.ts";

/** A row's cost in one repeat of one side. */
type CostIn = (repeat: Costs, side: SideName) => number;
type Series = BySide<readonly number[]>;

/** The chance that a table of an unchanged program has any row beyond noise. The two tests share it. */
const RISK = 0.05;
/** Of one function against the others, and of the machine's speed. From cpu-clock runs on a busy virtual machine. */
const OWN_VARIATION: Variation = { perRun: 0.05, perSide: 0.015 };
const MACHINE_VARIATION: Variation = { perRun: 0.08, perSide: 0.03 };
/** The most by which one function is taken to respond to a change of speed differently from the rest. */
const MAX_RESPONSE = 0.2;
/** The kernel's samples come in bursts of about this many, from page faults and interrupts. */
const KERNEL_BURST = 4;
/** A count of instructions does not depend on the machine's speed. */
const NO_VARIATION: Variation = { perRun: 0, perSide: 0 };
/** The branches of one sample follow each other, so they are one observation. Most processors record up to this many. */
export const BRANCHES_PER_SAMPLE = 32;

/** Speed is read from among this many of the old build's costliest functions. */
const MAX_BASELINES = 500;
/** A function with less of the total than this is taken to have the usual instructions between taken branches. */
const MINOR_SHARE = 0.0005;
const USUAL_STRETCH = 10;

const memos = new WeakMap<Comparison, Noise>();

/** Nothing for exact counts. */
export function noiseOf(comparison: Comparison): Noise | undefined {
  if (!comparison.before.metric.sampled && !comparison.after.metric.sampled) return undefined;
  return memos.getOrInsertComputed(comparison, () => new Noise(comparison));
}

/** Gives the rows of a comparison of sampled runs their intervals. */
export class Noise {
  readonly #comparison: Comparison;
  readonly #variation: Variation;
  readonly #slowness: Slowness | undefined;
  readonly #branchSampleCosts = new Map<FunctionCosts, number>();
  readonly #counts = new Map<"blocks" | "edges", number>();

  constructor(comparison: Comparison) {
    const isTimed = !(comparison.isSamples && comparison.after.metric.event === "instructions");
    this.#comparison = comparison;
    this.#variation = isTimed ? MACHINE_VARIATION : NO_VARIATION;
    this.#slowness = isTimed ? estimateSlowness(this.#baselines(), OWN_VARIATION) : undefined;
  }

  /** How much more the unchanged code cost after than before, as a ratio; nothing if there is too little to tell. */
  get drift(): number | undefined {
    return this.#slowness && mean(this.#slowness.factors.after) / mean(this.#slowness.factors.before);
  }

  /** One of `rowCount` rows that are looked at together, from its cost in each repeat. */
  ofRow(delta: number, rowCount: number, { costs, sampleCost }: Baseline): Uncertainty {
    // A busy neighbour may slow a function that waits for memory several times as much as the rest.
    const response = Math.max(-MAX_RESPONSE, Math.min(MAX_RESPONSE, Math.log(this.drift ?? 1))) *
      mean([...costs.before, ...costs.after]);
    return this.#judge(delta, costs, costs, samplingVariance(costs, sampleCost), response, RISK / rowCount);
  }

  /** Some functions taken together, as a row among all functions. */
  ofGroups(groups: readonly FunctionGroup[]): Uncertainty {
    const comparison = this.#comparison;
    const costIn: CostIn = (costs, side) => groups.reduce((sum, group) => sum + costOf(group[side], costs), 0);
    const delta = costIn(comparison.after, "after") - costIn(comparison.before, "before");
    return this.ofRow(delta, comparison.groups.length, {
      costs: this.#series(costIn),
      sampleCost: this.sampleCostOf(groups),
    });
  }

  ofTotal(): Uncertainty {
    const comparison = this.#comparison;
    const totals = this.#series(({ total }) => total);
    const parts = comparison.groups.map((group) => this.#group(group));
    const sampling = parts.reduce((sum, { costs, sampleCost }) => sum + samplingVariance(costs, sampleCost), 0);
    // The code that speed is read from does not change once speed is divided out, so only the rest can.
    const steady = this.#slowness?.steadyCosts;
    const rest = bySide((side) => totals[side].map((total, run) => total - (steady?.[side][run] ?? 0)));
    return this.#judge(comparison.after.total - comparison.before.total, totals, rest, sampling, 0, RISK);
  }

  /** The cost that one independent sample in these functions stands for. */
  sampleCostOf(groups: readonly FunctionGroup[]): number {
    let cost = 0;
    let weighted = 0;
    for (const side of SIDES) {
      const costs = this.#comparison[side];
      for (const fn of groups.flatMap((group) => group[side]).filter((fn) => costs.cost(fn) > 0)) {
        cost += costs.cost(fn);
        weighted += costs.cost(fn) * this.#sampleCost(costs, fn);
      }
    }
    return weighted / cost || 0;
  }

  /** About how many rows the table of all blocks, or of all edges, has. */
  countOf(what: "blocks" | "edges"): number {
    const executed = ({ hot }: Costs) =>
      hot.reduce((sum, { counts }) => counts[what].reduce((sum, count) => sum + Math.sign(count), sum), 0);
    return this.#counts.getOrInsertComputed(
      what,
      () => Math.max(1, executed(this.#comparison.before), executed(this.#comparison.after)),
    );
  }

  /**
   * The true change lies in two intervals, so in what they share: one for the costs as measured, and one for `movable`,
   * the part of them that speed was not read from, with speed divided out. `response` is a further standard deviation
   * of both, only in the direction of its sign.
   */
  #judge(delta: number, costs: Series, movable: Series, sampling: number, response: number, risk: number): Uncertainty {
    const slowness = this.#slowness;
    const around = (centre: number, { variance, freedom }: Spread) =>
      [-1, 1].map((sign) =>
        centre +
        sign * marginOf({ variance: variance + Math.min(0, sign * response) ** 2, freedom }, slowness ? risk / 2 : risk)
      );
    let [low, high] = around(delta, spreadOf(costs, sampling, this.#variation));
    if (slowness) {
      const level = bySide((side) => movable[side].map((cost, run) => cost / slowness.factors[side][run]));
      const spread = spreadOf(level, sampling, OWN_VARIATION);
      spread.variance += slowness.variance * mean(level.after) ** 2;
      const [least, most] = around(mean(level.after) - mean(level.before), spread);
      // What all unchanged code has in common may be real too, so the change as measured stays in the interval.
      low = Math.max(low, Math.min(delta, least));
      high = Math.min(high, Math.max(delta, most));
    }
    // Nothing can fall by more than it cost.
    return uncertainty(Math.max(low, Math.min(delta, -mean(costs.before))), high);
  }

  #series(costIn: CostIn): Series {
    return bySide((side) => this.#comparison[side].repeats.map((repeat) => costIn(repeat, side)));
  }

  #baselines(): Baseline[] {
    const comparison = this.#comparison;
    // Code that is not at hand, such as the kernel's, is taken to be the same.
    const isUnchanged = (group: FunctionGroup) =>
      !isCode(group) ||
      (group.before.length === 1 && group.after.length === 1 &&
        comparison.matching.isSameCode(group.before[0], group.after[0]));
    return comparison.groups.slice(0, MAX_BASELINES).filter(isUnchanged).map((group) => this.#group(group));
  }

  #group(group: FunctionGroup): Baseline {
    return {
      costs: this.#series((repeat, side) => costOf(group[side], repeat)),
      sampleCost: this.sampleCostOf([group]),
    };
  }

  #sampleCost(costs: Costs, fn: ModuleFunction): number {
    if (!costs.isSamples && hasCode(fn)) return this.#branchSampleCost(costs.of(fn), costs.total);
    return costs.cost(fn) / costs.samples(fn) * (costs.moduleOf(fn).module.kind === "kernel" ? KERNEL_BURST : 1);
  }

  /** A sample of branches covers the instructions between its taken branches. */
  #branchSampleCost(run: FunctionCosts, total: number): number {
    if (run.cost < total * MINOR_SHARE) return BRANCHES_PER_SAMPLE * USUAL_STRETCH;
    return this.#branchSampleCosts.getOrInsertComputed(run, () => {
      const { edges, calls, entered, graph: { kinds } } = run.counts;
      const jumps = edges.reduce((sum, count, edge) => kinds[edge] === "fallthrough" ? sum : sum + count, entered);
      const taken = calls.reduce((sum, { count }) => sum + count, jumps);
      return BRANCHES_PER_SAMPLE * run.cost / Math.max(1, taken);
    });
  }
}

export function uncertainty(low: number, high: number): Uncertainty {
  return { interval: [low, high], noise: low <= 0 && high >= 0 };
}
