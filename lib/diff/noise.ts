/** Which changes between sampled runs are more than chance. docs/finding-a-regression.md states the method. */
import { isSameCode } from "../match/functions/same_code.ts";
import type { Costs } from "../run/costs.ts";
import type { FunctionRun } from "../run/function_run.ts";
import { marginOf, mean, samplingVariance, type Spread, spreadOf, type Variation } from "../stats/intervals.ts";
import { type BySide, bySide, type SideName, SIDES } from "../stats/sides.ts";
import { type Comparison, costOf, type FunctionGroup } from "./comparison.ts";
import { type Baseline, estimateSlowness, type Slowness } from "./noise_speed.ts";
import type { Uncertainty } from "./rows.ts";

/** A row's cost in one repeat of one side. */
export type CostIn = (repeat: Costs, side: SideName) => number;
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
  if (!comparison.before.sampled && !comparison.after.sampled) return undefined;
  return memos.getOrInsertComputed(comparison, () => new Noise(comparison));
}

/** Gives the rows of a comparison of sampled runs their intervals. */
export class Noise {
  readonly #functionCount: number;
  readonly #comparison: Comparison;
  readonly #variation: Variation;
  readonly #slowness: Slowness | undefined;
  readonly #branchSampleCosts = new Map<FunctionRun, number>();
  readonly #counts = new Map<"blocks" | "edges", number>();

  constructor(comparison: Comparison) {
    const isTimed = !(comparison.isSamples && comparison.after.measure.event === "instructions");
    this.#comparison = comparison;
    this.#functionCount = comparison.functionCount;
    this.#variation = isTimed ? MACHINE_VARIATION : NO_VARIATION;
    this.#slowness = isTimed ? estimateSlowness(this.#baselines(), OWN_VARIATION) : undefined;
  }

  /** How much more the unchanged code cost after than before, as a ratio; nothing if there is too little to tell. */
  get drift(): number | undefined {
    return this.#slowness && mean(this.#slowness.factors.after) / mean(this.#slowness.factors.before);
  }

  /** One of `rowCount` rows that are looked at together. `sampleCost` is the cost that one independent sample stands for. */
  ofRow(delta: number, sampleCost: number, rowCount: number, costIn: CostIn): Uncertainty {
    return this.#ofRow(delta, { costs: this.#series(costIn), sampleCost }, rowCount);
  }

  /** Some functions taken together, as a row among all functions. */
  ofGroups(groups: readonly FunctionGroup[]): Uncertainty {
    const costIn: CostIn = (costs, side) => groups.reduce((sum, group) => sum + costOf(group[side], costs), 0);
    const delta = costIn(this.#comparison.after, "after") - costIn(this.#comparison.before, "before");
    return this.ofRow(delta, this.sampleCostOf(groups), this.#functionCount, costIn);
  }

  /** Cost outside the binary's code, as a row among all functions. */
  ofUnplaced(name: string): Uncertainty {
    const delta = unplacedCost(this.#comparison.after, name) - unplacedCost(this.#comparison.before, name);
    return this.#ofRow(delta, this.#unplaced(name), this.#functionCount);
  }

  ofTotal(): Uncertainty {
    const comparison = this.#comparison;
    const totals = this.#series(({ total }) => total);
    const parts = [
      ...comparison.groups.map((group) => this.#group(group)),
      ...comparison.unplaced().map(({ name }) => this.#unplaced(name)),
    ];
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
    for (const run of SIDES.flatMap((side) => groups.flatMap((group) => this.#comparison.runs(side, group)))) {
      cost += run.cost;
      weighted += run.cost * (run.samples === null ? this.#branchSampleCost(run) : run.cost / run.samples);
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

  #ofRow(delta: number, { costs, sampleCost }: Baseline, rowCount: number): Uncertainty {
    // A busy neighbour may slow a function that waits for memory several times as much as the rest.
    const response = Math.max(-MAX_RESPONSE, Math.min(MAX_RESPONSE, Math.log(this.drift ?? 1))) *
      mean([...costs.before, ...costs.after]);
    return this.#judge(delta, costs, costs, samplingVariance(costs, sampleCost), response, RISK / rowCount);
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
    const isUnchanged = ({ before, after }: FunctionGroup) =>
      before.length === 1 && after.length === 1 && isSameCode(before[0], after[0], comparison.matching);
    return [
      ...comparison.groups.slice(0, MAX_BASELINES).filter(isUnchanged).map((group) => this.#group(group)),
      ...comparison.unplaced().map(({ name }) => this.#unplaced(name)),
    ];
  }

  #group(group: FunctionGroup): Baseline {
    return {
      costs: this.#series((repeat, side) => costOf(group[side], repeat)),
      sampleCost: this.sampleCostOf([group]),
    };
  }

  #unplaced(name: string): Baseline {
    const parts = SIDES.flatMap((side) => this.#comparison[side].unplaced.filter((part) => part.name === name));
    return {
      costs: this.#series((repeat) => unplacedCost(repeat, name)),
      sampleCost: mean(parts.map(({ cost, samples }) => cost / samples)) * (name === "[kernel]" ? KERNEL_BURST : 1),
    };
  }

  /** A sample of branches covers the instructions between its taken branches. */
  #branchSampleCost(run: FunctionRun): number {
    if (run.cost < run.run.total * MINOR_SHARE) return BRANCHES_PER_SAMPLE * USUAL_STRETCH;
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

function unplacedCost({ unplaced }: Costs, name: string): number {
  return unplaced.find((part) => part.name === name)?.cost ?? 0;
}

/** The cost of some of a function's blocks in one repeat, whose own graph may be cut less finely. */
export function blocksCostIn(repeat: Costs, run: FunctionRun | undefined, blocks: readonly number[]): number {
  if (!run || repeat.cost(run.function) === 0) return 0;
  const own = repeat.of(run.function);
  const { starts } = run.graph;
  let cost = 0;
  for (const block of blocks) for (let i = starts[block]; i < starts[block + 1]; i++) cost += own.instructionCost(i);
  return cost;
}

/** The traversals of an edge, or of none for -1, in one repeat. */
export function traversalsIn(repeat: Costs, run: FunctionRun | undefined, edge: number): number {
  if (!run || edge < 0 || repeat.cost(run.function) === 0) return 0;
  const { graph, blocks, edges } = repeat.of(run.function).counts;
  const { sources, targets, starts } = run.graph;
  const target = starts[targets[edge]];
  const to = graph.blockOf(target);
  if (graph.starts[to] !== target) return run.graph.kinds[edge] === "fallthrough" ? blocks[to] : 0;
  return edges[graph.edge(graph.blockOf(run.graph.last(sources[edge])), to)] ?? 0;
}
