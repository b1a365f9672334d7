/** Pairs the blocks of every function and keeps only sums: a large diff has more blocks than a report should hold. */
import { type ProgressOptions, withProgress } from "../io/progress.ts";
import { type FunctionGroup, isCode } from "../match/run_matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { Comparison } from "./comparison.ts";
import { groupDiffOf } from "./group_diff.ts";

/** Some rows of the table of blocks. */
export interface BlockSum {
  count: number;
  before: number;
  after: number;
}

export interface BlockSurvey {
  /** By the evidence that paired them; or `unpaired`; or `outside` for functions without code. */
  readonly sums: ReadonlyMap<string, BlockSum>;
  /** The groups, each with the size of its largest change and the cost of that row on both sides together. */
  readonly largest: readonly { group: FunctionGroup; size: number; cost: number }[];
}

const memos = new WeakMap<Comparison, BlockSurvey>();

export function surveyBlocks(comparison: Comparison, options?: ProgressOptions): BlockSurvey {
  return memos.getOrInsertComputed(comparison, () => {
    const sums = new Map<string, BlockSum>();
    const largest = Array.from(
      withProgress("Pairing blocks", comparison.groups, options),
      (group) => surveyGroup(comparison, group, sums),
    );
    return { sums, largest };
  });
}

function surveyGroup(comparison: Comparison, group: FunctionGroup, sums: Map<string, BlockSum>) {
  const { scale } = comparison;
  const largest = { group, size: 0, cost: 0 };
  const add = (matchedBy: string, before: number, after: number) => {
    if (before + after === 0) return;
    const sum = sums.get(matchedBy) ?? sums.getOrInsert(matchedBy, { count: 0, before: 0, after: 0 });
    sum.count++;
    sum.before += before;
    sum.after += after;
    const size = Math.abs(scale.normalize ? (after / scale.after || 0) - (before / scale.before || 0) : after - before);
    if ((size - largest.size || before + after - largest.cost) <= 0) return;
    largest.size = size;
    largest.cost = before + after;
  };
  if (!isCode(group)) add("outside", comparison.cost("before", group), comparison.cost("after", group));
  for (const { before, after, blocks } of groupDiffOf(comparison, group).passingMembers()) {
    for (const own of blocks) add(own.matchedBy ?? "unpaired", costOf(before, own.before), costOf(after, own.after));
  }
  return largest;
}

function costOf(fn: FunctionCosts | undefined, blocks: readonly number[]): number {
  let cost = 0;
  for (let n = 0; n < blocks.length; n++) cost += fn!.costs[blocks[n]];
  return cost;
}
