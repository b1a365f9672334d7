import { FunctionRun } from "../../run/function_run.ts";
import { Run } from "../../run/run.ts";
import { formatCount, formatShare, plural } from "../../table/numbers.ts";
import { figureOf } from "../graph/figure.ts";
import type { Medium } from "../render/display.ts";
import { type Document, type Part, warningParts } from "../render/document.ts";
import { PAGE_GRAPHS, PAGE_ROWS, SUMMARY_ROWS, type ViewOptions } from "../render/options.ts";
import { functionChart } from "./charts.ts";
import { describeProfiles } from "./describe_profiles.ts";

/** What makes the counts of these functions less certain, if anything does. */
export function caveatParts(functions: readonly FunctionRun[]): Part[] {
  const caveats = [...new Set(functions.flatMap((fn) => fn.caveats))];
  return caveats.length > 0
    ? [{ kind: "paragraph", text: [{ text: `Note: ${caveats.join("; ")}.`, style: "dim" }] }]
    : [];
}

export function runDocument(run: Run, options: ViewOptions, medium: Medium): Document {
  const { hot } = run.costs;
  const limit = options.top ?? (medium === "page" ? PAGE_ROWS : SUMMARY_ROWS);
  const total = { text: `${formatCount(run.total)} ${run.unit}`, style: "bold" } as const;
  return [
    { kind: "heading", text: `Run of ${run.binary.file}` },
    { kind: "paragraph", text: [total, ` in ${plural(hot.length, "function")}, from ${describeProfiles(run)}.`] },
    ...warningParts(run.warnings),
    { kind: "table", table: run.functions(), limit },
    ...(medium === "page" ? hot.slice(0, PAGE_GRAPHS).flatMap((fn) => functionRunDocument(fn, options)) : []),
  ];
}

export function functionRunDocument(fn: FunctionRun, options: ViewOptions): Document {
  const { unit, total } = fn.run;
  const counted = fn.samples === null ? plural(fn.calls!, "call") : plural(fn.samples, "sample");
  const cost = { text: `${formatCount(fn.cost)} ${unit}`, style: "bold" } as const;
  const share = `, ${formatShare(fn.cost / total)} of the run${unit === "samples" ? "" : `, in ${counted}`}.`;
  return [
    { kind: "heading", text: fn.name },
    { kind: "paragraph", text: [cost, share] },
    ...caveatParts([fn]),
    figureOf(functionChart(fn.function, fn, options), options),
  ];
}
