import { type Column, Table } from "../table/table.ts";
import type { Costs } from "./costs.ts";
import { COST_COLUMNS, type CostRow } from "./rows.ts";
import { PartSum, sourceCostsOf } from "./source_costs.ts";
import { baseName, type WrittenFunction } from "./source_map.ts";

/** A source line of a run, wherever its code was inlined. `name` is the function that the line is in. */
export interface LineRow extends CostRow {
  /** As the debug information names it; `null` for cost that has no line, as are the next three. */
  file: string | null;
  /** Counted from 1. */
  line: number | null;
  /** For display: `vm.cpp:28`. */
  location: string | null;
  /** Without its indentation; `null` also when the source was not found. */
  text: string | null;
  /** How many plain samples fell on it; `null` for branch records. */
  samples: number | null;
}

/** A function as it was written, with the cost of its own lines wherever they were inlined. */
export interface SourceFunctionRow extends CostRow {
  /** Its mangled name; `null` if the binary records none. */
  symbol: string | null;
  /** Where it is defined; `null` if that is unknown, as are the next two. */
  file: string | null;
  /** The line of its name. */
  line: number | null;
  /** For display: `vm.cpp:24`. */
  location: string | null;
  /** The part of `cost` that lies in other functions, into which it was inlined. */
  inlined: number;
  /** How many plain samples fell in it; `null` for branch records. */
  samples: number | null;
}

const NAME: Column = { key: "name", label: "function", format: "name" };
const LOCATION: Column = { key: "location" };
export const LINE_COLUMNS: readonly Column[] = [LOCATION, NAME, { key: "text", format: "text" }];
export const SOURCE_FUNCTION_COLUMNS: readonly Column[] = [LOCATION, NAME];
const NOWHERE = { file: null, line: null, location: null };

/** The fields that say where something is. A line of 0 is nowhere. */
export function placeOf(file: string, line: number): Pick<LineRow, "file" | "line" | "location"> {
  return file && line > 0 ? { file, line, location: `${baseName(file)}:${line}` } : NOWHERE;
}

/** The row for a function's code that has no line: it has no debug information, or the compiler made it up. */
export function noLineName(functionName: string): string {
  return `${functionName} [no line]`;
}

/** Says which of the runs' binaries have no debug information at all. */
export function noDebugInfoNote(...runs: Costs[]): string | undefined {
  const files = [...new Set(runs.filter(({ binary }) => !binary.debugInfo.file).map(({ binary }) => binary.file))];
  if (files.length === 0) return undefined;
  const subject = `${files.join(" and ")} ${files.length > 1 ? "have" : "has"}`;
  return `${subject} no debug information, so the rows are whole functions. Build with -g, or name the debug file.`;
}

export function lineTable(costs: Costs): Table<LineRow> {
  const source = sourceCostsOf(costs);
  const sums = new Map<string | WrittenFunction, Map<number, PartSum>>();
  for (const part of source.parts) {
    sums.getOrInsertComputed(part.line ? part.file : part.function, () => new Map())
      .getOrInsertComputed(part.line, () => new PartSum()).add(part);
  }
  const rows = [...sums.values()].flatMap((lines) => [...lines.values()]).map((sum): LineRow => {
    const { file, line, function: written } = sum.costliest!;
    const { name } = source.describe(written);
    const text = line ? source.map.texts.text(file, line)?.trim() ?? null : null;
    return { ...figures(costs, line ? name : noLineName(name), sum), ...placeOf(file, line), text };
  });
  for (const part of costs.unplaced) rows.push({ ...figures(costs, part.name, part), ...NOWHERE, text: null });
  return costTable(costs, rows, LINE_COLUMNS);
}

export function sourceFunctionTable(costs: Costs): Table<SourceFunctionRow> {
  const source = sourceCostsOf(costs);
  const sums = new Map<WrittenFunction, PartSum>();
  for (const part of source.parts) sums.getOrInsertComputed(part.function, () => new PartSum()).add(part);
  const rows = Array.from(sums, ([written, sum]): SourceFunctionRow => {
    const { name, symbol } = source.describe(written);
    return { ...figures(costs, name, sum), symbol, ...placeOf(written.file, written.line), inlined: sum.inlined };
  });
  for (const part of costs.unplaced) {
    rows.push({ ...figures(costs, part.name, part), symbol: null, ...NOWHERE, inlined: 0 });
  }
  return costTable(costs, rows, [{ key: "inlined", format: "count" }, ...SOURCE_FUNCTION_COLUMNS]);
}

function figures({ total, measure }: Costs, name: string, { cost, samples }: { cost: number; samples: number }) {
  return { name, cost, share: cost / total, samples: measure.mode === "samples" ? samples : null };
}

function costTable<Row extends CostRow>(costs: Costs, rows: Row[], columns: readonly Column[]): Table<Row> {
  rows.sort((a, b) => b.cost - a.cost);
  const note = noDebugInfoNote(costs);
  return new Table<Row>(rows, { columns: [...COST_COLUMNS, ...columns], rank: "cost", unit: costs.unit, note });
}
