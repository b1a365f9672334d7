import { type Column, Table } from "../table/table.ts";
import type { Costs } from "./costs.ts";
import { COUNT_COLUMN, type CoverageRow } from "./rows.ts";

const COLUMNS: readonly Column[] = [
  { key: "kind" },
  { key: "records", format: "count" },
  COUNT_COLUMN,
  { key: "share", format: "share" },
  { key: "name", format: "name" },
];

export function coverageTable({ placements }: Costs): Table<CoverageRow> {
  const shares = new Table(placements.flatMap(({ shares }) => shares));
  const all = shares.sum("count");
  const rows = shares.groupBy(({ kind, name }) => `${kind}:${name}`).map(({ rows }): CoverageRow => {
    const { kind, name } = rows.at(0)!;
    const count = rows.sum("count");
    return { kind, name, records: rows.sum("records"), count, share: count / all };
  });
  return new Table(rows, { columns: COLUMNS, rank: "count" }).top(0);
}
