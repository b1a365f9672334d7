import { Flow } from "../../arch/instructions.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import type { Counts } from "../../run/counts.ts";
import { floats, integers } from "./scratch.ts";

/**
 * A function's graph with one more node, `outside`, so that conserved flow is a circulation. Its arcs are the graph's
 * edges under their own numbers, then an exit from each block, then an entry to each.
 */
export interface FlowNetwork {
  readonly outside: number;
  readonly sources: Int32Array;
  readonly targets: Int32Array;
}

export function networkOf(graph: FlowGraph): FlowNetwork {
  const outside = graph.blockCount;
  const sources = integers(arcCount(graph));
  const targets = integers(sources.length);
  for (let edge = 0; edge < graph.edgeCount; edge++) {
    sources[edge] = graph.sources[edge];
    targets[edge] = graph.targets[edge];
  }
  for (let block = 0; block < outside; block++) {
    sources[exitArc(graph, block)] = targets[entryArc(graph, block)] = block;
    targets[exitArc(graph, block)] = sources[entryArc(graph, block)] = outside;
  }
  return { outside, sources, targets };
}

/** What comes into each node, less what leaves it. */
export function surpluses({ outside, sources, targets }: FlowNetwork, flow: Float64Array): Float64Array {
  const sums = floats(outside + 1);
  for (let arc = 0; arc < sources.length; arc++) {
    sums[targets[arc]] += flow[arc];
    sums[sources[arc]] -= flow[arc];
  }
  return sums;
}

export function arcCount(graph: FlowGraph): number {
  return graph.edgeCount + 2 * graph.blockCount;
}

export function exitArc(graph: FlowGraph, block: number): number {
  return graph.edgeCount + block;
}

export function entryArc(graph: FlowGraph, block: number): number {
  return graph.edgeCount + graph.blockCount + block;
}

/** How often a block runs, given the flow by arc. */
export function blockFlow(graph: FlowGraph, flow: Float64Array, block: number): number {
  let sum = flow[exitArc(graph, block)];
  for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) sum += flow[edge];
  return sum;
}

/** The sum over each node's outgoing arcs. */
export function outflows({ outside, sources }: FlowNetwork, amounts: Float64Array): Float64Array {
  const sums = floats(outside + 1);
  for (let arc = 0; arc < sources.length; arc++) sums[sources[arc]] += amounts[arc];
  return sums;
}

/** Each arc's share of what leaves its source. */
export function shares(network: FlowNetwork, amounts: Float64Array): Float64Array {
  const sums = outflows(network, amounts);
  const parts = floats(amounts.length);
  for (let arc = 0; arc < parts.length; arc++) {
    if (amounts[arc] > 0) parts[arc] = amounts[arc] / sums[network.sources[arc]];
  }
  return parts;
}

/** How many edges a block has but those to landing pads, which come last, and which a BOLT profile has no records for. */
export function countWaysOut({ edgeStarts, kinds }: FlowGraph, block: number): number {
  let end = edgeStarts[block + 1];
  while (end > edgeStarts[block] && kinds[end - 1] === "exception") end--;
  return end - edgeStarts[block];
}

/** Whether a block may leave the function: it ends in a return, a tail call or a dead end. */
export function hasExit(graph: FlowGraph, block: number): boolean {
  const ways = countWaysOut(graph, block);
  if (ways !== 1) return ways === 0;
  const last = graph.last(block);
  return graph.code.flow(last) === Flow.Branch && graph.code.jumpTarget(last) < 0;
}

/** A block's ways are its exit, if it has one, and then its edges. */
export function countWays(graph: FlowGraph, block: number): number {
  return countWaysOut(graph, block) + Number(hasExit(graph, block));
}

export function arcOf(graph: FlowGraph, block: number, way: number): number {
  const edge = way - Number(hasExit(graph, block));
  return edge < 0 ? exitArc(graph, block) : graph.edgeStarts[block] + edge;
}

/** What came into each block, and went out of it, along no edge. */
export function imbalances({ graph, blocks, edges }: Counts): { entries: Float64Array; exits: Float64Array } {
  const entries = floats(graph.blockCount);
  const exits = floats(graph.blockCount);
  for (let edge = 0; edge < graph.edgeCount; edge++) {
    if (graph.kinds[edge] === "exception") continue;
    entries[graph.targets[edge]] += edges[edge];
    exits[graph.sources[edge]] += edges[edge];
  }
  for (let block = 0; block < graph.blockCount; block++) {
    entries[block] = Math.max(blocks[block] - entries[block], 0);
    exits[block] = Math.max(blocks[block] - exits[block], 0);
  }
  return { entries, exits };
}
