/** Cost that some trails gained and others lost, as when a function has other callers or its code lies in another. */
import type { Comparison } from "../../diff/comparison.ts";
import { groupDiffOf } from "../../diff/group_diff.ts";
import type { FunctionGroup } from "../../match/run_matching.ts";
import { type BySide, bySide, SIDES } from "../../stats/sides.ts";
import type { ChangedCode } from "./changed_code.ts";
import { basisOf } from "./paths.ts";
import type { Suspect } from "./suspects.ts";
import { changeOf, costsOf, type Trail, type Trails } from "./trails.ts";

/** Sampled cost has left some trails, or come to them, if that is this share of theirs. Less may be noise. */
const MIN_SHIFT = 1 / 3;
/** As a share of a change. Between two releases, much moves. Tuned on the culprit benchmark and on Lua 5.3 and 5.4. */
const MAX_MOVED = { narrow: 0.75, wide: 0.4 };

export class MovedCost {
  readonly #comparison: Comparison;
  readonly #isWide: boolean;
  readonly #byLeaf: Map<FunctionGroup, Trail[]>;
  /** The user's functions whose code differs, or that only one build runs. Work may have moved between any two. */
  readonly #rewritten: Set<FunctionGroup>;
  readonly #shiftOfRewritten: number;

  constructor(comparison: Comparison, code: ChangedCode, trails: Trails) {
    this.#comparison = comparison;
    this.#isWide = code.isWide;
    this.#byLeaf = Map.groupBy(trails.all, ({ leaf }) => leaf);
    this.#rewritten = new Set(
      code.active.filter((group) =>
        groupDiffOf(comparison, group).status !== "same" || SIDES.some((side) => comparison.cost(side, group) === 0)
      ),
    );
    this.#shiftOfRewritten = this.#rewritten.values().reduce((sum, leaf) => sum + this.#shift(this.#costsOf(leaf)), 0);
  }

  /** The part of the change in some of a suspect's trails that the other trails make up for. */
  within({ link }: Suspect, trails: readonly Trail[]): number {
    let moved = 0;
    const rewritten = { inside: 0, outside: this.#shiftOfRewritten };
    for (const [leaf, own] of Map.groupBy(trails, ({ leaf }) => leaf)) {
      const [all, inside] = [this.#costsOf(leaf), costsOf(own)];
      const outside = this.#shift(bySide((side) => all[side] - inside[side]));
      const part = offset(changeOf(own), outside);
      moved += part;
      if (!this.#rewritten.has(leaf)) continue;
      rewritten.inside += changeOf(own) - part;
      rewritten.outside += outside + part - this.#shift(all);
    }
    // An edit's own growth is not excused by a saving in another function, which may be unrelated.
    const isOwnGrowth = changeOf(trails) > 0 && (link === "line" || link === "function") && !this.#isWide;
    return moved + (isOwnGrowth ? 0 : offset(rewritten.inside, rewritten.outside));
  }

  /** Whether so much of a change only moved that the suspect is not blamed for it. */
  isMostOf(suspect: Suspect, trails: readonly Trail[], change = changeOf(trails)): boolean {
    return this.within(suspect, trails) / change > MAX_MOVED[this.#isWide ? "wide" : "narrow"];
  }

  /** Some trails with only the net change of each of their functions. Those in `taken` are no longer at hand. */
  netted(trails: readonly Trail[], taken: Set<Trail>): Trail[] {
    return [...Map.groupBy(trails, ({ leaf }) => leaf)].flatMap(([leaf, own]) => {
      const rest = this.#byLeaf.get(leaf)!.filter((trail) => !taken.has(trail));
      const part = offset(changeOf(own), this.#shift(costsOf(rest)));
      if (part === 0) return own;
      if (part === changeOf(own)) return [];
      for (const trail of rest) taken.add(trail);
      return [...own, ...rest];
    });
  }

  #costsOf(leaf: FunctionGroup): BySide<number> {
    return bySide((side) => this.#comparison.cost(side, leaf));
  }

  /** Counts of calls only estimate each caller's share, so there any change of one may be another's. */
  #shift({ before, after }: BySide<number>): number {
    const isClear = basisOf(this.#comparison) === "calls" ||
      Math.abs(after - before) >= Math.max(before, after) * MIN_SHIFT;
    return isClear ? after - before : 0;
  }
}

/** As much of a change as an opposite one makes up for. */
function offset(change: number, other: number): number {
  return change * other < 0 ? Math.sign(change) * Math.min(Math.abs(change), Math.abs(other)) : 0;
}
