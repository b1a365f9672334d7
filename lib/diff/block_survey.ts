/** Pairs the blocks of many functions and keeps only sums: a large diff has more blocks than a report should hold. */
import { type ProgressOptions, ProgressTask } from "../io/progress.ts";
import { type FunctionGroup, isCode } from "../match/run_matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { Comparison } from "./comparison.ts";
import { groupDiffOf } from "./group_diff.ts";
import type { Scale } from "./rows.ts";

/** Some rows of the table of blocks. */
export interface BlockSum {
  count: number;
  before: number;
  after: number;
}

/** A group's largest change of a block: its size, and the cost of that row on both sides together. */
interface LargestChange {
  size: number;
  cost: number;
}

export interface BlockSurvey {
  /** By the evidence that paired them; or `unpaired`; or `outside` for functions without code. */
  readonly sums: ReadonlyMap<string, BlockSum>;
  /** Of each group that was looked at. */
  readonly largest: ReadonlyMap<FunctionGroup, LargestChange>;
  /** The groups that cost too little to hold any of the rows that were asked for. */
  readonly skipped: readonly FunctionGroup[];
}

/** So many functions take a fraction of a second, and are all that most programs have. */
const ALWAYS_SURVEYED = 1000;

const memos = new WeakMap<Comparison, Map<number, BlockSurvey>>();

/** Looks at every function that may hold one of the first `top` rows of the table of blocks, or at all for 0. */
export function surveyBlocks(comparison: Comparison, top: number, options?: ProgressOptions): BlockSurvey {
  return memos.getOrInsertComputed(comparison, () => new Map()).getOrInsertComputed(top, () => {
    const sums = new Map<string, BlockSum>();
    const largest = new Map<FunctionGroup, LargestChange>();
    const ranked = comparison.groups.map((group) => ({ group, bound: boundOf(comparison, group) }))
      .sort((a, b) => b.bound - a.bound);
    using progress = new ProgressTask("Pairing blocks", ranked.length, options);
    let done = 0;
    // The size that a row must have to be among the first. It is found anew whenever the work has doubled.
    let least = 0;
    for (let nextLook = ALWAYS_SURVEYED; done < ranked.length; done++) {
      progress.update(done);
      if (top > 0 && done === nextLook) {
        least = Float64Array.from(largest.values(), ({ size }) => size).sort().at(-top) ?? 0;
        nextLook *= 2;
      }
      const { group, bound } = ranked[done];
      if (bound < least) break;
      largest.set(group, surveyGroup(comparison, group, sums));
    }
    return { sums, largest, skipped: ranked.slice(done).map(({ group }) => group) };
  });
}

/** No block changes by more than all of its function's cost on one side. */
function boundOf(comparison: Comparison, group: FunctionGroup): number {
  if (!isCode(group)) return Infinity;
  const { scale } = comparison;
  return Math.max(
    sizeOfChange(scale, comparison.cost("before", group), 0),
    sizeOfChange(scale, 0, comparison.cost("after", group)),
  );
}

function sizeOfChange(scale: Scale, before: number, after: number): number {
  return Math.abs(scale.normalize ? (after / scale.after || 0) - (before / scale.before || 0) : after - before);
}

function surveyGroup(comparison: Comparison, group: FunctionGroup, sums: Map<string, BlockSum>): LargestChange {
  const largest = { size: 0, cost: 0 };
  const add = (matchedBy: string, before: number, after: number) => {
    if (before + after === 0) return;
    const sum = sums.get(matchedBy) ?? sums.getOrInsert(matchedBy, { count: 0, before: 0, after: 0 });
    sum.count++;
    sum.before += before;
    sum.after += after;
    const size = sizeOfChange(comparison.scale, before, after);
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
