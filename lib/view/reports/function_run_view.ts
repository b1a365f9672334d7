import { type FunctionRun, subjectOf } from "../../api/function_run.ts";
import { hasCode } from "../../module/module.ts";
import { formatAmount, formatShare, plural } from "../../table/numbers.ts";
import { figureOf } from "../graph/figure.ts";
import { type Document, functionHeading, type Part } from "../render/document.ts";
import type { ViewOptions } from "../render/options.ts";
import { functionChart } from "./charts.ts";

export const NO_CODE: Part = { kind: "paragraph", text: "Its code is not at hand, so it has no graph." };

/** What makes the counts of these functions less certain, if anything does. */
export function caveatParts(functions: readonly FunctionRun[]): Part[] {
  const caveats = [...new Set(functions.flatMap((fn) => fn.caveats))];
  return caveats.length > 0
    ? [{ kind: "paragraph", text: [{ text: `Note: ${caveats.join("; ")}.`, style: "dim" }] }]
    : [];
}

export function functionRunDocument(run: FunctionRun, options: ViewOptions): Document {
  return [...functionRunSummary(run), functionRunGraph(run, options)];
}

export function functionRunGraph(run: FunctionRun, options: ViewOptions): Part {
  const { costs, fn } = subjectOf(run);
  return hasCode(fn) ? figureOf(functionChart(fn, costs.of(fn), options), options) : NO_CODE;
}

export function functionRunSummary(run: FunctionRun): Part[] {
  const { costs } = subjectOf(run);
  const { unit, total } = costs;
  const counted = run.samples === null ? plural(run.calls ?? 0, "call") : plural(run.samples, "sample");
  const cost = { text: formatAmount(run.cost, unit), style: "bold" } as const;
  const share = `, ${formatShare(run.cost / total)} of the run${unit === "samples" ? "" : `, in ${counted}`}.`;
  return [
    functionHeading(run),
    { kind: "paragraph", text: [cost, share, costs.hasSeveralModules ? ` It is in ${run.module}.` : ""] },
    ...caveatParts([run]),
  ];
}
