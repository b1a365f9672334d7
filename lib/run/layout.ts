/** What an optimiser of layout changes, which a count of instructions hardly shows. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { lastIndexAtMost } from "../io/search.ts";
import { type Column, Table } from "../table/table.ts";
import type { Costs } from "./costs.ts";
import { CACHE_LINE } from "./footprint.ts";
import type { ModuleCosts } from "./module_costs.ts";
import { NAME_COLUMN, withModuleColumn } from "./rows.ts";

/** What the layout of some code cost. */
export interface LayoutFigures {
  /** Conditional jumps that were taken, and all other jumps; neither calls nor returns. */
  takenBranches: number;
  /** The calls that it made. */
  calls: number;
  /** Of the fewest 64-byte lines that hold 99% of the instructions that ran, those that it ran in. */
  cacheLines: number;
  /** The same for pages of 4 KiB. */
  pages: number;
}

/** The layout of one function. Functions may share a cache line or a page, so those do not add up. */
export interface LayoutRow extends LayoutFigures {
  /** Demangled. */
  name: string;
  /** As in the symbol table. */
  symbol: string;
  /** The name of the file that holds it. */
  module: string;
}

const HOT_SHARE = 0.99;
const LINES_IN_PAGE = 4096 / CACHE_LINE;

/** For each module, the numbers of its hot lines or pages, in order. */
type HotUnits = Map<ModuleCosts, Float64Array>;

const memos = new WeakMap<Costs, RunLayout>();

export function layoutOf(costs: Costs): RunLayout {
  return memos.getOrInsertComputed(costs, () => new RunLayout(costs));
}

/** All is zero for a run without branch records. */
export class RunLayout {
  /** Of `takenBranches` and `calls`. Branches that were sampled by time say how dense they are, but not how many. */
  readonly unit: string;
  readonly note: string | undefined;
  readonly total: LayoutFigures;
  readonly #costs: Costs;
  readonly #scale: number;
  readonly #lines: HotUnits;
  readonly #pages: HotUnits;

  constructor(costs: Costs) {
    const { alsoBranches } = costs.metric;
    const { flow, hasEdges } = costs;
    this.#costs = flow;
    this.#scale = alsoBranches ? 1e6 / flow.total : 1;
    this.unit = alsoBranches ? "branches per million instructions" : "branches";
    this.note = !hasEdges
      ? "Plain samples say nothing of layout: that needs branch records."
      : alsoBranches
      ? "Slow code has more than its share of these. For true counts, sample by taken branch."
      : undefined;
    const byLine = flow.modules.map(countsByLine);
    this.#lines = hotUnits(flow, byLine);
    this.#pages = hotUnits(flow, byLine.map(countsByPage));
    const sum = (key: "takenBranches" | "calls") =>
      flow.hot.reduce((sum, { footprint }) => sum + (footprint?.[key] ?? 0), 0) * this.#scale;
    const size = (units: HotUnits) => units.values().reduce((sum, { length }) => sum + length, 0);
    this.total = {
      takenBranches: sum("takenBranches"),
      calls: sum("calls"),
      cacheLines: size(this.#lines),
      pages: size(this.#pages),
    };
  }

  /** Some functions of one module, taken together. */
  of(functions: readonly BinaryFunction[]): LayoutFigures {
    const footprints = functions.flatMap((fn) => this.#costs.cost(fn) > 0 && this.#costs.of(fn).footprint || []);
    const lines = footprints.flatMap(({ lines }) => lines.filter((_, i) => i % 2 === 0));
    const touched = (units: HotUnits, size: number) => {
      const hot = functions.length > 0 ? units.get(this.#costs.moduleOf(functions[0])) : undefined;
      return new Set(
        lines.map((line) => Math.floor(line / size)).filter((unit) => hot?.[lastIndexAtMost(hot, unit)] === unit),
      ).size;
    };
    return {
      takenBranches: footprints.reduce((sum, { takenBranches }) => sum + takenBranches, 0) * this.#scale,
      calls: footprints.reduce((sum, { calls }) => sum + calls, 0) * this.#scale,
      cacheLines: touched(this.#lines, 1),
      pages: touched(this.#pages, LINES_IN_PAGE),
    };
  }
}

/** The instructions that ran in each line or page of one module, in the order of their addresses. */
class UnitCounts {
  readonly units: Float64Array;
  readonly counts: Float64Array;
  length = 0;

  constructor(capacity: number) {
    this.units = new Float64Array(capacity);
    this.counts = new Float64Array(capacity);
  }

  /** `unit` is no lower than the last one. */
  add(unit: number, count: number): void {
    if (this.length === 0 || this.units[this.length - 1] !== unit) this.units[this.length++] = unit;
    this.counts[this.length - 1] += count;
  }
}

function countsByLine({ hot }: ModuleCosts): UnitCounts {
  // Each fragment of a function is a stretch of its list. Only the ends of stretches can share a line.
  const stretches: { first: number; last: number; lines: readonly number[]; start: number; end: number }[] = [];
  let size = 0;
  for (const { footprint, function: { fragments } } of hot) {
    const lines = footprint?.lines ?? [];
    size += lines.length / 2;
    for (let start = 0, end = fragments.length === 1 ? lines.length : 2; start < lines.length; end += 2) {
      if (end < lines.length && lines[end] === lines[end - 2] + 1) continue;
      stretches.push({ first: lines[start], last: lines[end - 2], lines, start, end });
      start = end;
    }
  }
  stretches.sort((a, b) => a.first - b.first || a.last - b.last);
  const sums = new UnitCounts(size);
  for (const { lines, start, end } of stretches) for (let i = start; i < end; i += 2) sums.add(lines[i], lines[i + 1]);
  return sums;
}

function countsByPage({ units, counts, length }: UnitCounts): UnitCounts {
  const sums = new UnitCounts(length);
  for (let i = 0; i < length; i++) sums.add(Math.floor(units[i] / LINES_IN_PAGE), counts[i]);
  return sums;
}

/** The fewest units that hold the hot share of the instructions. `sums` are by module. */
function hotUnits({ modules }: Costs, sums: readonly UnitCounts[]): HotUnits {
  const counts = new Float64Array(sums.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const own of sums) {
    counts.set(own.counts.subarray(0, own.length), filled);
    filled += own.length;
  }
  counts.sort().reverse();
  // The run's total may be larger: callgrind also counts code that has no blocks.
  let left = HOT_SHARE * counts.reduce((sum, count) => sum + count, 0);
  const last = counts.findIndex((count) => (left -= count) <= 0);
  const least = counts.at(last) ?? 0;
  let ties = last - counts.indexOf(least) + 1;
  return new Map(sums.map((own, i) => {
    const hot = new UnitCounts(own.length);
    for (let at = 0; at < own.length; at++) {
      if (own.counts[at] > least || (own.counts[at] === least && ties-- > 0)) hot.add(own.units[at], 0);
    }
    return [modules[i], hot.units.slice(0, hot.length)];
  }));
}

const COLUMNS: readonly Column[] = [
  { key: "takenBranches", label: "taken", format: "count" },
  { key: "calls", format: "count" },
  { key: "cacheLines", label: "lines", format: "count" },
  { key: "pages", format: "count" },
  NAME_COLUMN,
];

export function layoutTable(costs: Costs): Table<LayoutRow> {
  const layout = layoutOf(costs);
  const rows = (costs.hasEdges ? costs.flow.hot : []).map(({ function: fn, run }): LayoutRow => (
    { name: fn.name, symbol: fn.symbol, ...layout.of([fn]), module: run.module.name }
  ));
  const columns = withModuleColumn(COLUMNS, costs.hasSeveralModules);
  const { unit, note } = layout;
  return new Table(rows, { columns, rank: "takenBranches", sums: ["takenBranches", "calls"], unit, note }).top(0);
}
