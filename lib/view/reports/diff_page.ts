import { comparisonOf, type Diff } from "../../api/diff.ts";
import { functionDiffOf } from "../../api/function_diff.ts";
import { groupDiffOf } from "../../diff/group_diff.ts";
import { blockDiffRows, blockDiffTable } from "../../diff/levels/blocks.ts";
import { listedGroups } from "../../diff/levels/functions.ts";
import { groupWith, hostGroups, searchComparison } from "../../diff/lookup.ts";
import type { Finding } from "../../explain/findings.ts";
import type { FunctionGroup } from "../../match/run_matching.ts";
import { plural } from "../../table/numbers.ts";
import { flameParts } from "../flame/figure.ts";
import type { Document, Line, Part } from "../render/document.ts";
import { PAGE_BLOCK_FUNCTIONS, PAGE_ROWS, type ViewOptions } from "../render/options.ts";
import { diffReport, rowParts } from "./diff_view.ts";
import { functionDiffGraphs, functionDiffSummary } from "./function_diff_view.ts";
import { FunctionLinks } from "./function_links.ts";
import { debugInfoParts, functionDetails, pageLevels } from "./page_parts.ts";

/** The report, then the tables of the other levels, and behind each finding and row its function. */
export function diffPage(diff: Diff, options: ViewOptions): Document {
  const { by = "function", top = PAGE_ROWS } = options;
  const { before, after, hasStacks } = comparisonOf(diff);
  // These are made first, so that the report has the warnings that they cause.
  const details = [
    ...hasStacks ? flameParts(diff) : [],
    ...pageLevels(before, after).flatMap((level) =>
      level === by ? [] : level === "block" ? blockParts(diff, top) : rowParts(diff, level, top)
    ),
  ];
  const report = diffReport(diff, { by, top });
  const findingsOf = new Map<FunctionGroup, Part[]>();
  const links = linksOf(diff, findingsOf, { ...options, focus: undefined });
  // A function's subpage repeats its findings, and there they lead on to their culprits.
  const linkOf = (line: Line, finding: Finding) => {
    const culprit = finding.culprit?.line ? links.functionOf(finding.culprit) : undefined;
    const own = finding.kind === "group"
      ? groupWith(comparisonOf(diff), finding.evidence.functions![0])
      : links.functionOf(finding);
    const [first, next] = finding.kind === "edit" ? [culprit ?? own] : [own, culprit === own ? undefined : culprit];
    if (!first) return undefined;
    const address = links.addressOf(first);
    findingsOf.getOrInsert(first, []).push({ kind: "list", items: [line], links: [next && links.addressOf(next)] });
    return address;
  };
  const parts = report.flatMap((part): Part | Part[] => {
    if (part.kind === "heading" && part.text === "Findings") return [...debugInfoParts(before, after), part];
    if (part.kind !== "list" || !part.numbered) return part;
    return { ...part, links: part.items.map((line, i) => linkOf(line, diff.explain().at(i)!)) };
  });
  return links.linked([...parts, ...details]);
}

function linksOf(
  diff: Diff,
  findingsOf: ReadonlyMap<FunctionGroup, Part[]>,
  options: ViewOptions,
): FunctionLinks<FunctionGroup> {
  const comparison = comparisonOf(diff);
  return new FunctionLinks({
    functions: listedGroups(comparison),
    membersOf(group) {
      const own = groupDiffOf(comparison, group);
      return [own.head("after") ?? own.head("before")!, ...group.after, ...group.before];
    },
    moduleOf: (group) => comparison.matching.moduleOf(group).name,
    search: (row) => searchComparison(comparison, row),
    hostsOf: (row) => hostGroups(comparison, row),
    documentOf(group) {
      const fn = functionDiffOf(comparison, group);
      const sides = [...fn.runs.before, ...fn.runs.after];
      return [
        ...functionDiffSummary(fn),
        ...findingsOf.get(group) ?? [],
        ...functionDetails(fn, sides, [comparison.before, comparison.after], functionDiffGraphs(fn, options)),
      ];
    },
  });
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
