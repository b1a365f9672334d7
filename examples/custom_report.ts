/** A report of your own, in Markdown: for each function that got costlier, is it called more, or is a call costlier? */
import { diff, type FunctionDiffRow, loadRun, toMarkdown } from "../mod.ts";

/** Growth below this share of the old total is not worth a reader's time. */
const LEAST_GROWTH = 0.01;

function perCall(cost: number, calls: number | null): number | null {
  return calls ? Math.round(cost / calls) : null;
}

function reportRow(row: FunctionDiffRow) {
  return {
    "function": row.name,
    "code": row.status,
    "growth": row.delta,
    "calls before": row.beforeCalls,
    "calls after": row.afterCalls,
    "per call before": perCall(row.before, row.beforeCalls),
    "per call after": perCall(row.after, row.afterCalls),
  };
}

const demo = (name: string) => new URL(`demo/${name}`, import.meta.url);
const before = await loadRun(demo("v1"), demo("v1.fdata"));
const after = await loadRun(demo("v2"), demo("v2.fdata"));
const change = diff(before, after);
const costlier = change.functions().filter((row) => row.delta > LEAST_GROWTH * before.total);

console.log(`## What got costlier, in ${change.unit}\n`);
console.log(toMarkdown(costlier.map(reportRow)));
for (const warning of change.warnings) console.error(`warning: ${warning}`);
