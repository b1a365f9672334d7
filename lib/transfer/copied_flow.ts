/** The flow of a new function where the old counts can stand as they are. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { FlowGraph } from "../binary/flow_graph.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import { counterparts } from "../match/blocks/same_function.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { OldVersion } from "./evidence.ts";
import { arcCount, countWaysOut, entryArc, exitArc, imbalances } from "./flow/network.ts";
import { floats } from "./flow/scratch.ts";

/** The graph of a function with the same code as `old`, with the jump targets and entry points that its run revealed. */
export function withRevealed(fn: BinaryFunction, old: FunctionCosts): FlowGraph {
  const graph = fn.passingGraph();
  const known = old.function.graph.facts;
  const seen = old.graph.facts;
  if (seen === known) return graph;
  const twins = counterparts(old.graph.code, graph.code);
  const tables = new Map(graph.facts.tables);
  const moved = (indexes: readonly number[]) => indexes.map((index) => twins[index]).filter((index) => index >= 0);
  for (const [jump, cases] of seen.tables) {
    const revealed = moved(cases.slice(known.tables.get(jump)?.length ?? 0));
    if (revealed.length > 0) tables.set(twins[jump], [...tables.get(twins[jump]) ?? [], ...revealed]);
  }
  const leaders = [...graph.facts.leaders, ...moved(seen.leaders.slice(known.leaders.length))];
  return new FlowGraph(graph.code, { ...graph.facts, tables, leaders });
}

/** The old counts by arc, if the two graphs have the same blocks and every edge that ran. */
export function copiedFlow(old: FunctionCosts, graph: FlowGraph): Float64Array | undefined {
  const { starts, sources, targets, kinds } = old.graph;
  const { edges } = old.counts;
  if (starts.length !== graph.starts.length || starts.some((start, i) => start !== graph.starts[i])) return undefined;
  const flow = floats(arcCount(graph));
  for (let edge = 0; edge < edges.length; edge++) {
    if (edges[edge] === 0 || kinds[edge] === "exception") continue;
    const twin = graph.edge(sources[edge], targets[edge]);
    if (twin < 0) return undefined;
    flow[twin] = edges[edge];
  }
  const { entries, exits } = imbalances(old.counts);
  flow.set(exits, exitArc(graph, 0));
  flow.set(entries, entryArc(graph, 0));
  return flow;
}

/**
 * The same for changed code in which all that ran has kept its shape: each such block has one partner, and leads to the
 * partners of the blocks that it led to.
 */
export function movedFlow(oldVersion: OldVersion, after: BlockFeatures): Float64Array | undefined {
  const { old: { costs: old, features: { blocks: before } }, pairs } = oldVersion;
  const { graph } = after;
  const { blocks, edges } = old.counts;
  const { entries, exits } = imbalances(old.counts);
  const partnerOf = (block: number) => {
    const pair = pairs.ofBefore[block];
    return pair && pair.before.length + pair.after.length === 2 ? pair.after[0] : -1;
  };
  if (partnerOf(0) !== 0) return undefined;
  const flow = floats(arcCount(graph));
  flow[entryArc(graph, 0)] = entries[0];
  for (let block = 0; block < old.graph.blockCount; block++) {
    if (blocks[block] === 0) continue;
    if (block > 0 && entries[block] > 0) return undefined;
    if (before.isGlue(block) && exits[block] === 0) continue;
    const partner = partnerOf(block);
    if (partner < 0 || (exits[block] > 0 && countWaysOut(graph, partner) > 0)) return undefined;
    flow[exitArc(graph, partner)] = exits[block];
    const first = old.graph.edgeStarts[block];
    const ways = countWaysOut(old.graph, block);
    // Searching the cases of a switch for each other would take the square of their number.
    if (ways > 2) return undefined;
    for (let edge = first; edge < first + ways; edge++) {
      if (edges[edge] === 0) continue;
      const goal = partnerOf(before.beyondGlue(old.graph.targets[edge]));
      if (goal < 0 || !send(flow, after, partner, goal, edges[edge])) return undefined;
    }
  }
  return flow;
}

/** Adds a count to the way from one block to another, through any glue. Gives whether there is such a way. */
function send(flow: Float64Array, side: BlockFeatures, source: number, goal: number, count: number): boolean {
  const { graph } = side;
  const { edgeStarts, targets } = graph;
  const end = edgeStarts[source] + countWaysOut(graph, source);
  let edge = edgeStarts[source];
  while (edge < end && side.beyondGlue(targets[edge]) !== goal) edge++;
  if (edge === end) return false;
  for (; targets[edge] !== goal; edge = edgeStarts[targets[edge]]) flow[edge] += count;
  flow[edge] += count;
  return true;
}
