/** Which blocks lead to which, along the edges that a profile has records for. */
import type { FlowGraph } from "../../binary/flow_graph.ts";
import { countWaysOut, exitArc, hasExit } from "./network.ts";
import { BlockSet } from "./scratch.ts";

/** Adds the ways from the entry to those of the blocks that the others do not connect to it. */
export function addWaysIn(graph: FlowGraph, blocks: BlockSet): void {
  const reached = new BlockSet(graph.blockCount);
  reached.add(0);
  addFollowing(graph, reached, blocks, true);
  if (reached.length === blocks.length) return;
  const stranded = blocks.without(reached);
  addPreceding(graph, stranded, reached, false);
  blocks.addAll(stranded);
}

/** Adds the ways out of the function from those of the blocks that the others give none. */
export function addWaysOut(graph: FlowGraph, blocks: BlockSet): void {
  const leaving = new BlockSet(graph.blockCount);
  for (let n = 0; n < blocks.length; n++) if (hasExit(graph, blocks.at(n))) leaving.add(blocks.at(n));
  addPreceding(graph, leaving, blocks, true);
  if (leaving.length === blocks.length) return;
  const trapped = blocks.without(leaving);
  addFollowing(graph, trapped, leaving, false);
  blocks.addAll(trapped);
}

/** Those of the blocks from which no way through the others leads to an exit that has a weight. */
export function blocksWithoutWayOut(graph: FlowGraph, blocks: BlockSet, weights: Float64Array): BlockSet {
  const leaving = new BlockSet(graph.blockCount);
  for (let n = 0; n < blocks.length; n++) if (weights[exitArc(graph, blocks.at(n))] > 0) leaving.add(blocks.at(n));
  addPreceding(graph, leaving, blocks, true);
  return blocks.without(leaving);
}

/** Adds all that the `found` blocks lead to, either within an `area` or outside it. */
function addFollowing(graph: FlowGraph, found: BlockSet, area: BlockSet, isWithin: boolean): void {
  for (let n = 0; n < found.length; n++) {
    const first = graph.edgeStarts[found.at(n)];
    for (let edge = first, end = first + countWaysOut(graph, found.at(n)); edge < end; edge++) {
      if (area.has(graph.targets[edge]) === isWithin) found.add(graph.targets[edge]);
    }
  }
}

/** The same for all that leads to them. */
function addPreceding(graph: FlowGraph, found: BlockSet, area: BlockSet, isWithin: boolean): void {
  const { starts, items } = graph.incomingEdges;
  for (let n = 0; n < found.length; n++) {
    for (let at = starts[found.at(n)], end = starts[found.at(n) + 1]; at < end; at++) {
      const source = graph.sources[items[at]];
      if (area.has(source) === isWithin && graph.kinds[items[at]] !== "exception") found.add(source);
    }
  }
}
