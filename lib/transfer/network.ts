import type { FlowGraph } from "../binary/flow_graph.ts";
import type { Counts } from "../run/counts.ts";

/**
 * A function's graph with one more node, `outside`, so that conserved flow is a circulation. Its arcs are the graph's
 * edges under their own numbers, then an exit from each block, then an entry to each.
 */
export interface FlowNetwork {
  readonly outside: number;
  readonly sources: readonly number[];
  readonly targets: readonly number[];
}

export function networkOf(graph: FlowGraph): FlowNetwork {
  const outside = graph.blockCount;
  const blocks = Array.from({ length: outside }, (_, block) => block);
  const outsides = blocks.map(() => outside);
  return { outside, sources: graph.sources.concat(blocks, outsides), targets: graph.targets.concat(outsides, blocks) };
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
export function blockFlow(graph: FlowGraph, flow: readonly number[], block: number): number {
  let sum = flow[exitArc(graph, block)];
  for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) sum += flow[edge];
  return sum;
}

export function zeros(length: number): number[] {
  return new Array(length).fill(0);
}

/** The sum over each node's outgoing arcs. */
export function outflows({ outside, sources }: FlowNetwork, amounts: readonly number[]): number[] {
  const sums = zeros(outside + 1);
  for (let arc = 0; arc < sources.length; arc++) sums[sources[arc]] += amounts[arc];
  return sums;
}

/** Each arc's share of what leaves its source. */
export function shares(network: FlowNetwork, amounts: readonly number[]): number[] {
  const sums = outflows(network, amounts);
  return amounts.map((amount, arc) => amount > 0 ? amount / sums[network.sources[arc]] : 0);
}

/** A block's edges but those to landing pads, which a BOLT profile has no records for. */
export function waysOut(graph: FlowGraph, block: number): number[] {
  const edges: number[] = [];
  for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) {
    if (graph.kinds[edge] !== "exception") edges.push(edge);
  }
  return edges;
}

/** What came into each block, and went out of it, along no edge. */
export function imbalances({ graph, blocks, edges }: Counts): { entries: number[]; exits: number[] } {
  const entries = [...blocks];
  const exits = [...blocks];
  edges.forEach((count, edge) => {
    if (graph.kinds[edge] !== "exception") {
      entries[graph.targets[edge]] -= count;
      exits[graph.sources[edge]] -= count;
    }
  });
  return { entries: entries.map((count) => Math.max(count, 0)), exits: exits.map((count) => Math.max(count, 0)) };
}
