/** llvm-boltdiff's rankings of blocks and edges. They go by executions, and cover only code that is the same. */
import { groupDiffOf } from "../../../diff/group_diff.ts";
import type { MemberDiff } from "../../../diff/member_diff.ts";
import { type CodeGroup, isCode } from "../../../match/run_matching.ts";
import type { FunctionCosts } from "../../../run/function_costs.ts";
import type { SideName } from "../../../stats/sides.ts";
import { difference, type FunctionScores, type Scores } from "./scores.ts";

/** A block or an edge, by its index in the new build's function. */
export interface ScoredPart extends Scores {
  readonly fn: FunctionCosts;
  readonly index: number;
}

/** How one kind of part is counted and paired. */
interface PartKind {
  counts(fn: FunctionCosts): readonly number[];
  pairs(member: MemberDiff): Record<SideName, number>[];
}

const BLOCKS: PartKind = {
  counts: (fn) => fn.counts.samples ? fn.costs : fn.counts.blocks,
  pairs: ({ blocks }) => blocks.map(({ before, after }) => ({ before: before[0] ?? -1, after: after[0] ?? -1 })),
};

const EDGES: PartKind = {
  counts: (fn) => fn.counts.edges,
  pairs: (member) => member.edges(),
};

export function largestBlockDifferences(scores: FunctionScores): ScoredPart[] {
  return largestDifferences(scores, BLOCKS);
}

export function largestEdgeDifferences(scores: FunctionScores): ScoredPart[] {
  return largestDifferences(scores, EDGES);
}

/** No part scores more than its function does, so the colder functions need never be paired. */
function largestDifferences(scores: FunctionScores, kind: PartKind): ScoredPart[] {
  const { count } = scores.options;
  const size = (part: Scores) => Math.abs(difference(part));
  const bound = ({ before, after }: Scores) => Math.max(before, after);
  const largest = (parts: ScoredPart[]) => parts.sort((a, b) => size(b) - size(a)).slice(0, count);
  let kept: ScoredPart[] = [];
  let threshold = count > 0 ? 0 : Infinity;
  for (const row of scores.rows.toSorted((a, b) => bound(b) - bound(a))) {
    if (bound(row) <= threshold) break;
    if (!isCode(row.group)) continue;
    for (const part of partsOf(scores, row.group, kind)) kept.push(part);
    // Sorting only when the list has doubled keeps a large count from taking quadratic time.
    if (kept.length < 2 * count) continue;
    kept = largest(kept);
    threshold = size(kept[count - 1]);
  }
  return largest(kept);
}

/** The paired parts that ran on either side, in those members of a group whose code is the same. */
function* partsOf(scores: FunctionScores, group: CodeGroup, kind: PartKind): Iterable<ScoredPart> {
  const { comparison } = scores;
  const hashes = new Set(group.before.map((fn) => fn.codeHash));
  // Pairing the blocks of changed code is the costly step, and none of them would be listed.
  if (!group.after.some((fn) => hashes.has(fn.codeHash))) return;
  for (const member of groupDiffOf(comparison, group).members) {
    const { before, after } = member;
    if (!before || !after || !comparison.matching.isSameCode(before.function, after.function)) continue;
    for (const pair of kind.pairs(member)) {
      if (pair.before < 0 || pair.after < 0) continue;
      const was = kind.counts(before)[pair.before];
      const is = kind.counts(after)[pair.after];
      if (was === 0 && is === 0) continue;
      yield { fn: after, index: pair.after, before: scores.score("before", was), after: scores.score("after", is) };
    }
  }
}
