import type { Column, Table } from "../../table/table.ts";
import type { Costs } from "../costs.ts";
import { inclusiveOf, rollup } from "../rollup.ts";
import { type CostRow, costTable, NAME_COLUMN } from "../rows.ts";
import { inlinedPart, sourceCostsOf, stackedSourceLevel } from "../source_costs.ts";
import { noDebugInfoNote, placeOf } from "./lines.ts";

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

export const SOURCE_FUNCTION_COLUMNS: readonly Column[] = [{ key: "location" }, NAME_COLUMN];

export function sourceFunctionTable(costs: Costs): Table<SourceFunctionRow> {
  const source = sourceCostsOf(costs);
  const level = stackedSourceLevel(source.map, (position) => position.function);
  const inlined = rollup(costs, inlinedPart(level));
  const rows = Array.from(rollup(costs, level), ([written, sum]): SourceFunctionRow => {
    const { cost, samples, host } = sum;
    const { name, symbol } = source.describe(written);
    return {
      name,
      cost,
      share: cost / costs.total,
      ...inclusiveOf(costs, sum),
      samples: costs.isSamples ? samples : null,
      symbol,
      ...placeOf(written.file, written.line),
      inlined: inlined.get(written)?.cost ?? 0,
      module: costs.moduleOf(host!).module.name,
    };
  });
  const columns: Column[] = [{ key: "inlined", format: "cost" }, ...SOURCE_FUNCTION_COLUMNS];
  return costTable(costs, rows, columns, noDebugInfoNote(costs)).top(0);
}
