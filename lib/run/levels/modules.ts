import type { Table } from "../../table/table.ts";
import type { Costs } from "../costs.ts";
import { rollup, wholeFunctions } from "../rollup.ts";
import { costTable, type ModuleRow } from "../rows.ts";

export function moduleTable(costs: Costs): Table<ModuleRow> {
  const sums = rollup(costs, wholeFunctions((fn) => costs.moduleOf(fn).module));
  const rows = Array.from(sums, ([{ name, path, buildId = null }, { cost, samples }]): ModuleRow => (
    { name, cost, share: cost / costs.total, samples: costs.isSamples ? samples : null, module: name, path, buildId }
  ));
  const samples = costs.isSamples ? [{ key: "samples", format: "count" } as const] : [];
  return costTable(costs, rows, [...samples, { key: "module" }]).top(0);
}
