/** Which way the conditional jumps of an old function went. */
import { Flow } from "../../arch/instructions.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import type { Counts } from "../../run/counts.ts";

/** The edge that a block's conditional jump takes, which is followed by the fall-through; -1 if it has not both. */
export function takenEdge(graph: FlowGraph, block: number): number {
  const edge = graph.edgeStarts[block];
  const isBranch = edge + 1 < graph.edgeStarts[block + 1] && graph.kinds[edge + 1] === "fallthrough" &&
    graph.code.flow(graph.last(block)) === Flow.Branch;
  return isBranch ? edge : -1;
}

/** How often a block's conditional jump was taken, also where it is a tail call. */
export function takenCount(counts: Counts, block: number): number {
  const edge = takenEdge(counts.graph, block);
  return edge >= 0 ? counts.edges[edge] : Math.max(0, counts.blocks[block] - passedCount(counts, block));
}

/** How often it was not. */
export function passedCount({ graph, edges }: Counts, block: number): number {
  const edge = graph.fallthrough(block);
  return edge >= 0 ? edges[edge] : 0;
}

/** The `takenEdge` of each block that has one and went either way. */
export function executedBranches({ graph, blocks, edges }: Counts): number[] {
  const branches: number[] = [];
  for (let block = 0; block < graph.blockCount; block++) {
    const edge = blocks[block] > 0 ? takenEdge(graph, block) : -1;
    if (edge >= 0 && edges[edge] + edges[edge + 1] > 0) branches.push(edge);
  }
  return branches;
}
