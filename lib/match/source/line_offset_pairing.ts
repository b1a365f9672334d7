import { commonLines, uniqueLines } from "../../io/text_diff.ts";
import { type LinePairing, Partners } from "./line_pairing.ts";

/** A function's lines as the line table shows them, from its first on. */
export interface LineShapes {
  firstLine: number;
  /** For each line, the bits of the columns that have code; 0 for a line without code. */
  shapes: readonly number[];
}

/** Two of a shape's 30 bits, by the remainders of two numbers without a common factor: below 221, no two columns have the same. */
export function columnBits(column: number): number {
  return 1 << column % 17 | 1 << 17 + column % 13;
}

/**
 * Pairs the lines of two versions of a function without their text: by their offset from its first line. Lines that
 * were inserted or deleted would put all later ones out of step, so the offset is corrected where the shapes prove it:
 * where two lines in a row, each with a shape that no other line has, have shifted by the same amount.
 */
export function pairByOffset(before: LineShapes, after: LineShapes): LinePairing {
  const old = before.shapes;
  const current = after.shapes;
  const partners = new Partners(old.length, current.length);
  let start = 0;
  let shift = 0;
  for (const anchor of provenAnchors(old, current)) {
    // Of the lines between two anchors, the first go with the one above, and the last with the one below.
    const deleted = Math.max(0, shift - anchor.shift);
    const agrees = (index: number, by: number) => Number(old[index] === current[index + by]);
    let cut = start;
    for (let index = start, gain = 0, bestGain = 0; index + deleted < anchor.index; index++) {
      gain += agrees(index, shift) - agrees(index + deleted, anchor.shift);
      if (gain >= bestGain) [cut, bestGain] = [index + 1, gain];
    }
    partners.pairRun(start, cut, shift);
    partners.pairRun(cut + deleted, anchor.index + 1, anchor.shift);
    [start, shift] = [anchor.index + 1, anchor.shift];
  }
  partners.pairRun(start, old.length, shift);
  return partners.asLines(old, before.firstLine, current, after.firstLine);
}

function provenAnchors(before: readonly number[], after: readonly number[]): { index: number; shift: number }[] {
  if (before.every((shape, i) => shape === after[i])) return [];
  const inBefore = uniqueLines(before);
  const inAfter = uniqueLines(after);
  const shared = (shapes: Map<number, number>) =>
    [...shapes.keys()].filter((shape) => shape !== 0 && inBefore.has(shape) && inAfter.has(shape));
  const old = shared(inBefore);
  const inOrder = commonLines(old, shared(inAfter));
  const anchors = old.filter((_, i) => inOrder[i] >= 0)
    .map((shape) => ({ index: inBefore.get(shape)!, shift: inAfter.get(shape)! - inBefore.get(shape)! }));
  return anchors.filter(({ shift }, i) => shift === anchors[i - 1]?.shift || shift === anchors[i + 1]?.shift);
}
