/** The one way in which two runs' sums become the figures and the intervals of a diff's rows. */
import type { FunctionGroup } from "../match/run_matching.ts";
import type { Costs } from "../run/costs.ts";
import { type Level, rollup, Sum } from "../run/rollup.ts";
import { type BySide, bySide, type SideName } from "../stats/sides.ts";
import type { Comparison } from "./comparison.ts";
import { noiseOf } from "./noise.ts";
import {
  type Figures,
  figuresOf,
  type InclusiveFigures,
  inclusiveFigures,
  type Status,
  type Uncertainty,
} from "./rows.ts";

const NOTHING: Sum<never> = new Sum();

/** For rows that are no level of instructions, such as stacks: the sums of a run, or of one of its repeats. */
export type Summing<Key, Site> = (costs: Costs) => ReadonlyMap<Key, Sum<Site>>;

/** A level on both sides. What has the same key is one row. */
export class Join<Key, Site extends object> {
  readonly #comparison: Comparison;
  readonly #isInclusive: boolean;
  readonly #sum: (costs: Costs, side: SideName, isInclusive?: boolean) => ReadonlyMap<Key, Sum<Site>>;
  readonly #sums: BySide<ReadonlyMap<Key, Sum<Site>>>;
  #repeats: BySide<ReadonlyMap<Key, Sum<Site>>[]> | undefined;

  /** With `groups`, only those functions are looked at. */
  constructor(
    comparison: Comparison,
    levelOf: (side: SideName) => Level<Key, Site> | Summing<Key, Site>,
    groups?: readonly FunctionGroup[],
  ) {
    this.#comparison = comparison;
    const levels = bySide(levelOf);
    this.#isInclusive = comparison.hasStacks && !groups && "sitesAt" in levels.after;
    this.#sum = (costs, side, isInclusive) => {
      const level = levels[side];
      if (typeof level === "function") return level(costs);
      return rollup(
        costs,
        isInclusive ? level : { ...level, sitesAt: undefined },
        groups?.flatMap((group) => group[side]),
      );
    };
    this.#sums = bySide((side) => this.#sum(comparison[side], side, this.#isInclusive));
  }

  /** Those that have cost on either side, of their own or inclusive. */
  keys(): Set<Key> {
    return new Set([...this.#sums.before.keys(), ...this.#sums.after.keys()]);
  }

  sum(side: SideName, key: Key): Sum<Site> {
    return this.#sums[side].get(key) ?? NOTHING;
  }

  hasCost(key: Key): boolean {
    return this.#sums.before.has(key) || this.#sums.after.has(key);
  }

  /** The side that a row is described by: the after side, if that has cost. */
  leadSide(key: Key): SideName {
    return this.#sums.after.has(key) ? "after" : "before";
  }

  /** The first fields of a row. */
  figures(key: Key, name: string, status: Status): Figures {
    const { scale } = this.#comparison;
    const figures = figuresOf(scale, name, status, this.sum("before", key).cost, this.sum("after", key).cost);
    return Object.assign(figures, this.inclusive(key));
  }

  /** Nothing unless both runs have stacks, and the level looks at them. */
  inclusive(key: Key): InclusiveFigures | undefined {
    if (!this.#isInclusive) return undefined;
    return inclusiveFigures(this.sum("before", key).inclusive, this.sum("after", key).inclusive);
  }

  /** Nothing for branch records. */
  samples(key: Key): { beforeSamples: number; afterSamples: number } | undefined {
    if (!this.#comparison.isSamples) return undefined;
    return { beforeSamples: this.sum("before", key).samples, afterSamples: this.sum("after", key).samples };
  }

  /**
   * For rows that are mostly tiny, as stacks are: each gets a part of the risk that is in proportion to its cost. `whole`
   * is the cost of all rows that are looked at, on both sides.
   */
  weightedUncertainty(key: Key, whole: number): Uncertainty | undefined {
    return this.uncertainty(key, whole / this.size(key) || 1);
  }

  /** A row's cost on both sides together. */
  size(key: Key): number {
    return Math.abs(this.sum("before", key).cost) + Math.abs(this.sum("after", key).cost);
  }

  /** As one of `rowCount` rows that are looked at together. Nothing for exact counts. */
  uncertainty(key: Key, rowCount: number): Uncertainty | undefined {
    const comparison = this.#comparison;
    const noise = noiseOf(comparison);
    if (!noise) return undefined;
    const repeats = this.#repeats ??= bySide((side) =>
      comparison[side].repeats.map((repeat) => repeat === comparison[side] ? this.#sums[side] : this.#sum(repeat, side))
    );
    const side = this.leadSide(key);
    const { host, cost, samples } = this.sum(side, key);
    // A row of stacks may stand on a function that has no samples of its own.
    const ownSample = samples > 0 ? Math.abs(cost) / samples : 0;
    return noise.ofRow(this.sum("after", key).cost - this.sum("before", key).cost, rowCount, {
      costs: bySide((side) => repeats[side].map((sums) => sums.get(key)?.cost ?? 0)),
      sampleCost: host ? noise.sampleCostOf([comparison.matching.groupOf(side, host)]) || ownSample : 0,
    });
  }
}
