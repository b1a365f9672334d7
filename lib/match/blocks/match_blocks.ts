import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import type { Matching } from "../matching.ts";
import { BlockPairs } from "./block_pairs.ts";
import { pairSameFunction } from "./same_function.ts";

/** A function with the graph that its run gave it. */
export interface Graphed {
  readonly function: BinaryFunction;
  readonly graph: FlowGraph;
}

export function matchBlocks(before: Graphed, after: Graphed, _matching: Matching): BlockPairs {
  if (before.function.codeHash === after.function.codeHash) return pairSameFunction(before.graph, after.graph);
  return new BlockPairs(before.graph, after.graph);
}
