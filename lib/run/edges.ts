/** The tables that count traversals, and so are no level of a run's cost. */
import { type Column, Table } from "../table/table.ts";
import type { Costs } from "./costs.ts";
import type { FunctionCosts } from "./function_costs.ts";
import { type CallRow, COUNT_COLUMN, type EdgeRow, NAME_COLUMN, withModuleColumn } from "./rows.ts";

export const NO_EDGES_NOTE = "Plain samples have no edges: those need branch records.";

const EDGE_COLUMNS: readonly Column[] = [
  COUNT_COLUMN,
  { key: "probability", format: "share" },
  { key: "from", format: "block" },
  { key: "to", format: "block" },
  { key: "kind" },
  NAME_COLUMN,
];
const CALL_COLUMNS: readonly Column[] = [COUNT_COLUMN, { key: "address" }, { key: "block", format: "block" }, {
  ...NAME_COLUMN,
  label: "callee",
}];

/** Every edge of these functions, in order. */
export function edgeTable(
  costs: Costs,
  functions: readonly FunctionCosts[],
  keep: (row: EdgeRow) => boolean = () => true,
): Table<EdgeRow> {
  const rows = !costs.hasEdges ? [] : functions.flatMap((fn) => edgeRows(fn).filter(keep));
  const columns = withModuleColumn(EDGE_COLUMNS, costs.hasSeveralModules);
  const note = costs.hasEdges ? undefined : NO_EDGES_NOTE;
  return new Table(rows, { columns, rank: "count", sums: ["count"], unit: "traversals", note });
}

function edgeRows(fn: FunctionCosts): EdgeRow[] {
  const { graph, counts, name, symbol } = fn;
  return counts.edges.map((count, edge) => ({
    name,
    symbol,
    from: graph.sources[edge],
    to: graph.targets[edge],
    fromAddress: fn.blockAddress(graph.sources[edge]),
    toAddress: fn.blockAddress(graph.targets[edge]),
    kind: graph.kinds[edge],
    count,
    probability: fn.probability(edge),
    module: fn.run.module.name,
  }));
}

export function callTable(functions: readonly FunctionCosts[]): Table<CallRow> {
  const rows = functions.flatMap(({ function: { code, binary }, counts, graph }) =>
    counts.calls.map(({ instruction, callee, count }) => ({
      name: callee?.name ?? "[outside]",
      symbol: callee?.symbol ?? null,
      address: binary.image.elf.formatAddress(code.address(instruction)),
      block: graph.blockOf(instruction),
      count,
    }))
  );
  return new Table<CallRow>(rows, { columns: CALL_COLUMNS, rank: "count", unit: "calls" });
}
