import { functionRunOf } from "../../api/function_run.ts";
import { costsOf, type Run } from "../../api/run.ts";
import type { ModuleFunction } from "../../module/module.ts";
import { hostFunctions, searchCosts } from "../../run/lookup.ts";
import { flameParts } from "../flame/figure.ts";
import type { Document } from "../render/document.ts";
import { PAGE_ROWS, type ViewOptions } from "../render/options.ts";
import { FunctionLinks } from "./function_links.ts";
import { functionRunGraph, functionRunSummary } from "./function_run_view.ts";
import { debugInfoParts, functionDetails, pageLevels } from "./page_parts.ts";
import { runReport, runRowParts } from "./run_view.ts";

/** The report, then the tables of the other levels, and behind each row its function. */
export function runPage(run: Run, options: ViewOptions): Document {
  const { by = "function", top = PAGE_ROWS } = options;
  const costs = costsOf(run);
  // These are made first, so that the report has the warnings that they cause.
  const details = [
    ...costs.hasStacks ? flameParts(run) : [],
    ...pageLevels(costs).flatMap((level) => level === by || level === "block" ? [] : runRowParts(run, level, top)),
  ];
  const links = new FunctionLinks<ModuleFunction>({
    functions: costs.functions,
    membersOf: (fn) => [fn],
    moduleOf: (fn) => costs.moduleOf(fn).module.name,
    search: (row) => searchCosts(costs, row),
    hostsOf: (row) => hostFunctions(costs, row),
    documentOf(fn) {
      const own = functionRunOf(costs, fn);
      const graph = functionRunGraph(own, { ...options, focus: undefined });
      return [...functionRunSummary(own), ...functionDetails(own, [own], [costs], [graph])];
    },
  });
  return links.linked([...runReport(run, { by, top }).toSpliced(2, 0, ...debugInfoParts(costs)), ...details]);
}
