import type { Costs } from "../run/costs.ts";
import { sourceCostsOf, type SourcePart } from "../run/source_costs.ts";
import { LINE_COLUMNS, noDebugInfoNote, noLineName, placeOf, SOURCE_FUNCTION_COLUMNS } from "../run/source_rows.ts";
import { bySide, type SideName, SIDES } from "../stats/sides.ts";
import type { Table } from "../table/table.ts";
import type { Comparison, FunctionGroup } from "./comparison.ts";
import { type CostIn, noiseOf } from "./noise.ts";
import { type DiffRow, diffRow, diffTable, type Status } from "./rows.ts";
import { type RowSums, type SourceComparison, sourceComparisonOf, type SourceKey } from "./source_comparison.ts";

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

const NO_LINE = { file: null, line: null, beforeFile: null, beforeLine: null, location: null, text: null };
const NO_FUNCTION = { symbol: null, beforeSymbol: null, file: null, line: null, beforeLine: null, location: null };
const OFFSETS_NOTE = "Where the sources of both builds were not found, lines are paired by function and offset.";

export function lineDiffTable(comparison: Comparison, unplaced: DiffRow[]): Table<LineDiffRow> {
  const lines = withIntervals(comparison, lineRows(sourceComparisonOf(comparison)), "lineKey");
  const rows = [...lines, ...unplaced.map((row) => ({ ...row, ...NO_LINE }))];
  const note = noDebugInfoNote(comparison.before, comparison.after) ??
    (sourceComparisonOf(comparison).usedOffsets ? OFFSETS_NOTE : undefined);
  return diffTable(comparison.scale, rows, LINE_COLUMNS, note);
}

export function sourceFunctionDiffTable(comparison: Comparison, unplaced: DiffRow[]): Table<SourceFunctionDiffRow> {
  const others = unplaced.map((row) => ({ ...row, ...NO_FUNCTION, beforeInlined: 0, afterInlined: 0 }));
  const note = noDebugInfoNote(comparison.before, comparison.after);
  return diffTable(
    comparison.scale,
    [...withIntervals(comparison, sourceFunctionRows(comparison), "functionKey"), ...others],
    SOURCE_FUNCTION_COLUMNS,
    note,
  );
}

/** The rows for the binaries' code, under the keys of `SourceComparison.lineKey`. */
export function lineRows(source: SourceComparison): Map<SourceKey, LineDiffRow> {
  const rows = new Map<SourceKey, LineDiffRow>();
  source.sum((side, part) => source.lineKey(side, part)).forEach((sums, key) => rows.set(key, lineRow(source, sums)));
  return rows;
}

/** The rows for the binaries' code, under the keys of `SourceComparison.functionKey`. */
function sourceFunctionRows(comparison: Comparison): Map<SourceKey, SourceFunctionDiffRow> {
  const source = sourceComparisonOf(comparison);
  const changed = new Set<SourceKey>();
  const keyOf = (side: SideName, part: SourcePart) => {
    const key = source.functionKey(side, part);
    if (!changed.has(key) && source.hasLine(side, part) && !source.counterpart(side, part)?.isSame) changed.add(key);
    return key;
  };
  return new Map(source.sum(keyOf).entries().map(([key, sums]) => [key, functionRow(source, sums, changed.has(key))]));
}

function withIntervals<Row extends DiffRow>(
  comparison: Comparison,
  rows: Map<SourceKey, Row>,
  keyOf: "lineKey" | "functionKey",
): Row[] {
  const noise = noiseOf(comparison);
  const source = sourceComparisonOf(comparison);
  if (!noise) return [...rows.values()];
  const sums = source.sum((side, part) => source[keyOf](side, part));
  const byRepeat = bySide((side) =>
    new Map(comparison[side].repeats.map((repeat): [Costs, Map<SourceKey, number>] => {
      const costs = new Map<SourceKey, number>();
      for (const part of sourceCostsOf(repeat).parts) {
        const key = source[keyOf](side, part);
        costs.set(key, (costs.get(key) ?? 0) + part.cost);
      }
      return [repeat, costs];
    }))
  );
  const sampleCosts = new Map<FunctionGroup, number>();
  return Array.from(rows, ([key, row]) => {
    const [side, { host }] = leadOf(sums.get(key)!);
    const sampleCost = sampleCosts.getOrInsertComputed(
      comparison.groupOf(side, host),
      (group) => noise.sampleCostOf([group]),
    );
    const costIn: CostIn = (repeat, side) => byRepeat[side].get(repeat)!.get(key) ?? 0;
    return Object.assign(row, noise.ofRow(row.delta, sampleCost, rows.size, costIn));
  });
}

/** The part that a row is described by: one of the after side, if that has cost. */
function leadOf({ before, after }: RowSums): [SideName, SourcePart] {
  return after.costliest ? ["after", after.costliest] : ["before", before.costliest!];
}

function lineRow(source: SourceComparison, sums: RowSums): LineDiffRow {
  const [side, part] = leadOf(sums);
  const name = nameOf(source, side, part);
  if (!source.hasLine(side, part)) return Object.assign(figures(source, noLineName(name), "unknown", sums), NO_LINE);
  const oldPart = sums.before.costliest;
  const counterpart = source.counterpart(oldPart ? "before" : "after", oldPart ?? part);
  const before = oldPart ?? counterpart;
  const after = side === "after" ? part : counterpart;
  const shown = after ?? before!;
  const status = !after ? "removed" : !before ? "added" : counterpart?.isSame ? "same" : "changed";
  return Object.assign(figures(source, name, status, sums), {
    file: shown.file,
    line: after?.line ?? null,
    beforeFile: before?.file ?? null,
    beforeLine: before?.line ?? null,
    location: placeOf(shown.file, shown.line).location,
    text: source.sources[after ? "after" : "before"].map.texts.text(shown.file, shown.line)?.trim() ?? null,
  });
}

function functionRow(source: SourceComparison, sums: RowSums, hasChangedLine: boolean): SourceFunctionDiffRow {
  const [side, part] = leadOf(sums);
  const name = nameOf(source, side, part);
  const inlined = { beforeInlined: sums.before.inlined, afterInlined: sums.after.inlined };
  if (!source.isDescribed(side, part)) {
    const group = source.comparison.groupOf(side, part.host);
    const [beforeSymbol, symbol] = SIDES.map((side) => (sums[side].costliest?.host ?? group[side][0])?.symbol ?? null);
    return { ...figures(source, name, "unknown", sums), ...NO_FUNCTION, symbol, beforeSymbol, ...inlined };
  }
  const partner = source.functions.partner(side, part.function);
  const [before, after] = side === "before" ? [part.function, partner] : [partner, part.function];
  const status = !after ? "removed" : !before ? "added" : hasChangedLine ? "changed" : "same";
  const { file, location } = placeOf((after ?? before!).file, (after ?? before!).line);
  return {
    ...figures(source, name, status, sums),
    symbol: after ? source.sources.after.describe(after).symbol : null,
    beforeSymbol: before ? source.sources.before.describe(before).symbol : null,
    file,
    line: after?.line || null,
    beforeLine: before?.line || null,
    location,
    ...inlined,
  };
}

/** The name of a part's function in the new build, unless it is not there. */
function nameOf(source: SourceComparison, side: SideName, part: SourcePart): string {
  if (!source.isDescribed(side, part)) {
    return (side === "before" && source.comparison.groupOf(side, part.host).after[0] || part.host).name;
  }
  const renamed = side === "before" && source.functions.partner(side, part.function);
  return (renamed ? source.sources.after.describe(renamed) : source.sources[side].describe(part.function)).name;
}

function figures({ comparison }: SourceComparison, name: string, status: Status, { before, after }: RowSums): DiffRow {
  const row = diffRow(comparison.scale, name, status, before.cost, after.cost);
  if (comparison.isSamples) {
    row.beforeSamples = before.samples;
    row.afterSamples = after.samples;
  }
  return row;
}
