import { hasCode } from "../../module/module.ts";
import type { Table } from "../../table/table.ts";
import type { Costs } from "../costs.ts";
import { rollup, wholeFunctions } from "../rollup.ts";
import { costTable, type FunctionRow, NAME_COLUMN } from "../rows.ts";

export function functionTable(costs: Costs): Table<FunctionRow> {
  const rows = Array.from(rollup(costs, wholeFunctions((fn) => fn)), ([fn, { cost, samples }]): FunctionRow => ({
    name: fn.name,
    cost,
    share: cost / costs.total,
    symbol: fn.symbol,
    address: fn.address,
    calls: hasCode(fn) ? costs.of(fn).calls : null,
    samples: costs.isSamples ? samples : null,
    confidence: hasCode(fn) ? costs.of(fn).confidence : 1,
    module: costs.moduleOf(fn).module.name,
  }));
  return costTable(costs, rows, [{ key: costs.isSamples ? "samples" : "calls", format: "count" }, NAME_COLUMN]).top(0);
}
