import { comparisonOf, type Diff } from "../../../api/diff.ts";
import type { BinaryFunction } from "../../../binary/binary_function.ts";
import { type Comparison, costOf } from "../../../diff/comparison.ts";
import { groupDiffOf } from "../../../diff/group_diff.ts";
import { type FunctionGroup, isCode } from "../../../match/run_matching.ts";
import { otherSide, type SideName, SIDES } from "../../../stats/sides.ts";

/** What llvm-boltdiff's flags say of its rankings. */
export interface RankingOptions {
  /** The most rows of a ranking. */
  count: number;
  /** Both sides' scores are shares of the before side's total, so that they differ only if the counts do. */
  normalizeByBefore?: boolean;
  /** Leaves functions whose code is the same out of the ranking of differences between functions. */
  ignoreUnchanged?: boolean;
  /** Leaves functions with an unresolved indirect jump out of every ranking. They stay in the totals. */
  skipNonSimple?: boolean;
}

/** A count on each side, as a share of a run's total. */
export type Scores = Readonly<Record<SideName, number>>;

/** A function or a family. */
export interface ScoredFunction extends Scores {
  readonly group: FunctionGroup;
}

export function difference({ before, after }: Scores): number {
  return after - before;
}

/** A diff's functions in llvm-boltdiff's terms. Only the rows that are asked for have their code compared. */
export class FunctionScores {
  readonly diff: Diff;
  readonly comparison: Comparison;
  readonly options: RankingOptions;
  /** Whatever has cost on either side and is not skipped. */
  readonly rows: readonly ScoredFunction[];

  constructor(diff: Diff, options: RankingOptions) {
    this.diff = diff;
    this.options = options;
    const comparison = this.comparison = comparisonOf(diff);
    const groups = options.skipNonSimple
      ? comparison.groups.filter((group) => this.#isSimple(group))
      : comparison.groups;
    this.rows = groups.map((group) => ({
      group,
      before: this.score("before", comparison.cost("before", group)),
      after: this.score("after", comparison.cost("after", group)),
    }));
  }

  /** The score of a cost or a count of one side. */
  score(side: SideName, count: number): number {
    return count / this.comparison[this.options.normalizeByBefore ? "before" : side].total || 0;
  }

  /** New and removed code is ranked like any other. */
  largestDifferences(): ScoredFunction[] {
    const isListed = ({ group }: ScoredFunction) =>
      !this.options.ignoreUnchanged || groupDiffOf(this.comparison, group).status !== "same";
    const ranked = this.rows.toSorted((a, b) => Math.abs(difference(b)) - Math.abs(difference(a)));
    return ranked.values().filter(isListed).take(this.options.count).toArray();
  }

  hottest(side: SideName): ScoredFunction[] {
    return this.rows.filter((row) => row[side] > 0).sort((a, b) => b[side] - a[side]).slice(0, this.options.count);
  }

  /** The functions of one side's binary that ran, costliest first. Like BOLT, this does not take PLT stubs for functions. */
  profiled(side: SideName): BinaryFunction[] {
    return this.comparison[side].program.hot.map((run) => run.function).filter((fn) => !fn.isPlt);
  }

  /** Whether a function of one side is matched to code that ran on the other. */
  hasProfiledPartner(side: SideName, fn: BinaryFunction): boolean {
    return this.comparison.cost(otherSide(side), this.comparison.matching.groupOf(side, fn)) > 0;
  }

  /** The functions of the new build that match none of the old one, cold ones too, and their score together. */
  unmatched(): { functions: BinaryFunction[]; score: number } {
    const { after, matching } = this.comparison;
    const functions =
      after.program.module.binary?.all.filter((fn) => matching.groupOf("after", fn).before.length === 0) ?? [];
    return { functions, score: this.score("after", costOf(functions, after)) };
  }

  /** This asks the code's own graph: a run's has the targets that the profile revealed. */
  #isSimple(group: FunctionGroup): boolean {
    return !isCode(group) || SIDES.every((side) => group[side].every((fn) => fn.isPlt || !fn.graph.hasUnresolvedJump));
  }
}
