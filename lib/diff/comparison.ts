import type { BinaryFunction } from "../binary/binary_function.ts";
import type { MatchGroup, Matching } from "../match/functions/matching.ts";
import type { Costs, Unplaced } from "../run/costs.ts";
import type { FunctionRun } from "../run/function_run.ts";
import { type SideName, SIDES } from "../stats/sides.ts";
import type { Scale } from "./rows.ts";

/** Functions that make one row: a match, or a function that has none. */
export type FunctionGroup = Pick<MatchGroup, "before" | "after"> & Partial<MatchGroup>;

/** Two runs' costs and their matching: what every table of a diff is computed from. */
export class Comparison {
  readonly before: Costs;
  readonly after: Costs;
  readonly matching: Matching;
  readonly scale: Scale;
  /** The groups that have cost on either side. */
  readonly groups: readonly FunctionGroup[];
  readonly #unmatched = {
    before: new Map<BinaryFunction, FunctionGroup>(),
    after: new Map<BinaryFunction, FunctionGroup>(),
  };
  #edgeScale: Scale | undefined;

  constructor(before: Costs, after: Costs, matching: Matching, normalize: boolean) {
    this.before = before;
    this.after = after;
    this.matching = matching;
    this.scale = { unit: after.unit, before: before.total, after: after.total, normalize };
    this.groups = [...new Set(SIDES.flatMap((side) => this[side].hot.map((fn) => this.groupOf(side, fn.function))))];
  }

  /** Whether the runs are of plain samples, which have no edges and no calls. */
  get isSamples(): boolean {
    return this.after.measure.mode === "samples";
  }

  /** How many rows the table of functions has. */
  get functionCount(): number {
    return this.groups.length + this.unplaced().length;
  }

  get edgeScale(): Scale {
    const traversals = ({ hot }: Costs) =>
      hot.reduce((sum, { counts }) => counts.edges.reduce((a, b) => a + b, sum), 0);
    return this.#edgeScale ??= {
      ...this.scale,
      unit: "traversals",
      before: traversals(this.before),
      after: traversals(this.after),
    };
  }

  /** The same object for the same function, every time. */
  groupOf(side: SideName, fn: BinaryFunction): FunctionGroup {
    return this.matching[side].group(fn) ??
      this.#unmatched[side].getOrInsertComputed(fn, () => ({ before: [], after: [], [side]: [fn] }));
  }

  /** Like `delta`, this decodes nothing. */
  cost(side: SideName, group: FunctionGroup): number {
    return costOf(group[side], this[side]);
  }

  /** The members of a group that have cost. */
  runs(side: SideName, group: FunctionGroup): FunctionRun[] {
    return group[side].filter((fn) => this[side].cost(fn) > 0).map((fn) => this[side].of(fn));
  }

  delta(group: FunctionGroup): number {
    return this.cost("after", group) - this.cost("before", group);
  }

  /** The first `count` groups in the order of the table of functions, without making its rows. */
  largest(count: number, normalize = this.scale.normalize): FunctionGroup[] {
    const { before: beforeTotal, after: afterTotal } = this.scale;
    const top: { group: FunctionGroup; size: number; cost: number }[] = [];
    for (const group of this.groups) {
      const before = this.cost("before", group);
      const after = this.cost("after", group);
      const cost = before + after;
      const size = Math.abs(normalize ? (after / afterTotal || 0) - (before / beforeTotal || 0) : after - before);
      let at = top.length;
      while (at > 0 && (size - top[at - 1].size || cost - top[at - 1].cost) > 0) at--;
      if (at < count) top.splice(at, 0, { group, size, cost });
      if (top.length > count) top.pop();
    }
    return top.map(({ group }) => group);
  }

  /** Cost without a place in the code, paired by name. */
  unplaced(): { name: string; before: Unplaced | undefined; after: Unplaced | undefined }[] {
    const [before, after] = SIDES.map((side) => new Map(this[side].unplaced.map((part) => [part.name, part])));
    return [...new Set([...before.keys(), ...after.keys()])].map((name) => ({
      name,
      before: before.get(name),
      after: after.get(name),
    }));
  }
}

export function costOf(functions: readonly BinaryFunction[], costs: Costs): number {
  let cost = 0;
  for (const fn of functions) cost += costs.cost(fn);
  return cost;
}
