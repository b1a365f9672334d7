/** What the pages of a run and of a diff have in common. */
import type { FunctionDiff } from "../../api/function_diff.ts";
import type { FunctionRun } from "../../api/function_run.ts";
import type { Costs } from "../../run/costs.ts";
import { withoutNoLine } from "../../symbols/printed_name.ts";
import type { Table } from "../../table/table.ts";
import type { Part } from "../render/document.ts";
import { withTextFirst } from "./function_links.ts";
import type { LevelName } from "./levels.ts";

const LISTED_CALLERS = 15;
const LISTED_LINES = 200;
const LISTED_BLOCKS = 10;
/** A program built without -g may still have lines for its start-up code, so only this many functions are asked. */
const COSTLIEST = 20;

/** The tables that a page of these runs has something for. */
export function pageLevels(...runs: Costs[]): LevelName[] {
  return [
    "function",
    ...runs.some(({ hasSeveralModules }) => hasSeveralModules) ? ["module"] as const : [],
    ...hasLines(runs) ? ["line", "source-function"] as const : [],
    "block",
  ];
}

function hasLines(runs: readonly Costs[]): boolean {
  return runs.every(({ modules }) => modules.some(({ module, total }) => total > 0 && module.binary?.debugInfo.file));
}

/** Names the programs whose costliest code has no debug information. */
export function debugInfoParts(...runs: Costs[]): Part[] {
  const lacking = runs.filter(({ hot, program }) => {
    const costliest = hot.filter(({ run }) => run.module === program.module).slice(0, COSTLIEST);
    return costliest.length > 0 && !costliest.some(({ function: fn }) => fn.binary.debugInfo.covers(fn.start));
  });
  const files = [...new Set(lacking.map(({ program }) => program.module.name))];
  return files.length === 0 ? [] : [{ kind: "paragraph", text: noLinesText(files) }];
}

function noLinesText(files: readonly string[]): string {
  return `There are no source lines for ${files.join(" and ")}, for want of debug information. ` +
    "Build with -g, or name the debug file.";
}

/** All of a function's subpage that comes after its figures. `sides` are its functions in each run. */
export function functionDetails(
  fn: FunctionDiff | FunctionRun,
  sides: readonly FunctionRun[],
  runs: readonly Costs[],
  graphs: readonly Part[],
): Part[] {
  const withCode = sides.filter((own) => own.function);
  const lacking = withCode.filter(({ function: code }) => !code!.binary.debugInfo.covers(code!.start));
  const isDescribed = hasLines(runs) && lacking.length < withCode.length;
  const files = [...new Set((lacking.length > 0 ? lacking : withCode).map(({ module }) => module))];
  const callers = fn.callers();
  const callerParts: Part[] = [
    { kind: "heading", text: "Callers" },
    callers.length > 0 || callers.note
      ? { kind: "table", table: callers, limit: LISTED_CALLERS }
      : { kind: "paragraph", text: "The profile has no calls to it." },
  ];
  if (withCode.length === 0) return [...callerParts, ...graphs];
  const blocks: Table<unknown> = fn.blocks();
  return [
    ...callerParts,
    { kind: "heading", text: "Source lines" },
    isDescribed ? linesPart(fn) : { kind: "paragraph", text: noLinesText(files) },
    { kind: "heading", text: runs.length > 1 ? "Graphs" : "Graph" },
    ...graphs,
    { kind: "heading", text: "Blocks" },
    tablePart(blocks.top(0), LISTED_BLOCKS, sides.length > runs.length ? ["module"] : ["module", "name"]),
  ];
}

function linesPart(fn: FunctionDiff | FunctionRun): Part {
  const lines: Table<{ name: string }> = fn.lines();
  const hasInlined = lines.find(({ name }) => withoutNoLine(name) !== fn.name);
  return tablePart(lines, LISTED_LINES, hasInlined ? ["module"] : ["module", "name"]);
}

/** Without the columns that would say the same in every row. */
function tablePart(table: Table<unknown>, limit: number, without: readonly string[]): Part {
  const { length, unit, note } = table;
  const columns = withTextFirst(table.columns!).filter(({ key }) => !without.includes(key));
  return { kind: "table", table: { length, columns, unit, note, toArray: () => table.toArray() }, limit };
}
