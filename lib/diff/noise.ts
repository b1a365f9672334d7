/** Which changes between sampled runs are more than chance. `NoiseModel` has the method; this finds its inputs. */
import { type FunctionGroup, isCode } from "../match/run_matching.ts";
import { hasCode, type ModuleFunction } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { type Interval, mean, meanChange, type Series } from "../stats/intervals.ts";
import { bySide, type SideName, SIDES } from "../stats/sides.ts";
import { type Comparison, costOf } from "./comparison.ts";
import { NoiseModel } from "./noise_model.ts";
import type { SampledCosts } from "./noise_speed.ts";
import type { Uncertainty } from "./rows.ts";
import { isApart } from "./timing.ts";

/** A row's cost in one repeat of one side. */
type CostIn = (repeat: Costs, side: SideName) => number;

/** The kernel's samples come in bursts of about this many, from page faults and interrupts. */
const KERNEL_BURST = 4;
/** The branches of one sample follow each other, so they are one observation. Most processors record up to this many. */
export const BRANCHES_PER_SAMPLE = 32;

/** The noise of a run is read from this many of the old build's costliest functions. */
const COSTLIEST = 50;
/** A function with less of the total than this is taken to have the usual instructions between taken branches. */
const MINOR_SHARE = 0.0005;
const USUAL_STRETCH = 10;

const memos = new WeakMap<Comparison, Noise>();

/** Nothing for exact counts, unless callgrind's repeats show that the program itself varies. */
export function noiseOf(comparison: Comparison): Noise | undefined {
  if (!isNoisy(comparison.before) && !isNoisy(comparison.after)) return undefined;
  return memos.getOrInsertComputed(comparison, () => new Noise(comparison));
}

function isNoisy(costs: Costs): boolean {
  const { sampled, hasExecutions } = costs.metric;
  return sampled || (hasExecutions === true && costs.repeats.some(({ total }) => total !== costs.repeats[0].total));
}

/** Gives the rows of a comparison of sampled runs their intervals. */
export class Noise {
  readonly #comparison: Comparison;
  readonly #model: NoiseModel;
  readonly #branchSampleCosts = new Map<FunctionCosts, number>();
  readonly #counts = new Map<"blocks" | "edges", number>();

  constructor(comparison: Comparison) {
    const isTimed = !(comparison.isSamples && comparison.after.metric.event === "instructions") &&
      comparison.after.metric.periodUnit !== "instructions" && !comparison.after.metric.hasExecutions;
    this.#comparison = comparison;
    const costliest = comparison.groups.slice(0, COSTLIEST);
    this.#model = new NoiseModel({
      total: (comparison.before.total + comparison.after.total) / 2,
      costliest: costliest.map((group) => this.#sampled(group)),
      unchanged: costliest.filter((group) => isUnchanged(comparison, group)).map((group) => this.#sampled(group)),
      isTimed,
      isApart: isApart(comparison),
    });
  }

  /** How much more the unchanged code cost after than before, as a ratio; nothing if there is too little to tell. */
  get drift(): number | undefined {
    return this.#model.drift;
  }

  /** The same, but only if the machine's speed could be its cause. */
  get machineDrift(): number | undefined {
    return this.#model.machineDrift;
  }

  /** One of `rowCount` rows that are looked at together, from its cost in each repeat. */
  ofRow(delta: number, rowCount: number, sampled: SampledCosts): Uncertainty {
    return this.#centred(delta, sampled.costs, this.#model.ofRow(sampled, Math.max(1, rowCount)));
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
    const { before, after, groups } = this.#comparison;
    const costs = this.#series(({ total }) => total);
    const interval = this.#model.ofTotal({ costs, sampleCost: this.sampleCostOf(groups.slice(0, COSTLIEST)) });
    return this.#centred(after.total - before.total, costs, interval);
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

  /** Counts that are made of all repeats together need not be the mean of each one's. */
  #centred(delta: number, costs: Series, [low, high]: Interval): Uncertainty {
    const shift = delta - meanChange(costs);
    // Nothing can fall by more than it cost.
    return uncertainty(Math.max(low + shift, Math.min(delta, -mean(costs.before))), high + shift);
  }

  #series(costIn: CostIn): Series {
    return bySide((side) => this.#comparison[side].repeats.map((repeat) => costIn(repeat, side)));
  }

  #sampled(group: FunctionGroup): SampledCosts {
    return {
      costs: this.#series((repeat, side) => costOf(group[side], repeat)),
      sampleCost: this.sampleCostOf([group]),
    };
  }

  #sampleCost(costs: Costs, fn: ModuleFunction): number {
    if (costs.metric.hasExecutions) return costs.countPerBranchRecord;
    if (!costs.isSamples && hasCode(fn)) {
      return this.#branchSampleCost(costs.of(fn), costs.total) * costs.countPerBranchRecord;
    }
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

/** Code that is not at hand, such as the kernel's, is taken to be the same. Waiting and lost samples are no code. */
function isUnchanged({ matching }: Comparison, group: FunctionGroup): boolean {
  if (!isCode(group)) return matching.moduleOf(group).kind !== "other";
  return group.before.length === 1 && group.after.length === 1 && matching.isSameCode(group.before[0], group.after[0]);
}

export function uncertainty(low: number, high: number): Uncertainty {
  return { interval: [low, high], noise: low <= 0 && high >= 0 };
}
