import type { ModulePair } from "../../match/modules.ts";
import { stackedFunctions } from "../../run/rollup.ts";
import type { Table } from "../../table/table.ts";
import type { Comparison } from "../comparison.ts";
import { Join } from "../join.ts";
import { diffTable, type ModuleDiffRow, type Status } from "../rows.ts";

export function moduleDiffTable(comparison: Comparison): Table<ModuleDiffRow> {
  const join = new Join(comparison, (side) => stackedFunctions((fn) => comparison.matching.pairOf(side, fn)));
  const pairs = join.keys();
  const rows = Array.from(pairs, (pair): ModuleDiffRow => {
    const { name } = pair.after ?? pair.before!;
    return {
      ...join.figures(pair, name, statusOf(pair)),
      ...join.samples(pair),
      module: name,
      path: pair.after?.path ?? null,
      beforePath: pair.before?.path ?? null,
      ...join.uncertainty(pair, pairs.size),
    };
  });
  return diffTable(comparison.scale, rows, [{ key: "module" }]);
}

function statusOf({ before, after }: ModulePair): Status {
  // The kernel and its like are always there, whether or not anything fell in them.
  if (!before || !after) return !(before ?? after!).binary ? "unknown" : after ? "added" : "removed";
  if (before.binary && before.binary === after.binary) return "same";
  if (!before.buildId || !after.buildId) return "unknown";
  return before.buildId === after.buildId ? "same" : "changed";
}
