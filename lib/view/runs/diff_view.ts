import { Diff } from "../../diff/diff.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { attachDisplay, type Medium } from "../display.ts";
import { changeLine, type Document, type Part, type Rows, warningParts } from "../document.ts";
import { PAGE_GRAPHS, PAGE_ROWS, SUMMARY_ROWS, type ViewOptions } from "../options.ts";
import { functionDiffDocument } from "./function_diff_view.ts";
import { describeProfiles } from "./run_view.ts";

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

/** What `hotlens diff` prints, and what a diff displays as. A page also has finer tables and the top graphs. */
export function diffReport(diff: Diff, options: ViewOptions = {}, medium: Medium = "display"): Document {
  const { before, after } = diff, isPage = medium === "page";
  const limit = options.top ?? (isPage ? PAGE_ROWS : SUMMARY_ROWS);
  const levels = new Set([options.by ?? "function", ...(isPage ? pageLevels(diff) : [])]);
  const [mainTable, ...finerTables] = [...levels].map((by): Part[] => {
    const table = diffRows(diff, by);
    return [{ kind: "heading", text: LEVELS[by].title }, { kind: "table", table, limit }];
  });
  const graphs = isPage ? topGraphs(diff, options) : [];
  const sources = [...new Set([before, after].map(describeProfiles))].join(" against ");
  return [
    { kind: "heading", text: `${before.binary.file} → ${after.binary.file}` },
    { kind: "paragraph", text: [...changeLine(before.total, after.total, diff.unit), `, from ${sources}.`] },
    // Reading debug information for the tables may add warnings, so these are read last.
    ...warningParts(diff.warnings),
    ...mainTable,
    ...graphs,
    ...finerTables.flat(),
  ];
}

function pageLevels({ before, after }: Diff): Level[] {
  const hasLines = before.binary.debugInfo.file && after.binary.debugInfo.file;
  return hasLines ? ["function", "line", "source-function", "block"] : ["function", "block"];
}

function topGraphs(diff: Diff, options: ViewOptions): Part[] {
  const { groups, scale } = diff.comparison;
  return groups.map((group) => diff.functionOf(group))
    .map((fn) => ({ fn, size: Math.abs(scale.normalize ? fn.toJSON().shareDelta : fn.delta) }))
    .filter(({ size }) => size > 0).sort((a, b) => b.size - a.size).slice(0, PAGE_GRAPHS)
    .flatMap(({ fn }) => functionDiffDocument(fn, options));
}

attachDisplay(Diff, diffReport);
