import type { Instructions } from "../../arch/instructions.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import { commonLines } from "../../io/text_diff.ts";
import { operation } from "../functions/tokens.ts";

/** Two instructions side by side; -1 on a side that lacks one. */
export type Aligned = [before: number, after: number];

type InstructionKey = (code: Instructions, index: number) => number;

const KEYS: readonly InstructionKey[] = [(code, index) => code.hash(index), operation];

export function instructionsOf(graph: FlowGraph, blocks: readonly number[]): number[] {
  const indexes: number[] = [];
  for (const block of blocks) for (let i = graph.starts[block]; i < graph.starts[block + 1]; i++) indexes.push(i);
  return indexes;
}

/**
 * Sets two lists of instructions side by side, keeping the order of both: first the equal ones, between those the ones
 * with the same operation, and the rest as they come.
 */
export function alignInstructions(
  old: Instructions,
  before: readonly number[],
  current: Instructions,
  after: readonly number[],
  [key, ...weakerKeys]: readonly InstructionKey[] = KEYS,
): Aligned[] {
  if (!key || before.length === 0 || after.length === 0 || before.length + after.length === 2) {
    return Array.from({ length: Math.max(before.length, after.length) }, (_, i) => [before[i] ?? -1, after[i] ?? -1]);
  }
  const partners = commonLines(before.map((i) => key(old, i)), after.map((j) => key(current, j)));
  const parts: Aligned[][] = [];
  for (let i = 0, from = 0, to = 0; i <= before.length; i++) {
    const j = partners[i] ?? after.length;
    if (j < 0) continue;
    parts.push(alignInstructions(old, before.slice(from, i), current, after.slice(to, j), weakerKeys));
    if (i < before.length) parts.push([[before[i], after[j]]]);
    from = i + 1;
    to = j + 1;
  }
  return parts.flat();
}
