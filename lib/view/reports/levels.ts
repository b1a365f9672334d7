/** The tables that a report may show. A new level is a line here. */
import { blockSurveyOf, comparisonOf, type Diff } from "../../api/diff.ts";
import type { Run } from "../../api/run.ts";
import { topBlocks } from "../../diff/levels/blocks.ts";
import { listedGroups, topFunctions } from "../../diff/levels/functions.ts";
import type { DiffRow } from "../../diff/rows.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import type { Table } from "../../table/table.ts";
import type { ViewOptions } from "../render/options.ts";

export type LevelName = NonNullable<ViewOptions["by"]>;

/** For each, its heading and the method of a run and of a diff that lists it. */
const LEVELS = {
  "module": { title: "Modules", method: "modules" },
  "function": { title: "Functions", method: "functions" },
  "source-function": { title: "Source functions", method: "sourceFunctions" },
  "line": { title: "Source lines", method: "lines" },
  "stack": { title: "Stacks", method: "stacks" },
  "block": { title: "Blocks", method: "blocks" },
  "edge": { title: "Edges", method: "edges" },
  "layout": { title: "Taken branches, calls and hot code", method: "layout" },
} as const satisfies Record<LevelName, { title: string; method: keyof Run & keyof Diff }>;

export const LEVEL_NAMES = Object.keys(LEVELS) as LevelName[];

/** The first rows of a table, and how many it has in all. */
export interface TopRows<Row> {
  title: string;
  shown: Table<Row>;
  length: number;
  /** Whether `length` is only the least that it may be. */
  mayBeLonger?: boolean;
}

/** The first `top` rows of a run at one level; all for 0. */
export function runRows(run: Run, by: LevelName, top: number): TopRows<unknown> {
  const { title, method } = levelNamed(by);
  const table: Table<unknown> = run[method]();
  return { title, shown: table.top(top), length: table.length };
}

/** The same for a diff. */
export function diffRows(diff: Diff, by: LevelName, top: number): TopRows<DiffRow> {
  const { title, method } = levelNamed(by);
  const comparison = comparisonOf(diff);
  if (by === "function") {
    return { title, shown: topFunctions(comparison, top), length: listedGroups(comparison).length };
  }
  if (by === "block" && top > 0) {
    const survey = blockSurveyOf(diff, top);
    // A function that was skipped has a row at least.
    const length = survey.sums.values().reduce((all, { count }) => all + count, survey.skipped.length);
    return { title, shown: topBlocks(comparison, survey, top), length, mayBeLonger: survey.skipped.length > 0 };
  }
  const table: Table<DiffRow> = diff[method]();
  return { title, shown: table.top(top), length: table.length };
}

function levelNamed(by: LevelName): typeof LEVELS[LevelName] {
  if (Object.hasOwn(LEVELS, by)) return LEVELS[by];
  throw new HotlensError(`by takes one of ${LEVEL_NAMES.join(", ")}, found ${quoted(String(by))}`);
}
