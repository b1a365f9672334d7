import { type FunctionRun, functionRunOf, subjectOf } from "../../api/function_run.ts";
import { costsOf, type Run } from "../../api/run.ts";
import { hasCode } from "../../module/module.ts";
import type { Costs } from "../../run/costs.ts";
import { formatAmount, formatShare, plural } from "../../table/numbers.ts";
import { flameParts } from "../flame/figure.ts";
import { figureOf } from "../graph/figure.ts";
import type { Document, Part } from "../render/document.ts";
import { PAGE_GRAPHS, PAGE_ROWS, type ViewOptions } from "../render/options.ts";
import { functionChart } from "./charts.ts";
import type { LevelName } from "./levels.ts";
import { runReport, runRowParts } from "./run_view.ts";

export const NO_CODE: Part = { kind: "paragraph", text: "Its code is not at hand, so it has no graph." };

/** The report, then the graphs of the costliest functions, then the tables of the other levels. */
export function runPage(run: Run, options: ViewOptions): Document {
  const { by = "function", top = PAGE_ROWS } = options;
  const costs = costsOf(run);
  // These are made first, so that the report has the warnings that they cause.
  const details = [
    ...costs.hasStacks ? flameParts(run) : [],
    ...costs.hot.slice(0, PAGE_GRAPHS).flatMap((own) =>
      functionRunDocument(functionRunOf(costs, own.function), options)
    ),
    ...pageLevels(costs).flatMap((level) => level === by || level === "block" ? [] : runRowParts(run, level, top)),
  ];
  return [...runReport(run, { by, top }), ...details];
}

/** The tables that a page of these runs has something for. */
export function pageLevels(...runs: Costs[]): LevelName[] {
  const hasLines = runs.every(({ modules }) =>
    modules.some(({ module, total }) => total > 0 && module.binary?.debugInfo.file)
  );
  return [
    "function",
    ...runs.some(({ hasSeveralModules }) => hasSeveralModules) ? ["module"] as const : [],
    ...hasLines ? ["line", "source-function"] as const : [],
    "block",
  ];
}

/** What makes the counts of these functions less certain, if anything does. */
export function caveatParts(functions: readonly FunctionRun[]): Part[] {
  const caveats = [...new Set(functions.flatMap((fn) => fn.caveats))];
  return caveats.length > 0
    ? [{ kind: "paragraph", text: [{ text: `Note: ${caveats.join("; ")}.`, style: "dim" }] }]
    : [];
}

export function functionRunDocument(run: FunctionRun, options: ViewOptions): Document {
  const { costs, fn } = subjectOf(run);
  const { unit, total } = costs;
  const counted = run.samples === null ? plural(run.calls ?? 0, "call") : plural(run.samples, "sample");
  const cost = { text: formatAmount(run.cost, unit), style: "bold" } as const;
  const share = `, ${formatShare(run.cost / total)} of the run${unit === "samples" ? "" : `, in ${counted}`}.`;
  return [
    { kind: "heading", text: run.name },
    { kind: "paragraph", text: [cost, share, costs.hasSeveralModules ? ` It is in ${run.module}.` : ""] },
    ...caveatParts([run]),
    hasCode(fn) ? figureOf(functionChart(fn, costs.of(fn), options), options) : NO_CODE,
  ];
}
