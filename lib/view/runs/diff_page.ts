import { Diff } from "../../diff/diff.ts";
import { attachDisplay } from "../display.ts";
import type { Document, Part } from "../document.ts";
import { PAGE_GRAPHS, PAGE_ROWS, type ViewOptions } from "../options.ts";
import { diffReport, rowParts } from "./diff_view.ts";
import { functionDiffDocument } from "./function_diff_view.ts";

/** The report, then the graphs of the largest changes, then the tables of the other levels. */
function diffPage(diff: Diff, options: ViewOptions): Document {
  const { by = "function", top = PAGE_ROWS } = options;
  const hasLines = diff.before.binary.debugInfo.file && diff.after.binary.debugInfo.file;
  const levels = hasLines ? ["function", "line", "source-function", "block"] as const : ["function", "block"] as const;
  // These are made first, so that the report has the warnings that they cause.
  const details = [
    ...topGraphs(diff, options),
    ...levels.flatMap((level) => level === by ? [] : rowParts(diff, level, top)),
  ];
  return [...diffReport(diff, { by, top }), ...details];
}

function topGraphs(diff: Diff, options: ViewOptions): Part[] {
  const { groups, scale } = diff.comparison;
  return groups.map((group) => diff.functionOf(group))
    .map((fn) => ({ fn, size: Math.abs(scale.normalize ? fn.toJSON().shareDelta : fn.delta) }))
    .filter(({ size }) => size > 0).sort((a, b) => b.size - a.size).slice(0, PAGE_GRAPHS)
    .flatMap(({ fn }) => functionDiffDocument(fn, options));
}

attachDisplay(Diff, (diff, options, medium) => medium === "page" ? diffPage(diff, options) : diffReport(diff, options));
