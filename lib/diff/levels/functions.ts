import { type FunctionGroup, isCode } from "../../match/run_matching.ts";
import type { ModuleFunction } from "../../module/module.ts";
import { stackedFunctions, wholeFunctions } from "../../run/rollup.ts";
import { NAME_COLUMN } from "../../run/rows.ts";
import { brokenNote, FEW_BROKEN } from "../../run/stacks.ts";
import { bySide } from "../../stats/sides.ts";
import type { Table } from "../../table/table.ts";
import type { Comparison } from "../comparison.ts";
import { groupDiffOf } from "../group_diff.ts";
import { Join } from "../join.ts";
import { diffTable, type FunctionDiffRow } from "../rows.ts";

export function functionDiffTable(comparison: Comparison, rows: FunctionDiffRow[]): Table<FunctionDiffRow> {
  return diffTable(
    comparison.scale,
    rows,
    [NAME_COLUMN],
    brokenNote([comparison.before, comparison.after], FEW_BROKEN),
  );
}

const stackedJoins = new WeakMap<Comparison, Join<FunctionGroup, ModuleFunction>>();

/** All functions with their inclusive costs; nothing unless both runs have stacks. */
export function stackedJoinOf(comparison: Comparison): Join<FunctionGroup, ModuleFunction> | undefined {
  if (!comparison.hasStacks) return undefined;
  return stackedJoins.getOrInsertComputed(
    comparison,
    () => new Join(comparison, (side) => stackedFunctions((fn) => comparison.matching.groupOf(side, fn))),
  );
}

/** The groups that are rows of the table of functions: those with cost, and those that are in a stack. */
export function listedGroups(comparison: Comparison): readonly FunctionGroup[] {
  return comparison.hasStacks ? [...stackedJoinOf(comparison)!.keys()] : comparison.groups;
}

/** `Comparison.largest` keeps its list in order as it goes, which pays only for a short one. */
const MAX_SELECTED = 1000;

/** The first `count` rows of the table of functions, or all for 0, without the cost of making the others. */
export function topFunctions(comparison: Comparison, count: number): Table<FunctionDiffRow> {
  const listed = listedGroups(comparison);
  const groups = count === 0 || count > MAX_SELECTED ? listed : comparison.largest(listed, count);
  return functionDiffTable(comparison, groups.map((group) => functionDiffRow(comparison, group))).top(count);
}

export function functionDiffRow(comparison: Comparison, group: FunctionGroup): FunctionDiffRow {
  const join = new Join(comparison, () => wholeFunctions(() => group), [group]);
  const fn = groupDiffOf(comparison, group);
  const runs = bySide((side) => isCode(group) ? comparison.runs(side, group) : []);
  const calls = bySide((side) =>
    !comparison.hasEdges || !isCode(group)
      ? null
      : group[side].reduce((sum, own) => sum + comparison[side].of(own).calls!, 0)
  );
  const isMatched = group.before.length > 0 && group.after.length > 0;
  const row: FunctionDiffRow = Object.assign(
    join.figures(group, fn.name, fn.status),
    stackedJoinOf(comparison)?.inclusive(group),
    {
      symbol: fn.head("after")?.symbol ?? null,
      beforeSymbol: fn.head("before")?.symbol ?? null,
      matchedBy: isMatched ? group.matchedBy ?? null : null,
      matchConfidence: isMatched ? group.confidence ?? null : null,
      confidence: [...runs.before, ...runs.after].reduce((least, { confidence }) => Math.min(least, confidence), 1),
      beforeCalls: calls.before,
      afterCalls: calls.after,
      ...join.samples(group),
      module: comparison.matching.moduleOf(group).name,
    },
  );
  if (group.before.length > 1 || group.after.length > 1) {
    row.members = bySide((side) => fn.functions(side).map(({ symbol }) => symbol!));
  }
  return Object.assign(row, join.uncertainty(group, comparison.groups.length));
}
