/** The one way in which two runs' sums become the figures and the intervals of a diff's rows. */
import type { FunctionGroup } from "../match/run_matching.ts";
import type { Costs } from "../run/costs.ts";
import { type Level, rollup, Sum } from "../run/rollup.ts";
import { type BySide, bySide, type SideName } from "../stats/sides.ts";
import type { Comparison } from "./comparison.ts";
import { noiseOf } from "./noise.ts";
import { type Figures, figuresOf, type InclusiveFigures, type Status, type Uncertainty } from "./rows.ts";

const NOTHING: Sum<never> = new Sum();

/** A level on both sides. What has the same key is one row. */
export class Join<Key, Site extends object> {
  readonly #comparison: Comparison;
  readonly #isInclusive: boolean;
  readonly #sum: (costs: Costs, side: SideName, isInclusive?: boolean) => Map<Key, Sum<Site>>;
  readonly #sums: BySide<Map<Key, Sum<Site>>>;
  #repeats: BySide<Map<Key, Sum<Site>>[]> | undefined;

  /** With `groups`, only those functions are looked at. */
  constructor(
    comparison: Comparison,
    levelOf: (side: SideName) => Level<Key, Site>,
    groups?: readonly FunctionGroup[],
  ) {
    this.#comparison = comparison;
    this.#isInclusive = comparison.hasStacks && !groups && levelOf("after").sitesAt !== undefined;
    this.#sum = (costs, side, isInclusive) => {
      const level = isInclusive ? levelOf(side) : { ...levelOf(side), sitesAt: undefined };
      return rollup(costs, level, groups?.flatMap((group) => group[side]));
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
    const { before, after } = bySide((side) => this.sum(side, key).inclusive);
    return { beforeInclusive: before, afterInclusive: after, inclusiveDelta: after - before };
  }

  /** Nothing for branch records. */
  samples(key: Key): { beforeSamples: number; afterSamples: number } | undefined {
    if (!this.#comparison.isSamples) return undefined;
    return { beforeSamples: this.sum("before", key).samples, afterSamples: this.sum("after", key).samples };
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
    const { host } = this.sum(side, key);
    return noise.ofRow(this.sum("after", key).cost - this.sum("before", key).cost, rowCount, {
      costs: bySide((side) => repeats[side].map((sums) => sums.get(key)?.cost ?? 0)),
      sampleCost: host ? noise.sampleCostOf([comparison.matching.groupOf(side, host)]) : 0,
    });
  }
}
