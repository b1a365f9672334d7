import type { SideName } from "../../stats/sides.ts";

/** Which line of one version of some source is which of another. Lines count from 1. */
export interface LinePairing {
  toAfter(beforeLine: number): number | undefined;
  toBefore(afterLine: number): number | undefined;
  /** Whether a pair of lines is unchanged, as far as can be told. */
  isSame(beforeLine: number, afterLine: number): boolean;
}

/** For a file that did not change. */
export const SAME_LINES: LinePairing = { toAfter: (line) => line, toBefore: (line) => line, isSame: () => true };

/** The other side's line for a line of one side. */
export function follow(
  pairing: LinePairing,
  side: SideName,
  own: number,
): { line: number; isSame: boolean } | undefined {
  const line = side === "before" ? pairing.toAfter(own) : pairing.toBefore(own);
  if (line === undefined) return undefined;
  return { line, isSame: side === "before" ? pairing.isSame(own, line) : pairing.isSame(line, own) };
}

/** Pairs of indexes into two lists, each index in at most one pair. */
export class Partners {
  /** For each index, its partner or -1. */
  readonly ofBefore: Int32Array;
  readonly ofAfter: Int32Array;

  constructor(beforeLength: number, afterLength: number) {
    this.ofBefore = new Int32Array(beforeLength).fill(-1);
    this.ofAfter = new Int32Array(afterLength).fill(-1);
  }

  /** False outside the lists too. */
  areFree(before: number, after: number): boolean {
    return this.ofBefore[before] === -1 && this.ofAfter[after] === -1;
  }

  pair(before: number, after: number): void {
    this.ofBefore[before] = after;
    this.ofAfter[after] = before;
  }

  /** Pairs each index from `start` up to `end` with the one `shift` further on, where both are free. */
  pairRun(start: number, end: number, shift: number): void {
    for (let index = start; index < end; index++) {
      if (this.areFree(index, index + shift)) this.pair(index, index + shift);
    }
  }

  /** As lines, where the lists start at the given lines and hold what tells whether a line changed. */
  asLines<Key>(before: readonly Key[], beforeStart: number, after: readonly Key[], afterStart: number): LinePairing {
    const lineOf = (index: number, start: number) => index >= 0 ? start + index : undefined;
    return {
      toAfter: (line) => lineOf(this.ofBefore[line - beforeStart], afterStart),
      toBefore: (line) => lineOf(this.ofAfter[line - afterStart], beforeStart),
      isSame: (beforeLine, afterLine) => before[beforeLine - beforeStart] === after[afterLine - afterStart],
    };
  }
}
