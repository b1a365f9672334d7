import { hasCode, type ModuleFunction } from "../../module/module.ts";
import type { Column, Table } from "../../table/table.ts";
import type { Costs } from "../costs.ts";
import { type Level, rollup } from "../rollup.ts";
import { type BlockRow, costTable, COUNT_COLUMN, NAME_COLUMN } from "../rows.ts";

const COLUMNS: readonly Column[] = [COUNT_COLUMN, { key: "block", format: "block" }, { key: "address" }, NAME_COLUMN];

/** The blocks that have cost, costliest first. */
export function blockTable(costs: Costs): Table<BlockRow> {
  const level: Level<BlockRow, BlockRow> = {
    sitesOf(fn) {
      const rows = blockRows(costs, fn);
      if (!hasCode(fn)) return rows[0];
      const { graph } = costs.of(fn);
      return (instruction) => rows[graph.blockOf(instruction)];
    },
    keyOf: (row) => row,
  };
  return costTable(costs, [...rollup(costs, level).keys()], COLUMNS).top(0);
}

/** Every block of one function, in order. */
export function functionBlockTable(costs: Costs, fn: ModuleFunction): Table<BlockRow> {
  return costTable(costs, blockRows(costs, fn), COLUMNS);
}

function blockRows(costs: Costs, fn: ModuleFunction): BlockRow[] {
  const { name, symbol } = fn;
  const module = costs.moduleOf(fn).module.name;
  const row = (block: number | null, address: string | null, instructions: number, count: number, cost: number) => (
    { name, symbol, block, address, instructions, count, cost, share: cost / costs.total || 0, module }
  );
  if (!hasCode(fn)) return [row(null, null, 0, costs.samples(fn), costs.cost(fn))];
  const own = costs.of(fn);
  return own.costs.map((cost, block) =>
    row(block, own.blockAddress(block), own.graph.length(block), own.counts.blocks[block], cost)
  );
}
