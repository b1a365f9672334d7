/** From a function's records to counts for its blocks and edges. */
import { Flow } from "../arch/instructions.ts";
import { FlowGraph } from "../binary/flow_graph.ts";
import type { CallSite, Tally } from "./tallies.ts";

/** The plain samples on one instruction. */
export interface InstructionSamples {
  samples: number;
  cost: number;
}

/** A function's counts, averaged over the repeats. */
export interface Counts {
  readonly graph: FlowGraph;
  /** Executions of each block or, without edges, the samples in it. */
  readonly blocks: readonly number[];
  /** Whether edges and calls were counted. */
  readonly hasEdges: boolean;
  readonly edges: readonly number[];
  /** Arrivals at the first instruction by a call or from another function. */
  readonly entered: number;
  readonly calls: readonly CallSite[];
  /** By instruction; only where samples make the cost. */
  readonly samples: ReadonlyMap<number, InstructionSamples> | undefined;
  /** By instruction; only where each one's cost was counted, so that it need not be its block's count. */
  readonly instructionCosts?: ReadonlyMap<number, number>;
  /** The count of jumps along no edge that the code allows. */
  readonly strays: number;
}

/** Copying these is several times as fast as `fill`. The first has made V8 store them as doubles, as counts need. */
const ZEROS = [0.5].fill(0);

function zeros(length: number): number[] {
  while (ZEROS.length < length) ZEROS.push(0);
  return ZEROS.slice(0, length);
}

export function samplesByInstruction(tallies: readonly Tally[], byPeriod: boolean): Map<number, InstructionSamples> {
  const samples = new Map<number, InstructionSamples>();
  for (const { samples: list } of tallies) {
    for (let i = 0; i < list.length; i += 3) {
      const sum = samples.getOrInsert(list[i], { samples: 0, cost: 0 });
      sum.samples += list[i + 1];
      sum.cost += list[byPeriod ? i + 2 : i + 1];
    }
  }
  for (const sum of samples.values()) {
    sum.samples /= tallies.length;
    sum.cost /= tallies.length;
  }
  return samples;
}

export function samplesOn(graph: FlowGraph, samples: ReadonlyMap<number, InstructionSamples>): Counts {
  const blocks = zeros(graph.blockCount);
  for (const [instruction, sum] of samples) blocks[graph.blockOf(instruction)] += sum.samples;
  return { graph, blocks, hasEdges: false, edges: zeros(graph.edgeCount), entered: 0, calls: [], samples, strays: 0 };
}

/**
 * A block ran as often as the most of what came in, what went out, and any call in it. Flow is not balanced beyond
 * that, since `longjmp`, exceptions and sampling all break it for real.
 */
export function countBranches(known: FlowGraph, tallies: readonly Tally[], repeats: number): Counts {
  const graph = revealedGraph(known, tallies);
  const { code, blockCount } = graph;
  const edges = zeros(graph.edgeCount);
  const inflow = zeros(blockCount);
  const outflow = zeros(blockCount);
  const called = zeros(blockCount);
  let entered = 0;
  let strays = 0;
  for (const { jumps, entries } of tallies) {
    for (let i = 0; i < jumps.length; i += 3) {
      const from = graph.blockOf(jumps[i]);
      const to = graph.blockOf(jumps[i + 1]);
      const edge = graph.edge(from, to);
      const count = jumps[i + 2];
      if (from === to && graph.starts[to] !== jumps[i + 1]) continue;
      if (edge >= 0) edges[edge] += count;
      else if (to !== from + 1) strays += count;
      outflow[from] += count;
      inflow[to] += count;
    }
    for (let i = 0; i < entries.length; i += 2) {
      inflow[graph.blockOf(entries[i])] += entries[i + 1];
      if (entries[i] === 0) entered += entries[i + 1];
    }
  }
  const calls = sumCalls(tallies);
  for (let i = 0, atSite = 0; i < calls.length; i++) {
    const { instruction, count } = calls[i];
    const block = graph.blockOf(instruction);
    atSite = i > 0 && calls[i - 1].instruction === instruction ? atSite + count : count;
    if (code.flow(instruction) >= Flow.Branch) outflow[block] += count;
    else called[block] = Math.max(called[block], atSite);
  }
  const blocks = zeros(blockCount);
  for (let block = 0; block < blockCount; block++) {
    blocks[block] = Math.max(inflow[block], outflow[block], called[block]);
    if (block + 1 === blockCount) break;
    const needed = Math.max(0, Math.max(outflow[block + 1], called[block + 1]) - inflow[block + 1]);
    const edge = blocks[block] > 0 || needed > 0 ? graph.fallthrough(block) : -1;
    if (edge < 0 || edges[edge] > 0) continue;
    const count = unrecordedFallthrough(graph, block, blocks[block] - outflow[block], needed);
    edges[edge] = count;
    inflow[block + 1] += count;
    blocks[block] = Math.max(blocks[block], outflow[block] + count);
  }
  const mean = (counts: number[]) => repeats === 1 ? counts : counts.map((count) => count / repeats);
  return {
    graph,
    blocks: mean(blocks),
    hasEdges: true,
    edges: mean(edges),
    entered: entered / repeats,
    calls: repeats === 1 ? calls : calls.map((call) => ({ ...call, count: call.count / repeats })),
    samples: undefined,
    strays: strays / repeats,
  };
}

/**
 * The count of a fall-through that has no record. BOLT writes none across a boundary that it does not have, and may
 * write none after a conditional tail call. `left` is what no record takes out of the block, and `needed` what no record
 * brings into the next.
 */
function unrecordedFallthrough(graph: FlowGraph, block: number, left: number, needed: number): number {
  if (graph.endsInConditionalTailCall(block)) return left;
  if (graph.code.flow(graph.last(block)) === Flow.Branch) {
    return needed > 0 && graph.isJoinedJump(block + 1) ? needed : 0;
  }
  return hasCall(graph, block) ? Math.min(needed, left) : left;
}

export function hasCall(graph: FlowGraph, block: number): boolean {
  for (let i = graph.starts[block]; i < graph.starts[block + 1]; i++) if (graph.code.isCall(i)) return true;
  return false;
}

/** One site for each instruction and target, in the order of the code. */
function sumCalls(tallies: readonly Tally[]): CallSite[] {
  const sums: CallSite[] = [];
  const calls = tallies.length === 1 ? tallies[0].calls : tallies.flatMap(({ calls }) => calls);
  let last: CallSite | undefined;
  for (const call of calls.length > 1 ? calls.toSorted(bySite) : calls) {
    if (!last || bySite(last, call) !== 0) sums.push(last = call);
    else sums[sums.length - 1] = last = { ...last, count: last.count + call.count };
  }
  return sums;
}

function bySite(a: CallSite, b: CallSite): number {
  return a.instruction - b.instruction || a.address - b.address;
}

/** The graph with the jump targets and entry points that only the profile shows. */
function revealedGraph(graph: FlowGraph, tallies: readonly Tally[]): FlowGraph {
  const { code } = graph;
  const jumps: [number, number][] = [];
  const leaders: number[] = [];
  const isLeader = (instruction: number) => graph.starts[graph.blockOf(instruction)] === instruction;
  for (const { jumps: list, entries } of tallies) {
    for (let i = 0; i < list.length; i += 3) {
      const from = list[i];
      const to = list[i + 1];
      const flow = code.flow(from);
      if (flow === Flow.IndirectJump) {
        if (!isLeader(to) || graph.edge(graph.blockOf(from), graph.blockOf(to)) < 0) jumps.push([from, to]);
      } else if (flow < Flow.Branch && to === from + 1 && !isLeader(to)) leaders.push(to);
    }
    for (let i = 0; i < entries.length; i += 2) if (entries[i] > 0 && !isLeader(entries[i])) leaders.push(entries[i]);
  }
  if (jumps.length + leaders.length === 0) return graph;
  const tables = new Map(graph.facts.tables);
  for (const [from, found] of Map.groupBy(jumps, ([from]) => from)) {
    tables.set(from, [...tables.get(from) ?? [], ...found.map(([, to]) => to).sort((a, b) => a - b)]);
  }
  return new FlowGraph(code, { ...graph.facts, tables, leaders: [...graph.facts.leaders, ...leaders] });
}

/** The same counts on a graph whose blocks also start at `leaders`. No cost changes. */
export function splitCounts(counts: Counts, leaders: readonly number[]): Counts {
  const old = counts.graph;
  const graph = new FlowGraph(old.code, { ...old.facts, leaders: [...old.facts.leaders, ...leaders] });
  if (!counts.hasEdges) return samplesOn(graph, counts.samples!);
  const origins = graph.starts.slice(0, -1).map((start) => old.blockOf(start));
  const edges = graph.targets.map((to, edge) => {
    const from = graph.sources[edge];
    const isNewBoundary = old.starts[origins[to]] !== graph.starts[to];
    if (isNewBoundary) return counts.blocks[origins[from]];
    return graph.kinds[edge] === "exception" ? 0 : counts.edges[old.edge(origins[from], origins[to])] ?? 0;
  });
  return { ...counts, graph, blocks: origins.map((origin) => counts.blocks[origin]), edges };
}
