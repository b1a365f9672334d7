import type { FunctionGroup } from "../../match/run_matching.ts";
import { type SourceComparison, sourceComparisonOf, type SourceKey } from "../../match/source/source_comparison.ts";
import { LINE_COLUMNS, noDebugInfoNote, noLineName, placeOf } from "../../run/levels/lines.ts";
import { stackedSourceLevel } from "../../run/source_costs.ts";
import type { SourcePosition } from "../../run/source_map.ts";
import type { SideName } from "../../stats/sides.ts";
import type { Table } from "../../table/table.ts";
import type { Comparison } from "../comparison.ts";
import { Join } from "../join.ts";
import { type DiffRow, diffTable } from "../rows.ts";

/** A source line in both builds, wherever its code was inlined. `name` is the function that the line is in. */
export interface LineDiffRow extends DiffRow {
  /** As the debug information names it: the after side's, unless the line is removed. `null` for cost without a line. */
  file: string | null;
  /** In the new source; `null` if it is not there. */
  line: number | null;
  /** The file in the old build; `null` if the line is not there. */
  beforeFile: string | null;
  /** In the old source; `null` if it is not there. */
  beforeLine: number | null;
  /** For display: `vm.cpp:28`, in the old source if the line is removed. */
  location: string | null;
  /** Without its indentation; the old text if the line is removed. `null` when the source was not found. */
  text: string | null;
}

const NO_LINE = { file: null, line: null, beforeFile: null, beforeLine: null, location: null, text: null };
const OFFSETS_NOTE = "Where the sources of both builds were not found, lines are paired by function and offset.";

/** With `groups`, only the cost in those functions. */
export function lineDiffTable(comparison: Comparison, groups?: readonly FunctionGroup[]): Table<LineDiffRow> {
  const source = sourceComparisonOf(comparison.matching);
  const join = joinLines(comparison, source, groups);
  const keys = join.keys();
  const rows = Array.from(
    keys,
    (key) => Object.assign(lineDiffRow(source, join, key), join.uncertainty(key, keys.size)),
  );
  const note = noDebugInfoNote(comparison.before, comparison.after) ?? (source.usedOffsets ? OFFSETS_NOTE : undefined);
  return diffTable(comparison.scale, rows, LINE_COLUMNS, note);
}

export function joinLines(
  comparison: Comparison,
  source: SourceComparison,
  groups?: readonly FunctionGroup[],
): Join<SourceKey, SourcePosition> {
  return new Join(
    comparison,
    (side) => stackedSourceLevel(comparison[side].source, (position) => source.lineKey(side, position)),
    groups,
  );
}

/** Without its interval. */
export function lineDiffRow(
  source: SourceComparison,
  join: Join<SourceKey, SourcePosition>,
  key: SourceKey,
): LineDiffRow {
  const side = join.leadSide(key);
  const position = join.sum(side, key).lead!;
  const name = nameOf(source, side, position);
  const module = source.matching.moduleOf(source.matching.groupOf(side, position.host)).name;
  if (!source.hasLine(side, position)) {
    return {
      ...join.figures(key, noLineName(name, position.host), "unknown"),
      ...join.samples(key),
      ...NO_LINE,
      module,
    };
  }
  const old = join.sum("before", key).lead;
  const counterpart = source.counterpart(old ? "before" : "after", old ?? position);
  const before = old ?? counterpart;
  const after = side === "after" ? position : counterpart;
  const shown = after ?? before!;
  const status = !after ? "removed" : !before ? "added" : counterpart?.isSame ? "same" : "changed";
  return {
    ...join.figures(key, name, status),
    ...join.samples(key),
    file: shown.file,
    line: after?.line ?? null,
    beforeFile: before?.file ?? null,
    beforeLine: before?.line ?? null,
    location: placeOf(shown.file, shown.line).location,
    text: source.sources[after ? "after" : "before"].map.text(shown.file, shown.line),
    module,
  };
}

/** The name of a position's function in the new build, unless it is not there. */
export function nameOf(source: SourceComparison, side: SideName, position: SourcePosition): string {
  if (!source.isDescribed(side, position)) {
    return (side === "before" && source.matching.groupOf(side, position.host).after[0] || position.host).name;
  }
  const renamed = side === "before" && source.functions.partner(side, position.function);
  return (renamed ? source.sources.after.describe(renamed) : source.sources[side].describe(position.function)).name;
}
