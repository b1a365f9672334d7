import type { Table } from "../../table/table.ts";
import type { Costs } from "../costs.ts";
import { inclusiveOf, rollup, stackedFunctions } from "../rollup.ts";
import { costTable, type ModuleRow } from "../rows.ts";

export function moduleTable(costs: Costs): Table<ModuleRow> {
  const sums = rollup(costs, stackedFunctions((fn) => costs.moduleOf(fn).module));
  const rows = Array.from(sums, ([{ name, path, buildId = null }, sum]): ModuleRow => (
    {
      name,
      cost: sum.cost,
      share: sum.cost / costs.total,
      ...inclusiveOf(costs, sum),
      samples: costs.isSamples ? sum.samples : null,
      module: name,
      path,
      buildId,
    }
  ));
  const samples = costs.isSamples ? [{ key: "samples", format: "count" } as const] : [];
  return costTable(costs, rows, [...samples, { key: "module" }]).top(0);
}
