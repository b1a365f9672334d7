import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction, InstructionRow } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { SourceTexts } from "../dwarf/source_texts.ts";
import { Table, type TableOptions } from "../table/table.ts";
import { type Counts, splitCounts } from "./counts.ts";
import { hasUnknownInstructions } from "./placement.ts";
import { BLOCK_COLUMNS, type BlockRow, CALL_COLUMNS, type CallRow, EDGE_COLUMNS, type EdgeRow } from "./rows.ts";

/** What a function's counts need to know of the run that they are part of. */
export interface RunFacts {
  readonly unit: string;
  readonly total: number;
  readonly sampled: boolean;
  readonly sources: SourceTexts;
  countsOf(fn: BinaryFunction): Counts;
  /** The share of the weight of a function's records that fits its code. */
  fitOf(fn: BinaryFunction): number;
}

/** How far each doubt lowers the confidence. These rank the doubts; they are not probabilities. */
const TRUST = { fragments: 0.95, unresolvedJump: 0.8, unknownInstructions: 0.5, noEdges: 0.1 };
const NO_EDGES = "the profile has calls to it but no edges inside it, so its cost is understated";

/**
 * One function with its counts in one run. It displays as its graph, with the heat.
 *
 * @example
 * ```ts
 * import { loadRun } from "@hotlens/hotlens";
 *
 * const vm = (await loadRun("examples/demo/v1", "examples/demo/v1.fdata")).function("run_vm");
 * console.log(vm.cost, vm.blocks().top(3));
 * ```
 */
export class FunctionRun {
  /** Its code. */
  readonly function: BinaryFunction;
  /** Its own cost, without its callees', in the run's unit. */
  readonly cost: number;
  /** @internal */
  readonly run: RunFacts;
  /** How often it was called; `null` for plain samples. */
  readonly calls: number | null;
  /** How many plain samples fell in it; `null` for branch records. */
  readonly samples: number | null;
  #counts: Counts | undefined;
  #costs: readonly number[] | undefined;
  #doubts: [caveat: string, trust: number][] | undefined;

  /**
   * @internal Only the sums of `counts` are kept. The rest is counted again for the few functions that are looked into.
   */
  constructor(run: RunFacts, fn: BinaryFunction, counts: Counts) {
    const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
    this.function = fn;
    this.run = run;
    this.cost = sum(blockCosts(counts));
    this.calls = counts.samples ? null : counts.entered;
    this.samples = counts.samples ? sum(counts.blocks) : null;
  }

  /** The function's demangled name. */
  get name(): string {
    return this.function.name;
  }

  /** The function's name in the symbol table. */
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

  /** Every block, cold ones too. */
  blocks(): Table<BlockRow> {
    const { graph, counts, name, symbol, run: { unit, total } } = this;
    const rows = this.costs.map((cost, block) => ({
      name,
      symbol,
      block,
      address: this.blockAddress(block),
      instructions: graph.length(block),
      count: counts.blocks[block],
      cost,
      share: cost / total || 0,
    }));
    return new Table<BlockRow>(rows, { columns: BLOCK_COLUMNS, rank: "cost", unit });
  }

  /** Every edge between its blocks. There are none for plain samples. */
  edges(): Table<EdgeRow> {
    const { graph, counts, name, symbol } = this;
    const rows = (counts.samples ? [] : counts.edges).map((count, edge): EdgeRow => ({
      name,
      symbol,
      from: graph.sources[edge],
      to: graph.targets[edge],
      fromAddress: this.blockAddress(graph.sources[edge]),
      toAddress: this.blockAddress(graph.targets[edge]),
      kind: graph.kinds[edge],
      count,
      probability: this.probability(edge),
    }));
    return new Table(rows, edgeTableOptions(!counts.samples));
  }

  /** The calls and tail calls that it made, one row for each instruction and callee. */
  callSites(): Table<CallRow> {
    const { code, binary } = this.function;
    const rows = this.counts.calls.map(({ instruction, callee, count }) => ({
      name: callee?.name ?? "[outside]",
      symbol: callee?.symbol ?? null,
      address: binary.image.elf.formatAddress(code.address(instruction)),
      block: this.graph.blockOf(instruction),
      count,
    }));
    return new Table<CallRow>(rows, { columns: CALL_COLUMNS, rank: "count", unit: "calls" });
  }

  /** Its disassembly, with the cost of each instruction. */
  instructions(): Table<InstructionRow & { cost: number }> {
    const rows = Array.from({ length: this.graph.code.length }, (_, index) => ({
      ...this.function.instructionRow(index, this.graph),
      cost: this.instructionCost(index),
    }));
    return new Table(rows, { rank: "cost", unit: this.run.unit });
  }

  /** Its figures, for `JSON.stringify`. */
  toJSON(): { name: string; symbol: string; cost: number; calls: number | null; samples: number | null } {
    return { name: this.name, symbol: this.symbol, cost: this.cost, calls: this.calls, samples: this.samples };
  }

  /** @internal */
  get counts(): Counts {
    return this.#counts ??= this.run.countsOf(this.function);
  }

  /** @internal The cost of each block. */
  get costs(): readonly number[] {
    return this.#costs ??= blockCosts(this.counts);
  }

  /** @internal */
  get graph(): FlowGraph {
    return this.counts.graph;
  }

  /** @internal */
  blockAddress(block: number): string {
    return this.function.binary.image.elf.formatAddress(this.graph.address(block));
  }

  /** @internal The share of what left an edge's source that took this edge; `null` if nothing did. */
  probability(edge: number): number | null {
    const { edgeStarts, sources } = this.graph;
    const { edges } = this.counts;
    let sum = 0;
    for (let other = edgeStarts[sources[edge]]; other < edgeStarts[sources[edge] + 1]; other++) sum += edges[other];
    return sum > 0 ? edges[edge] / sum : null;
  }

  /** @internal */
  instructionCost(index: number): number {
    const { samples, blocks, graph } = this.counts;
    return samples ? samples.get(index)?.cost ?? 0 : blocks[graph.blockOf(index)];
  }

  /** @internal Visits each instruction that has cost, with its number of plain samples, or 0. */
  forEachExecuted(visit: (index: number, cost: number, samples: number) => void): void {
    const { samples, blocks, graph: { starts } } = this.counts;
    if (samples) return samples.forEach((sum, index) => visit(index, sum.cost, sum.samples));
    blocks.forEach((count, block) => {
      for (let index = starts[block]; count > 0 && index < starts[block + 1]; index++) visit(index, count, 0);
    });
  }

  /** @internal The same counts, with blocks that also start at these instructions. */
  splitAt(leaders: readonly number[]): FunctionRun {
    if (leaders.length === 0) return this;
    const counts = splitCounts(this.counts, leaders);
    const split = new FunctionRun(this.run, this.function, counts);
    split.#counts = counts;
    return split;
  }

  /** @internal Whether control vanishes at the first branch, as when the profiler skipped the function. */
  get lacksEdges(): boolean {
    const { graph, edges, blocks, calls, samples } = this.counts;
    if (samples || this.run.sampled || calls.length > 0) return false;
    const block = blocks.findLastIndex((count) => count > 0);
    return block >= 0 && graph.code.flow(graph.last(block)) === Flow.Branch &&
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

function blockCosts({ graph, blocks, samples }: Counts): number[] {
  const costs = blocks.map((count, block) => samples ? 0 : count * graph.length(block));
  samples?.forEach(({ cost }, instruction) => costs[graph.blockOf(instruction)] += cost);
  return costs;
}

export const NO_EDGES_NOTE = "Plain samples have no edges: those need branch records.";

export function edgeTableOptions(hasEdges: boolean): TableOptions<EdgeRow> {
  const note = hasEdges ? undefined : NO_EDGES_NOTE;
  return { columns: EDGE_COLUMNS, rank: "count", sums: ["count"], unit: "traversals", note };
}
