/** Whether nearly all of a program changed alike, as it does with more input or on a slower machine. */
import type { Comparison } from "../../diff/comparison.ts";
import { type BySide, bySide } from "../../stats/sides.ts";

/** The functions with this share of the cost are looked at. So many must have changed alike, with this share of theirs. */
const MIN_PART = 0.02;
const MIN_ALIKE = 3;
const ALIKE_SHARE = 2 / 3;
/** Smaller changes of the total are left to the noise model. */
const MIN_FACTOR = 1.15;

export function isEvenChange(comparison: Comparison): boolean {
  const parts = comparison.groups.map((group) => bySide((side) => comparison.cost(side, group)))
    .filter(({ before }) => before > comparison.before.total * MIN_PART);
  const alike = parts.filter((part) => Math.abs(paceOf(part, comparison) - 1) < 1 / 2);
  const sum = (all: typeof parts) => all.reduce((sum, { before }) => sum + before, 0);
  return Math.abs(Math.log(comparison.after.total / comparison.before.total)) > Math.log(MIN_FACTOR) &&
    alike.length >= MIN_ALIKE && sum(alike) > sum(parts) * ALIKE_SHARE;
}

/** 1 for a cost that changed by the same factor as the total, 2 for one that did so twice, and 0 for no change. */
export function paceOf({ before, after }: BySide<number>, comparison: Comparison): number {
  return Math.log(after / before) / Math.log(comparison.after.total / comparison.before.total);
}
