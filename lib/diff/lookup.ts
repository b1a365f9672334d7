/** Finds functions in both runs of a comparison. */
import type { FunctionQuery } from "../binary/find_function.ts";
import type { FunctionGroup } from "../match/run_matching.ts";
import { isAddress, isSourceLine, searchRun, searchSource, withFiguresOf } from "../run/lookup.ts";
import { bySide, SIDES } from "../stats/sides.ts";
import type { Comparison } from "./comparison.ts";
import { groupDiffOf } from "./group_diff.ts";

/** The groups that a query may mean. Source that has no function of its own means the one where it changed most. */
export function searchComparison(
  comparison: Comparison,
  query: FunctionQuery,
  module?: string,
): readonly FunctionGroup[] {
  const { matching } = comparison;
  const holder = () =>
    hostGroups(comparison, query).filter((group) => !module || matching.moduleOf(group).name === module).slice(0, 1);
  const ofLine = isSourceLine(query) ? holder() : [];
  if (ofLine.length > 0) return ofLine;
  const [current, old] = SIDES.toReversed().map((side) =>
    searchRun(comparison[side], query, module).map((fn) => matching.groupOf(side, fn))
  );
  if (current.length > 0 && isAddress(query)) return [...new Set(current)];
  const figuresOf = (group: FunctionGroup) => bySide((side) => comparison.cost(side, group));
  const all = [...new Set([...current, ...old])];
  const exact = withFiguresOf(query, all, figuresOf);
  if (exact !== all) return exact;
  if (current.length > 0 && typeof query === "object") return [...new Set(current)];
  return all.length > 0 ? all : holder();
}

/** The groups that hold a line or a source function, by how much its cost changed in each. */
export function hostGroups(comparison: Comparison, query: FunctionQuery): FunctionGroup[] {
  const costs = new Map<FunctionGroup, { before: number; after: number }>();
  for (const side of SIDES) {
    for (const [host, cost] of searchSource(comparison[side], query, side)) {
      costs.getOrInsert(comparison.matching.groupOf(side, host), { before: 0, after: 0 })[side] += cost;
    }
  }
  return [...costs]
    .sort(([, a], [, b]) => Math.abs(b.after - b.before) - Math.abs(a.after - a.before) || b.after - a.after)
    .map(([group]) => group);
}

/** The group with this name and these costs. */
export function groupWith(
  comparison: Comparison,
  figures: { name: string; before: number; after: number },
): FunctionGroup | undefined {
  return comparison.groups.find((group) =>
    SIDES.every((side) => comparison.cost(side, group) === figures[side]) &&
    groupDiffOf(comparison, group).name === figures.name
  );
}
