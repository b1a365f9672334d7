/** What cost some calls may lead to, by the code alone. This stands in for the stacks of cost that has none. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { Comparison } from "../../diff/comparison.ts";
import type { FunctionGroup } from "../../match/run_matching.ts";
import { hasCode, type ModuleFunction } from "../../module/module.ts";
import { type BySide, bySide, type SideName, SIDES } from "../../stats/sides.ts";
import { type CallTarget, targetsIn } from "./definitions.ts";
import { Imports } from "./imports.ts";
import type { Trail, Trails } from "./trails.ts";

/** Some cost that an edit may have led to, and how likely that is. */
export interface Guess {
  trails: readonly Trail[];
  weight: number;
}

/** Calls are followed this deep, but only so far through functions that have no cost. */
const MAX_DEPTH = 8;
const MAX_IDLE_DEPTH = 2;
/** Of the guesses that they also lead into the kernel, and anywhere in the libraries. Tuned on the culprit benchmark. */
const INTO_KERNEL = 0.8;
const ANYWHERE = 0.15;

export class Reach {
  readonly #comparison: Comparison;
  readonly #trails: Trails;
  readonly #imports: BySide<Imports>;
  readonly #inKernel: readonly Trail[];
  readonly #targets = new Map<BinaryFunction, CallTarget[]>();

  constructor(comparison: Comparison, trails: Trails) {
    this.#comparison = comparison;
    this.#trails = trails;
    this.#imports = bySide((side) => new Imports(comparison[side]));
    this.#inKernel = trails.orphans.filter(({ leaf }) => comparison.matching.moduleOf(leaf).kind === "kernel");
  }

  of(targetsOn: (side: SideName) => readonly CallTarget[]): Guess[] {
    const groups = new Set<FunctionGroup>();
    const nearest = new Set<FunctionGroup>();
    let leavesModule = false;
    for (const side of SIDES) {
      const seen = new Set<CallTarget>();
      let targets = new Set(targetsOn(side));
      for (let depth = 0; depth < MAX_DEPTH; depth++) {
        const functions = [...targets.difference(seen)].flatMap((target): readonly ModuleFunction[] => {
          seen.add(target);
          if (typeof target === "object") {
            return depth < MAX_IDLE_DEPTH || this.#comparison[side].cost(target) > 0 ? [target] : [];
          }
          leavesModule = true;
          return this.#imports[side].named(target);
        });
        for (const group of functions.map((fn) => this.#comparison.matching.groupOf(side, fn))) {
          groups.add(group);
          if (depth === 0) nearest.add(group);
        }
        targets = new Set(functions.filter(hasCode).flatMap((fn) => this.#targets.getOrInsertComputed(fn, targetsIn)));
      }
    }
    const named = [...groups].flatMap((group) => this.#trails.unrootedIn(group));
    const { orphans } = this.#trails;
    const direct = [...nearest].flatMap((group) => this.#trails.unrootedIn(group));
    const guesses = [direct, named].filter(({ length }) => length > 0).map((trails) => ({ trails, weight: 1 }));
    if (!leavesModule || orphans.length === 0) return guesses;
    const isInLibrary = !new Set(named).isDisjointFrom(new Set(orphans));
    if (isInLibrary) guesses.push({ trails: [...named, ...this.#inKernel], weight: INTO_KERNEL });
    return [...guesses, { trails: [...named, ...orphans], weight: ANYWHERE }];
  }
}
