import { comparisonOf, type Diff } from "../../api/diff.ts";
import { functionDiffOf } from "../../api/function_diff.ts";
import { blockDiffRows, blockDiffTable } from "../../diff/levels/blocks.ts";
import { isCode } from "../../match/run_matching.ts";
import { plural } from "../../table/numbers.ts";
import { flameParts } from "../flame/figure.ts";
import type { Document, Part } from "../render/document.ts";
import { PAGE_BLOCK_FUNCTIONS, PAGE_GRAPHS, PAGE_ROWS, type ViewOptions } from "../render/options.ts";
import { diffReport, rowParts } from "./diff_view.ts";
import { functionDiffDocument } from "./function_diff_view.ts";
import { pageLevels } from "./run_page.ts";

/** The report, then the graphs of the largest changes, then the tables of the other levels. */
export function diffPage(diff: Diff, options: ViewOptions): Document {
  const { by = "function", top = PAGE_ROWS } = options;
  const { before, after } = comparisonOf(diff);
  const levels = pageLevels(before, after);
  // These are made first, so that the report has the warnings that they cause.
  const details = [
    ...comparisonOf(diff).hasStacks ? flameParts(diff) : [],
    ...topGraphs(diff, options),
    ...levels.flatMap((level) =>
      level === by ? [] : level === "block" ? blockParts(diff, top) : rowParts(diff, level, top)
    ),
  ];
  return [...diffReport(diff, { by, top }), ...details];
}

function topGraphs(diff: Diff, options: ViewOptions): Part[] {
  const comparison = comparisonOf(diff);
  return comparison.largest(comparison.groups.filter(isCode), PAGE_GRAPHS).map((group) =>
    functionDiffOf(comparison, group)
  )
    .filter((fn) => (comparison.scale.normalize ? fn.toJSON().shareDelta : fn.delta) !== 0)
    .flatMap((fn) => functionDiffDocument(fn, options));
}

/** Pairing the blocks of every function of a large program takes seconds, for rows that the page has no room for. */
export function blockParts(diff: Diff, limit: number, functions: number = PAGE_BLOCK_FUNCTIONS): Part[] {
  const comparison = comparisonOf(diff);
  if (limit === 0 || comparison.groups.length <= functions) return rowParts(diff, "block", limit);
  const rows = comparison.largest(comparison.groups, functions).flatMap((group) => blockDiffRows(comparison, group));
  const note = `These are the blocks of the ${plural(functions, "function")} that changed most; ` +
    "--by block ranks those of all functions.";
  const table = blockDiffTable(comparison, rows, note);
  return [{ kind: "heading", text: "Blocks" }, { kind: "table", table, limit }];
}
