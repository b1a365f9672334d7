import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { hasUnknownInstructions } from "../module/addresses.ts";
import type { Module } from "../module/module.ts";
import type { Metric } from "../observation/metric.ts";
import { type Counts, type InstructionSamples, splitCounts } from "./counts.ts";
import { type Footprint, footprintOf } from "./footprint.ts";
import type { SourceMap } from "./source_map.ts";

/** What a function's counts need to know of the run that they are part of. */
export interface RunFacts {
  readonly module: Module;
  readonly metric: Metric;
  readonly unit: string;
  readonly source: SourceMap;
  countsOf(fn: BinaryFunction, graph: FlowGraph): Counts;
  /** The `samples` of its counts, which need no graph. */
  samplesOf(fn: BinaryFunction): Counts["samples"];
  /** The share of the weight of a function's records that fits its code. */
  fitOf(fn: BinaryFunction): number;
}

/** How far each doubt lowers the confidence. These rank the doubts; they are not probabilities. */
const TRUST = { fragments: 0.95, unresolvedJump: 0.8, unknownInstructions: 0.5, noEdges: 0.1 };
const NO_EDGES = "the profile has calls to it but no edges inside it, so its cost is understated";

/** One function that has code, with its counts in one run. */
export class FunctionCosts {
  readonly function: BinaryFunction;
  /** Its own cost, without its callees', in the run's unit. */
  readonly cost: number;
  readonly run: RunFacts;
  /** How often it was called; `null` without branch records. */
  readonly calls: number | null;
  /** How many samples fell in it; `null` where branch records make the cost. */
  readonly samples: number | null;
  /** Only where counted branches make the cost. */
  readonly footprint: Footprint | undefined;
  #counts: Counts | undefined;
  #costs: readonly number[] | undefined;
  #outflows: readonly number[] | undefined;
  #doubts: [caveat: string, trust: number][] | undefined;

  /** Only sums are kept. The rest is counted again for the few functions that are looked into. */
  constructor(run: RunFacts, fn: BinaryFunction, { cost, calls, samples, footprint }: CostSums) {
    this.function = fn;
    this.run = run;
    this.cost = cost;
    this.calls = calls;
    this.samples = samples;
    this.footprint = footprint;
  }

  get name(): string {
    return this.function.name;
  }

  get symbol(): string {
    return this.function.symbol;
  }

  /** 1 when nothing makes its counts doubtful, and lower for each of the `caveats`. */
  get confidence(): number {
    return (this.#doubts ??= this.#findDoubts()).reduce((product, [, trust]) => product * trust, 1);
  }

  /** What makes its counts less certain, in words. */
  get caveats(): string[] {
    return (this.#doubts ??= this.#findDoubts()).map(([caveat]) => caveat);
  }

  get counts(): Counts {
    return this.#counts ??= this.run.countsOf(this.function, this.function.graph);
  }

  /** The cost of each block. */
  get costs(): readonly number[] {
    return this.#costs ??= blockCosts(this.counts);
  }

  get graph(): FlowGraph {
    return this.counts.graph;
  }

  blockAddress(block: number): string {
    return this.function.binary.image.elf.formatAddress(this.graph.address(block));
  }

  /** The share of what left an edge's source that took this edge; `null` if nothing did. */
  probability(edge: number): number | null {
    const sum = (this.#outflows ??= outflowsOf(this.counts))[this.graph.sources[edge]];
    return sum > 0 ? this.counts.edges[edge] / sum : null;
  }

  instructionCost(index: number): number {
    const { samples, instructionCosts, blocks, graph } = this.counts;
    if (instructionCosts) return instructionCosts.get(index) ?? 0;
    return samples ? samples.get(index)?.cost ?? 0 : blocks[graph.blockOf(index)];
  }

  /** Visits each instruction that has cost, with its number of plain samples, or 0. */
  forEachExecuted(visit: (index: number, cost: number, samples: number) => void): void {
    const samples = this.#counts ? this.#counts.samples : this.run.samplesOf(this.function);
    if (samples) return samples.forEach((sum, index) => visit(index, sum.cost, sum.samples));
    const { instructionCosts, blocks, graph: { starts } } = this.counts;
    if (instructionCosts) return instructionCosts.forEach((cost, index) => visit(index, cost, 0));
    blocks.forEach((count, block) => {
      for (let index = starts[block]; count > 0 && index < starts[block + 1]; index++) visit(index, count, 0);
    });
  }

  /** The same counts, with blocks that also start at these instructions. */
  splitAt(leaders: readonly number[]): FunctionCosts {
    if (leaders.length === 0) return this;
    return this.#holding(splitCounts(this.counts, leaders));
  }

  /** The same, with counts and a graph that go when the result does. */
  passing(): FunctionCosts {
    return this.#counts ? this : this.#holding(this.run.countsOf(this.function, this.function.passingGraph()), this);
  }

  #holding(counts: Counts, sums: CostSums = sumCounts(counts, this.run.metric)): FunctionCosts {
    const copy = new FunctionCosts(this.run, this.function, sums);
    copy.#counts = counts;
    return copy;
  }

  /** Whether control vanishes at the first jump, as when the profiler skipped the function. */
  get lacksEdges(): boolean {
    const { graph, edges, blocks, calls, samples } = this.counts;
    if (samples || this.run.metric.sampled || this.run.metric.hasExecutions || calls.length > 0) return false;
    const block = blocks.findLastIndex((count) => count > 0);
    if (block < 0 || graph.blockCount === 1 || this.function.isPlt) return false;
    const flow = graph.code.flow(graph.last(block));
    return (flow === Flow.Branch || flow === Flow.Jump || flow === Flow.IndirectJump) &&
      edges.every((count, edge) => count === 0 || graph.sources[edge] < block && graph.kinds[edge] === "fallthrough");
  }

  #findDoubts(): [string, number][] {
    const { graph, strays, edges } = this.counts;
    const doubts: [string, number][] = [];
    if (this.function.fragments.length > 1) {
      doubts.push(["its split-off fragments are folded into it", TRUST.fragments]);
    }
    if (!this.function.isPlt && graph.hasUnresolvedJump) {
      doubts.push(["an indirect jump has unknown targets", TRUST.unresolvedJump]);
    }
    if (hasUnknownInstructions(this.function)) {
      doubts.push(["some of its code cannot be decoded", TRUST.unknownInstructions]);
    }
    if (this.lacksEdges) doubts.push([NO_EDGES, TRUST.noEdges]);
    const fit = this.run.fitOf(this.function) *
      (strays > 0 ? 1 - strays / edges.reduce((sum, count) => sum + count, strays) : 1);
    if (fit < 1) doubts.push(["some of its records do not fit its code", Math.min(fit, 0.99)]);
    return doubts;
  }
}

export type CostSums = Pick<FunctionCosts, "cost" | "calls" | "samples" | "footprint">;

export function sumCounts(counts: Counts, { sampled }: Metric): CostSums {
  const calls = counts.hasEdges ? counts.entered : null;
  if (counts.samples) return { ...sumSamples(counts.samples), calls };
  const { graph, blocks, instructionCosts } = counts;
  let cost = instructionCosts?.values().reduce((sum, own) => sum + own, 0) ?? 0;
  for (let block = 0; !instructionCosts && block < blocks.length; block++) cost += blocks[block] * graph.length(block);
  return { cost, calls, samples: null, footprint: footprintOf(counts, sampled) };
}

/** Plain samples need no graph. */
export function sumSamples(byInstruction: ReadonlyMap<number, InstructionSamples>): CostSums {
  const sum = (key: keyof InstructionSamples) => byInstruction.values().reduce((total, own) => total + own[key], 0);
  return { cost: sum("cost"), calls: null, samples: sum("samples"), footprint: undefined };
}

function blockCosts({ graph, blocks, samples, instructionCosts }: Counts): number[] {
  const costs = blocks.map((count, block) => samples || instructionCosts ? 0 : count * graph.length(block));
  instructionCosts?.forEach((cost, instruction) => costs[graph.blockOf(instruction)] += cost);
  samples?.forEach(({ cost }, instruction) => costs[graph.blockOf(instruction)] += cost);
  return costs;
}

/** What left each block along its edges. */
function outflowsOf({ graph, edges }: Counts): number[] {
  const sums = new Array<number>(graph.blockCount).fill(0);
  for (let edge = 0; edge < edges.length; edge++) sums[graph.sources[edge]] += edges[edge];
  return sums;
}
