import type { CodeGroup, FunctionGroup, RunMatching } from "../match/run_matching.ts";
import type { ModuleFunction } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { type SideName, SIDES } from "../stats/sides.ts";
import type { Scale } from "./rows.ts";

/** Two runs' costs and their matching: what every table of a diff is computed from. */
export class Comparison {
  readonly before: Costs;
  readonly after: Costs;
  readonly matching: RunMatching;
  readonly scale: Scale;
  /** The groups that have cost on either side. */
  readonly groups: readonly FunctionGroup[];
  #edgeScale: Scale | undefined;
  #isWhole: boolean | undefined;

  constructor(matching: RunMatching, normalize: boolean) {
    const { before, after } = matching;
    this.before = before;
    this.after = after;
    this.matching = matching;
    const hasSeveralModules = before.hasSeveralModules || after.hasSeveralModules;
    this.scale = { unit: after.unit, before: before.total, after: after.total, normalize, hasSeveralModules };
    this.groups = [...new Set(SIDES.flatMap((side) => this[side].functions.map((fn) => matching.groupOf(side, fn))))];
  }

  /** Whether both runs have edges and calls. */
  get hasEdges(): boolean {
    return this.before.hasEdges && this.after.hasEdges;
  }

  /** The groups with code that have cost or branch records on either side. */
  get groupsThatRan(): CodeGroup[] {
    return [
      ...new Set(SIDES.flatMap((side) => this[side].ran.map((own) => this.matching.groupOf(side, own.function)))),
    ];
  }

  /** Whether samples make the cost, so that it is no product of counts. */
  get isSamples(): boolean {
    return this.after.isSamples;
  }

  /** Whether both runs have call stacks. */
  get hasStacks(): boolean {
    return this.before.hasStacks && this.after.hasStacks;
  }

  get edgeScale(): Scale {
    const traversals = ({ ran }: Costs) =>
      ran.reduce((sum, { counts }) => counts.edges.reduce((a, b) => a + b, sum), 0);
    return this.#edgeScale ??= {
      ...this.scale,
      unit: "traversals",
      before: traversals(this.before),
      after: traversals(this.after),
    };
  }

  /** Like `delta`, this decodes nothing. */
  cost(side: SideName, group: FunctionGroup): number {
    return costOf(group[side], this[side]);
  }

  /** The members of a group that have cost. */
  runs(side: SideName, group: CodeGroup): FunctionCosts[] {
    return group[side].filter((fn) => this[side].cost(fn) > 0).map((fn) => this[side].of(fn));
  }

  delta(group: FunctionGroup): number {
    return this.cost("after", group) - this.cost("before", group);
  }

  /** The count of an edge that one branch record makes, on the side where that is more. */
  get countPerBranchRecord(): number {
    return Math.max(this.before.countPerBranchRecord, this.after.countPerBranchRecord);
  }

  /** An estimated part of a change, as a whole number if all changes are. Means, and costs for one operation, are not. */
  rounded(part: number): number {
    this.#isWhole ??= this.groups.every((group) => Number.isInteger(this.delta(group)));
    return this.#isWhole ? Math.round(part) : part;
  }

  /** The first `count` of `groups` in the order of the table of functions, without making its rows. */
  largest<Chosen extends FunctionGroup>(
    groups: readonly Chosen[],
    count: number,
    normalize = this.scale.normalize,
  ): Chosen[] {
    const { before: beforeTotal, after: afterTotal } = this.scale;
    const top: { group: Chosen; size: number; cost: number }[] = [];
    for (const group of groups) {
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
}

export function costOf(functions: readonly ModuleFunction[], costs: Costs): number {
  let cost = 0;
  for (const fn of functions) cost += costs.cost(fn);
  return cost;
}
