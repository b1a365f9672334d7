import { commonLines, type Edit, edits, uniqueLines } from "../../io/text_diff.ts";
import { type LinePairing, Partners } from "./line_pairing.ts";

/** Two lines are one line, edited, if they share this much of their tokens. */
const MIN_SIMILARITY = 0.5;
/** An edit with more combinations of lines than this is a rewrite, in which likeness means little. */
const MAX_COMBINATIONS = 2500;

/**
 * Pairs the lines of two texts, whatever their white space. A plain diff keeps the order of lines, and so loses a
 * function that moved past another. So lines that each text has once are paired first, wherever they are, with their
 * equal neighbours. The diff then runs on what lies between, and what it calls replaced is paired by likeness.
 */
export function pairByText(beforeText: readonly string[], afterText: readonly string[]): LinePairing {
  const [before, after] = [beforeText, afterText].map((text) => text.map((line) => tokensOf(line).join(" ")));
  const partners = new Partners(before.length, after.length);
  const { ofBefore, ofAfter } = partners;
  const uniqueAfter = uniqueLines(after);
  for (const [line, index] of uniqueLines(before)) {
    if (uniqueAfter.has(line) && isDistinctive(line)) partners.pair(index, uniqueAfter.get(line)!);
  }
  const extend = (index: number, step: number) => {
    const next = index + step;
    const partner = ofBefore[index] + step;
    if (ofBefore[index] >= 0 && partners.areFree(next, partner) && before[next] === after[partner]) {
      partners.pair(next, partner);
    }
  };
  // Downwards first, because a closing brace belongs to what is above it.
  for (let index = 0; index < before.length; index++) extend(index, 1);
  for (let index = before.length - 1; index >= 0; index--) extend(index, -1);

  for (const [beforeStart, beforeEnd] of freeRuns(ofBefore)) {
    const afterStart = beforeStart === 0 ? 0 : ofBefore[beforeStart - 1] + 1;
    let afterEnd = afterStart;
    while (ofAfter[afterEnd] === -1) afterEnd++;
    pairGap({ beforeStart, beforeEnd, afterStart, afterEnd }, before, after, partners);
  }
  // At the top of a block that moved, only the line below a gap leads to its counterpart.
  for (const [beforeStart, beforeEnd] of freeRuns(ofBefore)) {
    const afterEnd = beforeEnd === before.length ? after.length : ofBefore[beforeEnd];
    let afterStart = afterEnd;
    while (ofAfter[afterStart - 1] === -1) afterStart--;
    pairGap({ beforeStart, beforeEnd, afterStart, afterEnd }, before, after, partners);
  }
  return partners.asLines(before, 1, after, 1);
}

/** Whether a line says enough to be known by its text alone, as `}` and `break;` do not. */
export function isDistinctive(line: string): boolean {
  return /\w\W+\w/.test(line);
}

function tokensOf(line: string): string[] {
  return line.match(/\w+|\S/g) ?? [];
}

function freeRuns(partners: Int32Array): [start: number, end: number][] {
  const runs: [number, number][] = [];
  for (let start = partners.indexOf(-1), end; start >= 0; start = partners.indexOf(-1, end)) {
    for (end = start; partners[end] === -1;) end++;
    runs.push([start, end]);
  }
  return runs;
}

function pairGap(gap: Edit, before: string[], after: string[], partners: Partners): void {
  if (gap.afterStart === gap.afterEnd) return;
  const old = before.slice(gap.beforeStart, gap.beforeEnd);
  const current = after.slice(gap.afterStart, gap.afterEnd);
  const common = commonLines(old, current);
  const pair = (i: number, j: number) => partners.pair(gap.beforeStart + i, gap.afterStart + j);
  common.forEach((j, i) => j >= 0 && pair(i, j));
  for (const edit of edits(common, current.length)) pairEdited(edit, old, current, pair);
}

/** Pairs the two most alike lines, then those above and those below. Failing that, equally many pair in order. */
function pairEdited(edit: Edit, before: string[], after: string[], pair: (i: number, j: number) => void): void {
  const { beforeStart, beforeEnd, afterStart, afterEnd } = edit;
  const removed = beforeEnd - beforeStart;
  const added = afterEnd - afterStart;
  let best = { i: -1, j: -1, similarity: 0 };
  if (removed * added <= MAX_COMBINATIONS) {
    const tokenSets = (lines: string[]) => lines.map((line) => new Set(line.split(" ")));
    const candidates = tokenSets(after.slice(afterStart, afterEnd));
    tokenSets(before.slice(beforeStart, beforeEnd)).forEach((tokens, i) => {
      candidates.forEach((others, j) => {
        const similarity = 2 * tokens.intersection(others).size / (tokens.size + others.size);
        if (similarity > best.similarity) best = { i: beforeStart + i, j: afterStart + j, similarity };
      });
    });
  }
  if (best.similarity >= MIN_SIMILARITY) {
    pair(best.i, best.j);
    pairEdited({ ...edit, beforeEnd: best.i, afterEnd: best.j }, before, after, pair);
    pairEdited({ ...edit, beforeStart: best.i + 1, afterStart: best.j + 1 }, before, after, pair);
  } else if (removed === added) {
    for (let offset = 0; offset < added; offset++) pair(beforeStart + offset, afterStart + offset);
  }
}
