/** How alike two sample profiles are, by the measures of `llvm-profdata overlap --sample`. */
import type { Count } from "../io/count.ts";
import { addWrapping } from "../profile/contract/summary.ts";
import { NONE } from "../profile/sample/node_store.ts";
import type { SampleProfile } from "../profile/sample/sample_profile.ts";
import { INLINEE, LINE, type SampleTree } from "../profile/sample/sample_tree.ts";
import { type LineStatistics, lineStatistics } from "../profile/sample/statistics.ts";
import { SamplePairing } from "./sample_pairing.ts";

/** How many things are on both sides, and on one alone. */
export interface SideCounts {
  both: number;
  onlyBefore: number;
  onlyAfter: number;
}

/** Sums over lines: of the smaller count, of the larger, and of the counts of lines that the other side lacks. */
export interface SharedSamples {
  shared: number;
  union: number;
  onlyBefore: number;
  onlyAfter: number;
}

export interface SampleFunctionOverlap extends SharedSamples {
  /** The function in each side's tree, or `NONE`. */
  beforeNode: number;
  afterNode: number;
  before: LineStatistics;
  after: LineStatistics;
  /** From 0 to 1: how alike its lines' shares of it are, lessened by how far its share of the profile moved. */
  similarity: number;
}

export interface SampleOverlap extends SharedSamples {
  /** From 0 to 1: the functions' similarities, weighted by their mean shares. */
  similarity: number;
  beforeSum: Count;
  afterSum: Count;
  functions: SampleFunctionOverlap[];
  allFunctions: SideCounts;
  hotFunctions: SideCounts;
  hotLines: SideCounts;
}

/** Rounding errors below this do not show in three decimals of a percentage. */
const EPSILON = 0.000005;
const NO_LINES: LineStatistics = { sum: 0, max: 0, hot: 0 };

const share = (part: Count, whole: Count) => whole > 0 ? Number(part) / Number(whole) : 0;

export function sampleOverlap(before: SampleProfile, after: SampleProfile): SampleOverlap {
  const comparison = new LineComparison(before, after);
  const functions = comparison.pairing.functions().map(([a, b]) => comparison.compareFunction(a, b));
  const sum = (side: "before" | "after") => functions.reduce((sum: Count, fn) => addWrapping(sum, fn[side].sum), 0);
  const overlap: SampleOverlap = {
    ...noSamples(),
    similarity: 0,
    beforeSum: sum("before"),
    afterSum: sum("after"),
    functions,
    allFunctions: emptyTally(),
    hotFunctions: emptyTally(),
    hotLines: comparison.hotLines,
  };
  for (const fn of functions) {
    const beforeShare = share(fn.before.sum, overlap.beforeSum);
    const afterShare = share(fn.after.sum, overlap.afterSum);
    fn.similarity *= 1 - Math.abs(beforeShare - afterShare);
    overlap.similarity += fn.similarity * (beforeShare + afterShare) / 2;
    for (const field of ["shared", "union", "onlyBefore", "onlyAfter"] as const) overlap[field] += fn[field];
    count(overlap.allFunctions, fn.beforeNode !== NONE, fn.afterNode !== NONE);
    count(overlap.hotFunctions, ...comparison.areHot(fn));
  }
  if (Math.abs(overlap.similarity - 1) < EPSILON) overlap.similarity = 1;
  if (overlap.beforeSum === 0 || overlap.afterSum === 0) overlap.similarity = 0;
  return overlap;
}

class LineComparison {
  readonly pairing: SamplePairing;
  readonly hotLines = emptyTally();
  readonly #before: SampleTree;
  readonly #after: SampleTree;
  readonly #beforeHot: Count;
  readonly #afterHot: Count;

  constructor(before: SampleProfile, after: SampleProfile) {
    this.pairing = new SamplePairing(before, after);
    this.#before = before.tree;
    this.#after = after.tree;
    this.#beforeHot = before.summary().hotThreshold;
    this.#afterHot = after.summary().hotThreshold;
  }

  /** Its similarity is that of its lines alone. */
  compareFunction(beforeNode: number, afterNode: number): SampleFunctionOverlap {
    const [before, after] = this.#statistics(beforeNode, afterNode);
    const fn: SampleFunctionOverlap = { ...noSamples(), beforeNode, afterNode, before, after, similarity: 0 };
    const similarity = (2 - this.#distance(fn, beforeNode, afterNode)) / 2;
    if (beforeNode !== NONE && afterNode !== NONE && Math.abs(similarity) >= EPSILON) fn.similarity = similarity;
    return fn;
  }

  areHot(fn: SampleFunctionOverlap): [before: boolean, after: boolean] {
    return [
      fn.beforeNode !== NONE && fn.before.max >= this.#beforeHot,
      fn.afterNode !== NONE && fn.after.max >= this.#afterHot,
    ];
  }

  /** The sum of the differences between the lines' shares of the function. A body of one side alone is one line. */
  #distance(fn: SampleFunctionOverlap, a: number, b: number): number {
    if (a === NONE || b === NONE) {
      const [before, after] = this.#statistics(a, b);
      return this.#addLine(
        fn,
        a === NONE ? undefined : before.sum,
        b === NONE ? undefined : after.sum,
        before.hot + after.hot,
      );
    }
    let distance = 0;
    for (const [x, y] of this.pairing.children(a, b, LINE)) {
      distance += this.#addLine(
        fn,
        x === NONE ? undefined : this.#before.count(x),
        y === NONE ? undefined : this.#after.count(y),
        1,
      );
    }
    for (const [x, y] of this.pairing.children(a, b, INLINEE)) distance += this.#distance(fn, x, y);
    return distance;
  }

  #addLine(fn: SampleFunctionOverlap, before: Count | undefined, after: Count | undefined, hotLines: number): number {
    const a = Number(before ?? 0);
    const b = Number(after ?? 0);
    if (after === undefined) fn.onlyBefore += a;
    if (before === undefined) fn.onlyAfter += b;
    fn.shared += Math.min(a, b);
    fn.union += Math.max(a, b);
    count(this.hotLines, (before ?? 0) >= this.#beforeHot, (after ?? 0) >= this.#afterHot, hotLines);
    return Math.abs(share(a, fn.before.sum) - share(b, fn.after.sum));
  }

  #statistics(a: number, b: number): [LineStatistics, LineStatistics] {
    return [
      a === NONE ? NO_LINES : lineStatistics(this.#before, a, this.#beforeHot),
      b === NONE ? NO_LINES : lineStatistics(this.#after, b, this.#afterHot),
    ];
  }
}

function noSamples(): SharedSamples {
  return { shared: 0, union: 0, onlyBefore: 0, onlyAfter: 0 };
}

function emptyTally(): SideCounts {
  return { both: 0, onlyBefore: 0, onlyAfter: 0 };
}

function count(tally: SideCounts, before: boolean, after: boolean, amount = 1): void {
  if (before || after) tally[before && after ? "both" : before ? "onlyBefore" : "onlyAfter"] += amount;
}
