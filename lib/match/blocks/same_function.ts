/** Blocks of two functions with equal hashes, which differ in nops at most. */
import { Flow, type Instructions } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import { alone, BlockPairs } from "./block_pairs.ts";

/** Whether two functions have equal hashes. Most that differ do so early, which is found without hashing either. */
export function haveSameCode(before: BinaryFunction, after: BinaryFunction): boolean {
  const own = before.code;
  const theirs = after.code;
  for (let i = 0, j = 0; i < own.length && j < theirs.length;) {
    if (own.flow(i) === Flow.Nop) i++;
    else if (theirs.flow(j) === Flow.Nop) j++;
    else if (own.hash(i++) !== theirs.hash(j++)) return false;
  }
  return before.codeHash === after.codeHash;
}

/** For each instruction of `from`, the same one of `to`; -1 for a nop that `to` lacks. */
export function counterparts(from: Instructions, to: Instructions): Int32Array {
  const map = new Int32Array(from.length).fill(-1);
  for (let i = 0, j = 0; i < from.length && j < to.length; i++) {
    const isNop = from.flow(i) === Flow.Nop;
    while (!isNop && j < to.length && to.flow(j) === Flow.Nop) j++;
    if (j < to.length && isNop === (to.flow(j) === Flow.Nop)) map[i] = j++;
  }
  return map;
}

/** Where `to` must be split to have every block of `from`. A profile may have revealed more in one than in the other. */
export function missingLeaders(from: FlowGraph, to: FlowGraph): number[] {
  const map = counterparts(from.code, to.code);
  return from.starts.slice(0, -1).filter((start) => from.code.flow(start) !== Flow.Nop).map((start) => map[start])
    .filter((start) =>
      start >= 0 && to.starts[to.blockOf(start)] !== start && firstReal(to, to.blockOf(start)) !== start
    );
}

function firstReal(graph: FlowGraph, block: number): number {
  let index = graph.starts[block];
  while (index < graph.last(block) && graph.code.flow(index) === Flow.Nop) index++;
  return graph.code.flow(index) === Flow.Nop ? graph.starts[block] : index;
}

export function pairSameFunction(before: FlowGraph, after: FlowGraph): BlockPairs {
  const pairs = new BlockPairs(before, after);
  const map = counterparts(before.code, after.code);
  for (let block = 0; block < before.blockCount; block++) {
    const twin = map[firstReal(before, block)];
    const partner = twin < 0 ? -1 : after.blockOf(twin);
    if (partner >= 0 && !pairs.ofAfter[partner] && before.isPadding(block) === after.isPadding(partner)) {
      pairs.add(alone(block), alone(partner), "same function");
    }
  }
  return pairs;
}
