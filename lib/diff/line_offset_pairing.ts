import { commonLines, uniqueLines } from "../io/text_diff.ts";
import { type LinePairing, Partners } from "./line_pairing.ts";

/** A function's lines as the line table shows them, from its first on. */
export interface LineShapes {
  firstLine: number;
  /** For each line, the columns that have code, as text; empty for a line without code. */
  shapes: readonly string[];
}

/**
 * Pairs the lines of two versions of a function without their text: by their offset from its first line. Lines that
 * were inserted or deleted would put all later ones out of step, so the offset is corrected where the shapes prove it:
 * where two lines in a row, each with a shape that no other line has, have shifted by the same amount.
 */
export function pairByOffset(before: LineShapes, after: LineShapes): LinePairing {
  const old = before.shapes, current = after.shapes, partners = new Partners(old.length, current.length);
  const pairRun = (start: number, end: number, shift: number) => {
    for (let index = start; index < end; index++) {
      if (partners.areFree(index, index + shift)) partners.pair(index, index + shift);
    }
  };
  let start = 0, shift = 0;
  for (const anchor of provenAnchors(old, current)) {
    // Of the lines between two anchors, the first go with the one above, and the last with the one below.
    const deleted = Math.max(0, shift - anchor.shift),
      agrees = (index: number, by: number) => Number(old[index] === current[index + by]);
    let cut = start;
    for (let index = start, gain = 0, bestGain = 0; index + deleted < anchor.index; index++) {
      gain += agrees(index, shift) - agrees(index + deleted, anchor.shift);
      if (gain >= bestGain) [cut, bestGain] = [index + 1, gain];
    }
    pairRun(start, cut, shift);
    pairRun(cut + deleted, anchor.index + 1, anchor.shift);
    [start, shift] = [anchor.index + 1, anchor.shift];
  }
  pairRun(start, old.length, shift);
  return partners.asLines(old, before.firstLine, current, after.firstLine);
}

function provenAnchors(before: readonly string[], after: readonly string[]): { index: number; shift: number }[] {
  const inBefore = uniqueLines(before), inAfter = uniqueLines(after);
  const shared = (shapes: Map<string, number>) =>
    [...shapes.keys()].filter((shape) => shape !== "" && inBefore.has(shape) && inAfter.has(shape));
  const old = shared(inBefore), inOrder = commonLines(old, shared(inAfter));
  const anchors = old.filter((_, i) => inOrder[i] >= 0)
    .map((shape) => ({ index: inBefore.get(shape)!, shift: inAfter.get(shape)! - inBefore.get(shape)! }));
  return anchors.filter(({ shift }, i) => shift === anchors[i - 1]?.shift || shift === anchors[i + 1]?.shift);
}
