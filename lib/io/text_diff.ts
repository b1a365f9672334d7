import { diffArrays } from "npm:diff@10.0.1/lib/diff/array.js";

/** A run of changed lines with the unchanged ones around it, as in a unified diff. */
export interface Hunk {
  /** `@@ -3,7 +3,8 @@` */
  header: string;
  /** Each starts with a space, `-` or `+`. */
  lines: string[];
}

/** The search takes time in the square of the number of edits: about half a second for this many. */
const MAX_EDITS = 3000;

/**
 * For each line of `before`, the index of the same line in `after`, or -1. The pairs keep their order. They are as many
 * as possible, unless the texts differ by thousands of edits: then some may be missed.
 */
export function commonLines<Line>(before: readonly Line[], after: readonly Line[]): Int32Array {
  const partners = new Int32Array(before.length).fill(-1);
  const pairSlices = (beforeStart: number, beforeEnd: number, afterStart: number, afterEnd: number) => {
    const [old, current] = [before.slice(beforeStart, beforeEnd), after.slice(afterStart, afterEnd)];
    const shared = new Set(old).intersection(new Set(current));
    // Lines that only one side has are edits that the search never visits.
    const unshared = [...old, ...current].filter((line) => !shared.has(line)).length;
    const changes = diffArrays(old, current, { maxEditLength: MAX_EDITS + unshared });
    if (!changes) {
      const [oldCut, currentCut] = cutPoint(old, current);
      pairSlices(beforeStart, beforeStart + oldCut, afterStart, afterStart + currentCut);
      pairSlices(beforeStart + oldCut, beforeEnd, afterStart + currentCut, afterEnd);
      return;
    }
    for (const { added, removed, count } of changes) {
      if (added) afterStart += count;
      else if (removed) beforeStart += count;
      else for (let i = 0; i < count; i++) partners[beforeStart++] = afterStart++;
    }
  };
  pairSlices(0, before.length, 0, after.length);
  return partners;
}

/** Where to split two texts that are too different to compare whole: at a line near the middle that each has once. */
function cutPoint<Line>(before: readonly Line[], after: readonly Line[]): [number, number] {
  const inBefore = uniqueLines(before);
  const inAfter = uniqueLines(after);
  for (let at = before.length >> 1; at > before.length >> 2; at--) {
    if (inBefore.has(before[at]) && inAfter.has(before[at])) return [at, inAfter.get(before[at])!];
  }
  return [before.length >> 1, after.length >> 1];
}

/** The index of each line that occurs exactly once. */
export function uniqueLines<Line>(lines: readonly Line[]): Map<Line, number> {
  const indexes = new Map<Line, number>();
  lines.forEach((line, index) => indexes.set(line, indexes.has(line) ? -1 : index));
  for (const [line, index] of indexes) if (index < 0) indexes.delete(line);
  return indexes;
}

/** The hunks that `diff -U context` would print; none for equal texts. Lines come without their line breaks. */
export function unifiedDiff(before: readonly string[], after: readonly string[], context = 3): Hunk[] {
  const groups: Edit[][] = [];
  for (const edit of edits(commonLines(before, after), after.length)) {
    const last = groups.at(-1);
    if (last && edit.beforeStart - last.at(-1)!.beforeEnd <= 2 * context) last.push(edit);
    else groups.push([edit]);
  }
  return groups.map((group) => {
    const first = group[0];
    const last = group.at(-1)!;
    const lead = Math.min(context, first.beforeStart);
    const trail = Math.min(context, before.length - last.beforeEnd);
    const lines: string[] = [];
    const add = (mark: string, text: readonly string[], start: number, end: number) => {
      for (let at = start; at < end; at++) lines.push(mark + text[at]);
    };
    let shown = first.beforeStart - lead;
    for (const edit of group) {
      add(" ", before, shown, edit.beforeStart);
      add("-", before, edit.beforeStart, shown = edit.beforeEnd);
      add("+", after, edit.afterStart, edit.afterEnd);
    }
    add(" ", before, shown, shown + trail);
    const old = span(first.beforeStart - lead, last.beforeEnd + trail);
    return { header: `@@ -${old} +${span(first.afterStart - lead, last.afterEnd + trail)} @@`, lines };
  });
}

/** Lines `beforeStart..beforeEnd` gave way to `afterStart..afterEnd`. Either may be empty. */
export interface Edit {
  beforeStart: number;
  beforeEnd: number;
  afterStart: number;
  afterEnd: number;
}

/** The gaps between the pairs that `commonLines` found. */
export function edits(partners: Int32Array, afterLength: number): Edit[] {
  const found: Edit[] = [];
  for (let beforeStart = 0, afterStart = 0; beforeStart <= partners.length;) {
    let beforeEnd = beforeStart;
    while (partners[beforeEnd] === -1) beforeEnd++;
    const afterEnd = beforeEnd < partners.length ? partners[beforeEnd] : afterLength;
    if (beforeEnd > beforeStart || afterEnd > afterStart) found.push({ beforeStart, beforeEnd, afterStart, afterEnd });
    beforeStart = beforeEnd + 1;
    afterStart = afterEnd + 1;
  }
  return found;
}

/** POSIX writes one line as its number alone, and an empty span with the number of the line before it. */
function span(start: number, end: number): string {
  return end - start === 1 ? `${end}` : `${end === start ? start : start + 1},${end - start}`;
}
