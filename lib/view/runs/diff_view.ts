/** Every run of `hotlens diff` loads this file, so it imports nothing that only graphs or HTML need. */
import type { Diff } from "../../diff/diff.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { changeLine, type Document, type Part, type Rows, warningParts } from "../document.ts";
import { SUMMARY_ROWS, type ViewOptions } from "../options.ts";
import { describeProfiles } from "./describe_profiles.ts";

type Level = NonNullable<ViewOptions["by"]>;
type RankedRows = Rows & { top(count: number): Rows };

const LEVELS: Record<Level, { title: string; rows(diff: Diff): RankedRows }> = {
  "function": { title: "Functions", rows: (diff) => diff.functions() },
  "source-function": { title: "Source functions", rows: (diff) => diff.sourceFunctions() },
  "line": { title: "Source lines", rows: (diff) => diff.lines() },
  "block": { title: "Blocks", rows: (diff) => diff.blocks() },
  "edge": { title: "Edges", rows: (diff) => diff.edges() },
};

/** The rows of a diff at one level. */
export function diffRows(diff: Diff, by: Level): RankedRows {
  if (Object.hasOwn(LEVELS, by)) return LEVELS[by].rows(diff);
  throw new HotlensError(`by takes one of ${Object.keys(LEVELS).join(", ")}, found ${quoted(String(by))}`);
}

/** What `hotlens diff` prints, and what a diff displays as. */
export function diffReport(diff: Diff, { by = "function", top = SUMMARY_ROWS }: ViewOptions = {}): Document {
  const { before, after } = diff, rows = rowParts(diff, by, top);
  const sources = [...new Set([before, after].map(describeProfiles))].join(" against ");
  return [
    { kind: "heading", text: `${before.binary.file} → ${after.binary.file}` },
    { kind: "paragraph", text: [...changeLine(before.total, after.total, diff.unit), `, from ${sources}.`] },
    // Reading debug information for the rows may add warnings, so these are read last.
    ...warningParts(diff.warnings),
    ...rows,
  ];
}

/** The table of one level, under its heading. */
export function rowParts(diff: Diff, by: Level, limit: number): Part[] {
  const table = diffRows(diff, by);
  return [{ kind: "heading", text: LEVELS[by].title }, { kind: "table", table, limit }];
}
