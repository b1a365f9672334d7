/** What an optimiser of layout changes, which a count of instructions hardly shows. */
import type { BinaryFunction } from "../binary/binary_function.ts";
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

/** For each module, the numbers of its hot lines or pages. */
type HotUnits = Map<ModuleCosts, Set<number>>;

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
    const size = (units: HotUnits) => units.values().reduce((sum, { size }) => sum + size, 0);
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
      return new Set(lines.map((line) => Math.floor(line / size)).filter((unit) => hot?.has(unit))).size;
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
  readonly units: number[] = [];
  readonly counts: number[] = [];

  /** `unit` is no lower than the last one. */
  add(unit: number, count: number): void {
    const last = this.units.length - 1;
    if (last >= 0 && this.units[last] === unit) this.counts[last] += count;
    else this.counts[this.units.push(unit) - 1] = count;
  }
}

function countsByLine({ hot }: ModuleCosts): UnitCounts {
  // Each fragment of a function is a stretch of its list. Only the ends of stretches can share a line.
  const stretches: { lines: readonly number[]; start: number; end: number }[] = [];
  for (const { footprint, function: { fragments } } of hot) {
    const lines = footprint?.lines ?? [];
    for (let start = 0, end = 2; start < lines.length; end += 2) {
      if (end < lines.length && (fragments.length === 1 || lines[end] === lines[end - 2] + 1)) continue;
      stretches.push({ lines, start, end });
      start = end;
    }
  }
  stretches.sort((a, b) => a.lines[a.start] - b.lines[b.start] || a.lines[a.end - 2] - b.lines[b.end - 2]);
  const sums = new UnitCounts();
  for (const { lines, start, end } of stretches) for (let i = start; i < end; i += 2) sums.add(lines[i], lines[i + 1]);
  return sums;
}

function countsByPage({ units, counts }: UnitCounts): UnitCounts {
  const sums = new UnitCounts();
  units.forEach((line, i) => sums.add(Math.floor(line / LINES_IN_PAGE), counts[i]));
  return sums;
}

/** The fewest units that hold the hot share of the instructions. `sums` are by module. */
function hotUnits({ modules }: Costs, sums: readonly UnitCounts[]): HotUnits {
  const counts = new Float64Array(([] as number[]).concat(...sums.map((own) => own.counts))).sort().reverse();
  // The run's total may be larger: callgrind also counts code that has no blocks.
  let left = HOT_SHARE * counts.reduce((sum, count) => sum + count, 0);
  const last = counts.findIndex((count) => (left -= count) <= 0);
  const least = counts.at(last) ?? 0;
  let ties = last - counts.indexOf(least) + 1;
  return new Map(sums.map((own, i) => [
    modules[i],
    new Set(own.units.filter((_, at) => own.counts[at] > least || (own.counts[at] === least && ties-- > 0))),
  ]));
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
