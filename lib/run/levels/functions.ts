import { hasCode } from "../../module/module.ts";
import type { Table } from "../../table/table.ts";
import type { Costs } from "../costs.ts";
import { inclusiveOf, rollup, stackedFunctions } from "../rollup.ts";
import { costTable, type FunctionRow, NAME_COLUMN } from "../rows.ts";
import { brokenNote, FEW_BROKEN } from "../stacks.ts";

export function functionTable(costs: Costs): Table<FunctionRow> {
  const rows = Array.from(rollup(costs, stackedFunctions((fn) => fn)), ([fn, sum]): FunctionRow => ({
    name: fn.name,
    cost: sum.cost,
    share: sum.cost / costs.total,
    ...inclusiveOf(costs, sum),
    symbol: fn.symbol,
    address: fn.address,
    calls: hasCode(fn) && !costs.isSamples ? costs.of(fn).calls : null,
    samples: costs.isSamples ? sum.samples : null,
    confidence: hasCode(fn) && sum.cost !== 0 ? costs.of(fn).confidence : 1,
    module: costs.moduleOf(fn).module.name,
  }));
  return costTable(
    costs,
    rows,
    [{ key: costs.isSamples ? "samples" : "calls", format: "count" }, NAME_COLUMN],
    brokenNote([costs], FEW_BROKEN),
  ).top(0);
}
