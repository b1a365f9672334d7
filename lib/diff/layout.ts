/** The change in what the layout of the code cost. */
import { type LayoutFigures, layoutOf } from "../run/layout.ts";
import { NAME_COLUMN } from "../run/rows.ts";
import { bySide } from "../stats/sides.ts";
import type { Column, Table } from "../table/table.ts";
import type { Comparison } from "./comparison.ts";
import { groupDiffOf } from "./group_diff.ts";
import { type DiffRow, diffTable, figuresOf, type Scale } from "./rows.ts";

/** The layout of all code that ran, in both builds. */
export interface LayoutTotals {
  /** Of `takenBranches` and `calls`: `branches`, or a rate where they were sampled by time. */
  unit: string;
  /** In the old build. */
  before: LayoutFigures;
  /** In the new build. */
  after: LayoutFigures;
}

/** The layout of a function in both builds. `before`, `after` and `delta` are its taken branches. */
export interface LayoutDiffRow extends DiffRow {
  /** The calls that it made before. */
  beforeCallsMade: number;
  /** The calls that it made after. */
  afterCallsMade: number;
  /** The hot cache lines that it ran in before. */
  beforeCacheLines: number;
  /** The hot cache lines that it ran in after. */
  afterCacheLines: number;
  /** The hot pages that it ran in before. */
  beforePages: number;
  /** The hot pages that it ran in after. */
  afterPages: number;
}

const COLUMNS: readonly Column[] = [
  { key: "beforeCallsMade", label: "made calls", format: "count" },
  { key: "afterCallsMade", label: "makes", format: "count" },
  { key: "beforeCacheLines", label: "had lines", format: "count" },
  { key: "afterCacheLines", label: "has", format: "count" },
  { key: "beforePages", label: "had pages", format: "count" },
  { key: "afterPages", label: "has", format: "count" },
  NAME_COLUMN,
];

/** Nothing without branch records. */
export function layoutTotals({ hasEdges, before, after }: Comparison): LayoutTotals | undefined {
  return hasEdges
    ? { unit: layoutOf(after).unit, before: layoutOf(before).total, after: layoutOf(after).total }
    : undefined;
}

export function layoutScale(comparison: Comparison): Scale {
  const totals = bySide((side) => layoutOf(comparison[side]).total.takenBranches);
  return { ...comparison.scale, unit: layoutOf(comparison.after).unit, ...totals };
}

export function layoutDiffTable(comparison: Comparison): Table<LayoutDiffRow> {
  const layouts = bySide((side) => layoutOf(comparison[side]));
  const scale = layoutScale(comparison);
  const rows = (comparison.hasEdges ? comparison.groupsThatRan : []).map((group): LayoutDiffRow => {
    const { name, status } = groupDiffOf(comparison, group);
    const { before, after } = bySide((side) => layouts[side].of(group[side]));
    return {
      ...figuresOf(scale, name, status, before.takenBranches, after.takenBranches),
      beforeCallsMade: before.calls,
      afterCallsMade: after.calls,
      beforeCacheLines: before.cacheLines,
      afterCacheLines: after.cacheLines,
      beforePages: before.pages,
      afterPages: after.pages,
      module: comparison.matching.moduleOf(group).name,
    };
  });
  return diffTable(scale, rows, COLUMNS, layouts.after.note);
}
