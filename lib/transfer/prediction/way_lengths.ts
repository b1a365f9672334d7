import { Flow } from "../../arch/instructions.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import type { Loops } from "../../binary/loops.ts";
import { countWaysOut } from "../flow/network.ts";
import { integers } from "../flow/scratch.ts";

/** Longer than any way that ends. */
const NO_WAY = 1e6;
/** What a call counts for, in instructions. */
const CALL_LENGTH = 20;
/** Each pass lets the lengths round one more level of loops. */
const PASSES = 3;

/**
 * For each block, the instructions on the shortest way from its start to the end of the work: a return, a tail call, or
 * the next dispatch through a table. `calls` has the number in each block.
 */
export function wayLengths(graph: FlowGraph, { postorder, backEdges }: Loops, calls: Int32Array): Int32Array {
  const { code, starts, edgeStarts, targets } = graph;
  const own = integers(graph.blockCount);
  const lengths = integers(graph.blockCount).fill(NO_WAY);
  let hasChanged = true;
  for (let pass = 0; hasChanged && pass < (backEdges.size > 0 ? PASSES : 1); pass++) {
    hasChanged = false;
    for (let n = 0; n < postorder.length; n++) {
      const block = postorder[n];
      let shortest = lengths[block];
      if (pass === 0) {
        let end = starts[block + 1];
        while (end > starts[block] && code.flow(end - 1) === Flow.Nop) end--;
        own[block] = end - starts[block] + calls[block] * (CALL_LENGTH - 1);
        shortest = Math.min(own[block] + lengthAfter(graph, block), NO_WAY);
      }
      for (let edge = edgeStarts[block], end = edge + countWaysOut(graph, block); edge < end; edge++) {
        shortest = Math.min(shortest, own[block] + lengths[targets[edge]]);
      }
      hasChanged ||= shortest < lengths[block];
      lengths[block] = shortest;
    }
  }
  return lengths;
}

/** That of the rest of the work, if a block's last instruction ends it. */
function lengthAfter(graph: FlowGraph, block: number): number {
  const last = graph.last(block);
  const flow = graph.code.flow(last);
  if (flow === Flow.Return || flow === Flow.IndirectJump) return 0;
  return (flow === Flow.Jump || flow === Flow.Branch) && graph.code.jumpTarget(last) < 0 ? CALL_LENGTH : NO_WAY;
}
