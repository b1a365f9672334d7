/** The reasons why two runs' totals may not be those of the same work, measured alike. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { firstFew } from "../io/error.ts";
import { type CodeGroup, isCode } from "../match/run_matching.ts";
import type { Costs } from "../run/costs.ts";
import { formatCount, formatShare } from "../table/numbers.ts";
import { SIDES } from "../stats/sides.ts";
import type { Comparison } from "./comparison.ts";
import { fixedTimeDoubt } from "./fixed_time.ts";
import { coursesOf } from "./timing.ts";

/** Code that no longer runs is a sign of an aborted run from this share of the old total on. */
const NOTABLE_VANISHED = 0.2;
/** A function that was skipped matters if it has this share of the total where it was counted. */
const NOTABLE_UNCOUNTED = 0.01;
/** The instructions that one call into a library, such as `printf` or `memset`, may well take. */
const CALL_COST = 1000;
/** The instructions from one taken branch to the next in usual code. */
const BRANCH_COST = 10;

/** Each is a clause. `headroom` is the cost by which the total could still grow within the limit. */
export function doubtsOf(comparison: Comparison, headroom: number): string[] {
  return [
    ...cutShort(comparison),
    ...aborted(comparison),
    ...skippedFunctions(comparison),
    ...[fixedTimeDoubt(comparison) ?? []].flat(),
    ...uncountedLibraries(comparison, headroom),
  ];
}

export function cutShort(comparison: Comparison, sides = SIDES): string[] {
  const files = sides.flatMap((side) => comparison[side].placements).filter(({ course }) => course.isCutShort);
  if (files.length === 0) return [];
  return [`${firstFew(files.map(({ file }) => file))} ${files.length === 1 ? "is" : "are"} cut short`];
}

/** Much unchanged code never ran on one side, although that build still calls it, and its cost went nowhere else. */
function aborted(comparison: Comparison): string[] {
  const { before, after, matching } = comparison;
  if (coursesOf(after).every(({ hasSucceeded }) => hasSucceeded)) return [];
  const costOf = (groups: CodeGroup[]) => groups.reduce((sum, group) => sum + comparison.cost("before", group), 0);
  const isNotable = (groups: CodeGroup[]) =>
    costOf(groups) >= NOTABLE_VANISHED * before.total && before.total - after.total >= costOf(groups) / 2;
  const vanished = comparison.groups.filter(isCode).filter((group) =>
    comparison.cost("after", group) === 0 && group.before.length === 1 && group.after.length === 1 &&
    matching.isSameCode(group.before[0], group.after[0])
  );
  if (!isNotable(vanished)) return [];
  const dismissed = noLongerCalled(comparison);
  const missed = vanished.filter((group) => !dismissed.has(group.before[0]));
  if (!isNotable(missed)) return [];
  const share = formatShare(costOf(missed) / before.total, 0);
  const names = firstFew(missed.map((group) => group.after[0].name));
  return [
    `the new build may have stopped early: it still calls ${names}, ${share} of the old cost, but never got there`,
  ];
}

/** The functions of the old program that lost a caller in the new one, and all that they call. */
function noLongerCalled({ before, matching }: Comparison): Set<BinaryFunction> {
  const found = new Set<BinaryFunction>();
  for (const caller of before.program.module.binary?.all ?? []) {
    const kept = new Set(matching.groupOf("before", caller).after.flatMap((fn) => fn.callees()));
    for (const callee of caller.callees()) {
      if (!matching.groupOf("before", callee).after.some((fn) => kept.has(fn))) found.add(callee);
    }
  }
  for (const fn of found) for (const callee of fn.callees()) found.add(callee);
  return found;
}

/** BOLT does not instrument functions that it finds hard. One that is skipped alike on both sides hides no change. */
function skippedFunctions(comparison: Comparison): string[] {
  const { before, after, matching } = comparison;
  if (after.metric.sampled) return [];
  const skipped = comparison.groups.filter(isCode).filter((group) => {
    const [old, current] = SIDES.map((side) => comparison.runs(side, group));
    if (!current.some(({ lacksEdges }) => lacksEdges)) return false;
    if (old.length === 0) return true;
    if (!old.some(({ lacksEdges }) => lacksEdges)) return old[0].cost >= NOTABLE_UNCOUNTED * before.total;
    return current[0].calls! > old[0].calls! || !matching.isSameCode(old[0].function, current[0].function);
  });
  if (skipped.length === 0) return [];
  return [`the inside of ${firstFew(skipped.map((group) => group.after[0].name))} was not counted in the new build`];
}

/** Branch counts have no cost for code that they do not cover, but they show how often it was entered. */
function uncountedLibraries(comparison: Comparison, headroom: number): string[] {
  const { before, after, isSamples, scale } = comparison;
  if (isSamples || after.metric.hasExecutions) return [];
  if ((branchesOutside(after) - branchesOutside(before)) * BRANCH_COST > headroom) {
    return ["more branches were taken in code that is not at hand, whose instructions were not counted"];
  }
  if (scale.hasSeveralModules) return [];
  const old = callsOutside(before);
  const grown = Array.from(callsOutside(after), ([name, calls]) => ({ name, calls: calls - (old.get(name) ?? 0) }))
    .filter(({ calls }) => calls > 0).sort((a, b) => b.calls - a.calls);
  const calls = grown.reduce((sum, { calls }) => sum + calls, 0);
  if (calls * CALL_COST <= headroom) return [];
  const names = firstFew(grown.map(({ name }) => name));
  return [`there are ${formatCount(calls)} more calls into libraries (${names}), whose instructions were not counted`];
}

function branchesOutside({ placements }: Costs): number {
  const outside = placements.flatMap(({ shares }) => shares).filter(({ kind }) =>
    kind === "kernel" || kind === "other object"
  );
  return outside.reduce((sum, { count }) => sum + count, 0) / placements.length;
}

/** By the name of the callee. */
function callsOutside({ hot }: Costs): Map<string, number> {
  const calls = new Map<string, number>();
  for (const { function: fn, counts } of hot.filter((own) => !own.function.isPlt)) {
    for (const { instruction, callee, count } of counts.calls.filter(({ callee }) => !callee || callee.isPlt)) {
      const name = fn.importAt(instruction) ?? callee?.name ?? "through a pointer";
      calls.set(name, (calls.get(name) ?? 0) + count);
    }
  }
  return calls;
}
