import { Flow } from "../arch/instructions.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { Loops } from "../binary/loops.ts";

/** Longer than any way that ends. */
const NO_WAY = 1e6;
/** What a call counts for, in instructions. */
const CALL_LENGTH = 20;
/** Each pass lets the lengths round one more level of loops. */
const PASSES = 3;

/**
 * For each block, the instructions on the shortest way from its start to the end of the work: a return, a tail call, or
 * the next dispatch through a table.
 */
export function wayLengths(graph: FlowGraph, { postorder: order, backEdges }: Loops): number[] {
  const { code, edgeStarts, targets, kinds } = graph;
  const lengths = new Array<number>(graph.blockCount).fill(NO_WAY);
  const own = order.map((block) => {
    let length = 0;
    for (let i = graph.starts[block]; i <= graph.last(block); i++) {
      length += code.isCall(i) ? CALL_LENGTH : Number(code.flow(i) !== Flow.Nop);
    }
    return length;
  });
  for (let pass = 0; pass < (backEdges.size > 0 ? PASSES : 1); pass++) {
    order.forEach((block, n) => {
      const last = graph.last(block);
      const flow = code.flow(last);
      const isTailCall = (flow === Flow.Jump || flow === Flow.Branch) && code.jumpTarget(last) < 0;
      let rest = flow === Flow.Return || flow === Flow.IndirectJump ? 0 : isTailCall ? CALL_LENGTH : NO_WAY;
      for (let edge = edgeStarts[block]; rest > 0 && edge < edgeStarts[block + 1]; edge++) {
        if (kinds[edge] !== "exception") rest = Math.min(rest, lengths[targets[edge]]);
      }
      lengths[block] = Math.min(own[n] + rest, NO_WAY);
    });
  }
  return lengths;
}
