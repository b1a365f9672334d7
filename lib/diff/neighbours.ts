/** The change in the callers and the callees of a function. */
import type { FunctionGroup } from "../match/run_matching.ts";
import type { Costs } from "../run/costs.ts";
import { type CallDirection, countedNeighbours, NO_CALLS_NOTE, stackNeighbours } from "../run/neighbours.ts";
import { NAME_COLUMN } from "../run/rows.ts";
import { bySide, type SideName } from "../stats/sides.ts";
import type { Table } from "../table/table.ts";
import type { Comparison } from "./comparison.ts";
import { groupDiffOf } from "./group_diff.ts";
import { Join } from "./join.ts";
import { type DiffRow, diffTable, figuresOf } from "./rows.ts";

/** A caller or a callee in both builds. Its figures are the cost that went through its calls or, without stacks, calls. */
export interface NeighbourDiffRow extends DiffRow {
  /** As in the new symbol table; `null` if it is not there. */
  symbol: string | null;
  /** As in the old symbol table; `null` if it is not there. */
  beforeSymbol: string | null;
}

export function neighbourDiffTable(
  comparison: Comparison,
  group: FunctionGroup,
  direction: CallDirection,
): Table<NeighbourDiffRow> {
  const { matching, hasStacks } = comparison;
  const sum = hasStacks ? stackNeighbours : countedNeighbours;
  const join = new Join(
    comparison,
    (side: SideName) => (costs: Costs) => sum(costs, group[side], direction, (fn) => matching.groupOf(side, fn)),
  );
  const others = [...join.keys()];
  const calls = bySide((side) => others.reduce((sum, other) => sum + join.sum(side, other).cost, 0));
  const scale = hasStacks ? comparison.scale : { ...comparison.scale, unit: "calls", ...calls };
  const rows = others.map((other): NeighbourDiffRow => {
    const own = groupDiffOf(comparison, other);
    const { before, after } = bySide((side) => join.sum(side, other).cost);

    return {
      ...figuresOf(scale, own.name, own.status, before, after),
      symbol: own.head("after")?.symbol ?? null,
      beforeSymbol: own.head("before")?.symbol ?? null,
      module: matching.moduleOf(other).name,
      ...hasStacks && join.uncertainty(other, others.length),
    };
  });
  const isUnknown = rows.length === 0 && !hasStacks && comparison.isSamples;
  return diffTable(scale, rows, [NAME_COLUMN], isUnknown ? NO_CALLS_NOTE : undefined);
}
