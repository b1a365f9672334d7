/** Pairs the lines of two versions of a function whose text is not at hand. */

/** What can be compared of a line; nothing for one without code. */
export type LineMarks = ReadonlySet<number | string> | undefined;

/** Tuned on the culprit benchmark: a shift of the lines must be borne out by about one line that agrees well. */
const GAP = 0.9;
const END_GAP = 0.6;
const GAP_PER_LINE = 0.01;
const ONE_SIDED = 0.25;
const UNLIKE = 0.3;
/** Beyond this many pairs of lines, the lines are paired in order. */
const MAX_CELLS = 4_000_000;

const Step = { Pair: 0, Delete: 1, Insert: 2 } as const;

/** For each old line, the index of the new one, or -1. This is Gotoh's alignment, in which a gap costs most to open. */
export function alignLines(before: readonly LineMarks[], after: readonly LineMarks[]): Int32Array {
  const partners = new Int32Array(before.length).fill(-1);
  const width = after.length + 1;
  const cells = (before.length + 1) * width;
  if (cells > MAX_CELLS) return partners.map((_, i) => i < after.length ? i : -1);
  // For each cell and last step: the best score, and the step before.
  const scores = new Float32Array(cells * 3).fill(-Infinity);
  const previous = new Uint8Array(cells * 3);
  const extend = (cell: number, step: number, from: number, gain: number, opening: number) => {
    for (let last = 0; last < 3; last++) {
      const score = scores[from * 3 + last] + gain - (last === step ? 0 : opening);
      if (score <= scores[cell * 3 + step]) continue;
      scores[cell * 3 + step] = score;
      previous[cell * 3 + step] = last;
    }
  };
  scores[Step.Pair] = 0;
  for (let i = 0; i <= before.length; i++) {
    for (let j = 0; j <= after.length; j++) {
      const cell = i * width + j;
      if (i > 0 && j > 0) extend(cell, Step.Pair, cell - width - 1, likeness(before[i - 1], after[j - 1]), 0);
      // Where a function ends is unknown, as its last lines may have no code.
      if (i > 0) extend(cell, Step.Delete, cell - width, -GAP_PER_LINE, j === after.length ? END_GAP : GAP);
      if (j > 0) extend(cell, Step.Insert, cell - 1, -GAP_PER_LINE, i === before.length ? END_GAP : GAP);
    }
  }
  const ends = [...scores.subarray((cells - 1) * 3)];
  let step = ends.indexOf(Math.max(...ends));
  for (let i = before.length, j = after.length; i > 0 || j > 0;) {
    const last = previous[(i * width + j) * 3 + step];
    if (step !== Step.Insert) i--;
    if (step !== Step.Delete) j--;
    if (step === Step.Pair) partners[i] = j;
    step = last;
  }
  return partners;
}

function likeness(before: LineMarks, after: LineMarks): number {
  if (!before || !after) return before || after ? -ONE_SIDED : 0;
  let shared = 0;
  for (const mark of before) if (after.has(mark)) shared++;
  // Marks that two lines share say more than marks that the optimiser left to only one.
  return shared === 0 ? -UNLIKE : Math.min(shared, 3) / 3 + shared / (before.size + after.size - shared);
}
