import { type SourceComparison, sourceComparisonOf, type SourceKey } from "../../match/source/source_comparison.ts";
import { noDebugInfoNote, placeOf } from "../../run/levels/lines.ts";
import { SOURCE_FUNCTION_COLUMNS } from "../../run/levels/source_functions.ts";
import { inlinedPart, stackedSourceLevel } from "../../run/source_costs.ts";
import type { SourcePosition } from "../../run/source_map.ts";
import { type SideName, SIDES } from "../../stats/sides.ts";
import type { Table } from "../../table/table.ts";
import type { Comparison } from "../comparison.ts";
import { Join } from "../join.ts";
import { type DiffRow, diffTable, type Status } from "../rows.ts";
import { nameOf } from "./lines.ts";

/** A function as it was written, in both builds, with the cost of its own lines wherever they were inlined. */
export interface SourceFunctionDiffRow extends DiffRow {
  /** Its mangled name in the new build; `null` if it is not there, or the binary records none. */
  symbol: string | null;
  /** Its mangled name in the old build, likewise. */
  beforeSymbol: string | null;
  /** Where it is defined: the after side's, unless it is removed. `null` if that is unknown. */
  file: string | null;
  /** The line of its name in the new source; `null` if it is not there. */
  line: number | null;
  /** The line of its name in the old source; `null` if it is not there. */
  beforeLine: number | null;
  /** For display: `vm.cpp:24`, in the old source if it is removed. */
  location: string | null;
  /** The part of `before` that lies in other functions, into which it was inlined. */
  beforeInlined: number;
  /** The part of `after` that does. */
  afterInlined: number;
}

const NO_PLACE = { file: null, line: null, beforeLine: null, location: null };

export function sourceFunctionDiffTable(comparison: Comparison): Table<SourceFunctionDiffRow> {
  const source = sourceComparisonOf(comparison.matching);
  const levelOf = (side: SideName) =>
    stackedSourceLevel(comparison[side].source, (position) => source.functionKey(side, position));
  const join = new Join(comparison, levelOf);
  const inlined = new Join(comparison, (side) => inlinedPart(levelOf(side)));
  const changed = changedFunctions(source);
  const keys = join.keys();
  const rows = Array.from(keys, (key): SourceFunctionDiffRow => {
    const side = join.leadSide(key);
    const position = join.sum(side, key).lead!;
    const { status, ...identity } = source.isDescribed(side, position)
      ? written(source, side, position, changed.has(key))
      : undescribed(source, join, key);
    return {
      ...join.figures(key, nameOf(source, side, position), status),
      ...join.samples(key),
      ...identity,
      beforeInlined: inlined.sum("before", key).cost,
      afterInlined: inlined.sum("after", key).cost,
      module: comparison.matching.moduleOf(comparison.matching.groupOf(side, position.host)).name,
      ...join.uncertainty(key, keys.size),
    };
  });
  return diffTable(
    comparison.scale,
    rows,
    SOURCE_FUNCTION_COLUMNS,
    noDebugInfoNote(comparison.before, comparison.after),
  );
}

/** What happened to the function of any position that is described. */
export function writtenStatuses(source: SourceComparison): (side: SideName, position: SourcePosition) => Status {
  const changed = changedFunctions(source);
  return (side, position) => written(source, side, position, changed.has(source.functionKey(side, position))).status;
}

/** Those with a line that has cost and is not the same in the other build. */
function changedFunctions(source: SourceComparison): Set<SourceKey> {
  const changed = new Set<SourceKey>();
  for (const side of SIDES) {
    for (const position of source.sources[side].positions.keys()) {
      const key = source.functionKey(side, position);
      if (!changed.has(key) && source.hasLine(side, position) && !source.counterpart(side, position)?.isSame) {
        changed.add(key);
      }
    }
  }
  return changed;
}

type SourceIdentity = Pick<SourceFunctionDiffRow, "status" | "symbol" | "beforeSymbol" | keyof typeof NO_PLACE>;

function written(
  source: SourceComparison,
  side: SideName,
  position: SourcePosition,
  hasChangedLine: boolean,
): SourceIdentity {
  const partner = source.functions.partner(side, position.function);
  const [before, after] = side === "before" ? [position.function, partner] : [partner, position.function];
  const { file, location } = placeOf((after ?? before!).file, (after ?? before!).line);
  return {
    status: !after ? "removed" : !before ? "added" : hasChangedLine ? "changed" : "same",
    symbol: after ? source.sources.after.describe(after).symbol : null,
    beforeSymbol: before ? source.sources.before.describe(before).symbol : null,
    file,
    line: after?.line || null,
    beforeLine: before?.line || null,
    location,
  };
}

function undescribed(source: SourceComparison, join: Join<SourceKey, SourcePosition>, key: SourceKey): SourceIdentity {
  const lead = join.leadSide(key);
  const group = source.matching.groupOf(lead, join.sum(lead, key).host!);
  const [beforeSymbol, symbol] = SIDES.map((side) => (join.sum(side, key).host ?? group[side][0])?.symbol ?? null);
  return { status: "unknown", symbol, beforeSymbol, ...NO_PLACE };
}
