import type { BinaryFunction } from "../binary/binary_function.ts";
import type { ProgressOptions } from "../io/progress.ts";
import { hasCode, type Module, type ModuleFunction, type NamedFunction } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import { type BySide, bySide, otherSide, type SideName, SIDES } from "../stats/sides.ts";
import { type Build, type Matcher, matchFunctions, type Matching } from "./functions/matching.ts";
import { isSameCode } from "./functions/same_code.ts";
import { type ModulePair, pairModules } from "./modules.ts";
import { findMoved } from "./moved.ts";

/** Functions that make one row: a match, or a function that has none. All of them have code, or none has. */
export interface FunctionGroup<Fn extends ModuleFunction = ModuleFunction> {
  readonly before: readonly Fn[];
  readonly after: readonly Fn[];
  readonly matchedBy?: string;
  readonly confidence?: number;
}

export type CodeGroup = FunctionGroup<BinaryFunction>;

export function isCode(group: FunctionGroup): group is CodeGroup {
  return hasCode(group.before[0] ?? group.after[0]);
}

/** Which function of one run is which of another, in all their modules. */
export class RunMatching {
  readonly before: Costs;
  readonly after: Costs;
  readonly #pairs = bySide(() => new Map<Module, ModulePair>());
  /** The matching that each module is in, and that of each function which left its module. */
  readonly #matchings = bySide(() => new Map<Module | BinaryFunction, Matching>());
  /** The groups that no matching holds. */
  readonly #groups = bySide(() => new Map<ModuleFunction, FunctionGroup>());
  readonly #hasMoves: boolean;

  /** The matchers run on each pair of binaries. Functions without code go by their names. */
  constructor(runs: BySide<Costs>, matchers: readonly Matcher[], options?: ProgressOptions) {
    this.before = runs.before;
    this.after = runs.after;
    const pairs = pairModules(runs);
    const moved = findMoved(runs, pairs);
    const away = { before: new Set(moved.keys()), after: new Set(moved.values()) };
    this.#hasMoves = moved.size > 0;
    for (const pair of pairs) {
      for (const side of SIDES) if (pair[side]) this.#pairs[side].set(pair[side], pair);
      const [before, after] = SIDES.map((side) => pair[side]?.binary && runs[side].inModule(pair[side]));
      if (!before && !after) continue;
      const builds = bySide((side) => ({
        ...buildOf(side === "before" ? before ?? after! : after ?? before!),
        moved: this.#hasMoves ? away[side] : undefined,
      }));
      const matching = matchFunctions(builds.before, builds.after, before && after ? matchers : [], options);
      for (const side of SIDES) if (pair[side]) this.#matchings[side].set(pair[side], matching);
    }
    for (const [before, all] of Map.groupBy(moved, ([old]) => this.before.moduleOf(old))) {
      for (const [after, own] of Map.groupBy(all, ([, current]) => this.after.moduleOf(current))) {
        const matches = own.map(([old, current]) => ({ before: [old], after: [current] }));
        const matching = matchFunctions(buildOf(before), buildOf(after), [{ name: "moved", match: () => matches }]);
        for (const match of matches) for (const side of SIDES) this.#matchings[side].set(match[side][0], matching);
      }
    }
  }

  /** The same object for the same module, every time. */
  pairOf(side: SideName, fn: ModuleFunction): ModulePair {
    return this.#pairs[side].get(this[side].moduleOf(fn).module)!;
  }

  /** The same object for the same function, every time. */
  groupOf(side: SideName, fn: BinaryFunction): CodeGroup;
  groupOf(side: SideName, fn: ModuleFunction): FunctionGroup;
  groupOf(side: SideName, fn: ModuleFunction): FunctionGroup {
    if (!hasCode(fn)) return this.#groups[side].get(fn) ?? this.#pairNamed(side, fn);
    return this.#matchingOf(side, fn)[side].group(fn) ??
      this.#groups[side].getOrInsertComputed(fn, () => ({ before: [], after: [], [side]: [fn] }));
  }

  /** The matching of the two binaries that a group lies in. */
  matchingOf(group: CodeGroup): Matching {
    const side = group.before.length > 0 ? "before" : "after";
    return this.#matchingOf(side, group[side][0]);
  }

  /** For two functions of one group. */
  isSameCode(before: BinaryFunction, after: BinaryFunction): boolean {
    return isSameCode(before, after, this.#matchingOf("before", before));
  }

  /** The module that a group is in: the new build's, unless it was removed. */
  moduleOf({ before, after }: FunctionGroup): Module {
    return (after.length > 0 ? this.after.moduleOf(after[0]) : this.before.moduleOf(before[0])).module;
  }

  #matchingOf(side: SideName, fn: BinaryFunction): Matching {
    const matchings = this.#matchings[side];
    return (this.#hasMoves && matchings.get(fn)) || matchings.get(this[side].moduleOf(fn).module)!;
  }

  /** A function without code is taken to be in both builds, as nothing says that it is not. */
  #pairNamed(side: SideName, fn: NamedFunction): FunctionGroup {
    const other = otherSide(side);
    const partner = this.pairOf(side, fn)[other]?.counterpart(fn);
    const evidence = partner && fn.symbol !== null ? { matchedBy: "name", confidence: 1 } : {};
    const group = { before: [], after: [], [side]: [fn], [other]: partner ? [partner] : [], ...evidence };
    if (partner) this.#groups[other].set(partner, group);
    this.#groups[side].set(fn, group);
    return group;
  }
}

function buildOf(costs: ModuleCosts): Build {
  return { binary: costs.module.binary!, costs };
}
