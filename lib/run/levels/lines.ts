import { hasCode, type ModuleFunction } from "../../module/module.ts";
import type { Column, Table } from "../../table/table.ts";
import type { Costs } from "../costs.ts";
import { inclusiveOf, rollup } from "../rollup.ts";
import { type CostRow, costTable, NAME_COLUMN } from "../rows.ts";
import { sourceCostsOf, sourceLevel, stackedSourceLevel } from "../source_costs.ts";
import { baseName } from "../source_map.ts";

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

export const LINE_COLUMNS: readonly Column[] = [{ key: "location" }, NAME_COLUMN, { key: "text", format: "text" }];
const NOWHERE = { file: null, line: null, location: null };

/** The fields that say where something is. A line of 0 is nowhere. */
export function placeOf(file: string, line: number): Pick<LineRow, "file" | "line" | "location"> {
  return file && line > 0 ? { file, line, location: `${baseName(file)}:${line}` } : NOWHERE;
}

/** The row for a function's code that has no line: it has no debug information, or the compiler made it up. */
export function noLineName(name: string, host: ModuleFunction): string {
  return hasCode(host) ? `${name} [no line]` : name;
}

/** Says which of the runs' programs have no debug information at all. */
export function noDebugInfoNote(...runs: Costs[]): string | undefined {
  const lacking = runs.map(({ program }) => program.module).filter(({ binary }) => binary && !binary.debugInfo.file);
  const files = [...new Set(lacking.map(({ path }) => path))];
  if (files.length === 0) return undefined;
  const subject = `${files.join(" and ")} ${files.length > 1 ? "have" : "has"}`;
  return `${subject} no debug information, so the rows are whole functions. Build with -g, or name the debug file.`;
}

/** With `functions`, only the cost in those. */
export function lineTable(costs: Costs, functions?: readonly ModuleFunction[]): Table<LineRow> {
  const source = sourceCostsOf(costs);
  const level = (functions ? sourceLevel : stackedSourceLevel)(
    source.map,
    ({ file, line, function: written }) => line ? `${line}:${file}` : written,
  );
  const rows = Array.from(rollup(costs, level, functions).values(), (sum): LineRow => {
    const { cost, samples, lead } = sum;
    const { file, line, function: written, host } = lead!;
    const { name } = source.describe(written);
    return {
      name: line ? name : noLineName(name, host),
      cost,
      share: cost / costs.total,
      ...!functions && inclusiveOf(costs, sum),
      samples: costs.isSamples ? samples : null,
      ...placeOf(file, line),
      text: line ? source.map.text(file, line) : null,
      module: costs.moduleOf(host).module.name,
    };
  });
  return costTable(costs, rows, LINE_COLUMNS, noDebugInfoNote(costs)).top(0);
}
