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
  const sources = new Array<number>(arcCount(graph)).fill(outside);
  const targets = sources.slice();
  for (let edge = 0; edge < graph.edgeCount; edge++) {
    sources[edge] = graph.sources[edge];
    targets[edge] = graph.targets[edge];
  }
  for (let block = 0; block < outside; block++) {
    sources[exitArc(graph, block)] = targets[entryArc(graph, block)] = block;
  }
  return { outside, sources, targets };
}

/** The network of just some arcs, which are numbered anew. */
export function subnetwork({ outside, sources, targets }: FlowNetwork, arcs: readonly number[]): FlowNetwork {
  return { outside, sources: arcs.map((arc) => sources[arc]), targets: arcs.map((arc) => targets[arc]) };
}

/** What comes into each node, less what leaves it. */
export function surpluses({ outside, sources, targets }: FlowNetwork, flow: readonly number[]): number[] {
  const sums = zeros(outside + 1);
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
export function blockFlow(graph: FlowGraph, flow: readonly number[], block: number): number {
  let sum = flow[exitArc(graph, block)];
  for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) sum += flow[edge];
  return sum;
}

/** It has held a fraction, so V8 stores it and its copies as floating-point numbers and never has to convert them. */
const ZEROS = [0.5].fill(0);

export function zeros(length: number): number[] {
  while (ZEROS.length < length) ZEROS.push(0);
  return ZEROS.slice(0, length);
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
  const parts = zeros(amounts.length);
  for (let arc = 0; arc < parts.length; arc++) {
    if (amounts[arc] > 0) parts[arc] = amounts[arc] / sums[network.sources[arc]];
  }
  return parts;
}

/** A block's edges but those to landing pads, which a BOLT profile has no records for. */
export function waysOut(graph: FlowGraph, block: number): number[] {
  const edges: number[] = [];
  for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) {
    if (graph.kinds[edge] !== "exception") edges.push(edge);
  }
  return edges;
}

/** Edges to landing pads come last. */
export function hasWayOut(graph: FlowGraph, block: number): boolean {
  return graph.edgeStarts[block] < graph.edgeStarts[block + 1] && graph.kinds[graph.edgeStarts[block]] !== "exception";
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
