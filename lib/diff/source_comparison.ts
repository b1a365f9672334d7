import { isSameCode } from "../match/functions/same_code.ts";
import { follow, type LinePairing } from "../match/source/line_pairing.ts";
import { isDistinctive } from "../match/source/line_text_pairing.ts";
import { PartSum, SourceCosts, sourceCostsOf, type SourcePart } from "../run/source_costs.ts";
import type { WrittenFunction } from "../run/source_map.ts";
import { type BySide, bySide, inOrder, otherSide, type SideName, SIDES } from "../stats/sides.ts";
import type { Comparison, FunctionGroup } from "./comparison.ts";
import { FunctionPairs } from "./source_functions.ts";

/** Stands for one row: the parts of either run that have the same key are added up. */
export type SourceKey = object;

/** The parts of both runs that make one row. */
export type RowSums = BySide<PartSum>;

/** The other build's line for a part's. */
export interface Counterpart {
  file: string;
  line: number;
  isSame: boolean;
}

const memos = new WeakMap<Comparison, SourceComparison>();

export function sourceComparisonOf(comparison: Comparison): SourceComparison {
  return memos.getOrInsertComputed(comparison, () => new SourceComparison(comparison));
}

/** Sorts two runs' parts into the rows of the tables by line and by source function. */
export class SourceComparison {
  readonly comparison: Comparison;
  readonly sources: BySide<SourceCosts>;
  readonly functions: FunctionPairs;
  /** Whether any lines have been paired by offset, for want of their text. */
  usedOffsets = false;
  /** By the after side's line, or by the before side's for one that was removed. */
  readonly #lineKeys = bySide(() => new Map<string, Map<number, SourceKey>>());
  readonly #offsets = new Map<WrittenFunction, LinePairing>();
  readonly #undescribed = new Map<FunctionGroup, boolean>();
  readonly #sameCode = new Map<FunctionGroup, boolean>();

  /** With `groups`, only those functions' debug information is read. */
  constructor(comparison: Comparison, groups?: readonly FunctionGroup[]) {
    this.comparison = comparison;
    this.sources = bySide((side) =>
      groups
        ? new SourceCosts(comparison[side], groups.flatMap((group) => comparison.runs(side, group)))
        : sourceCostsOf(comparison[side])
    );
    this.functions = new FunctionPairs(comparison, this.sources);
  }

  /** Adds up every part of both runs under its key. */
  sum(keyOf: (side: SideName, part: SourcePart) => SourceKey): Map<SourceKey, RowSums> {
    const sums = new Map<SourceKey, RowSums>();
    const empty = () => bySide(() => new PartSum());
    for (const side of SIDES) {
      for (const part of this.sources[side].parts) sums.getOrInsertComputed(keyOf(side, part), empty)[side].add(part);
    }
    return sums;
  }

  /** The row by source function. The part may also be one of a single repeat, as for `lineKey`. */
  functionKey(side: SideName, part: SourcePart): SourceKey {
    if (!this.isDescribed(side, part)) return this.comparison.groupOf(side, part.host);
    return side === "before" && this.functions.partner(side, part.function) || part.function;
  }

  /** The row by line. What has no line is a row for each function. */
  lineKey(side: SideName, part: SourcePart): SourceKey {
    if (!this.hasLine(side, part)) return this.functionKey(side, part);
    const counterpart = side === "before" ? this.counterpart(side, part) : undefined;
    const { file, line } = counterpart ?? part;
    return this.#lineKeys[counterpart ? "after" : side].getOrInsertComputed(file, () => new Map())
      .getOrInsertComputed(line, () => ({}));
  }

  /** Whether a part has debug information, and so has the other build's function: half a comparison would mislead. */
  isDescribed(side: SideName, part: SourcePart): boolean {
    if (part.frames.length === 0) return false;
    return !this.#undescribed.getOrInsertComputed(
      this.comparison.groupOf(side, part.host),
      (group) =>
        SIDES.some((side) => {
          const { debugInfo } = this.comparison[side].binary;
          return group[side].length > 0 && !group[side].some(({ start }) => debugInfo.covers(start));
        }),
    );
  }

  hasLine(side: SideName, part: SourcePart): boolean {
    return part.line > 0 && this.isDescribed(side, part);
  }

  /** The other build's line for a part that has one; nothing if it was added or removed. */
  counterpart(side: SideName, part: SourcePart): Counterpart | undefined {
    const { function: fn, line: ownLine } = part;
    const { files } = this.functions;
    const partner = this.functions.partner(side, fn);
    const isInBody = part.file === fn.file && fn.line > 0 && ownLine >= fn.line;
    const file = isInBody && partner?.file || files.partner(side, part.file);
    if (!file) return undefined;
    const paths = inOrder(side, part.file, file);
    const byContent = files.byContent(...paths);
    if (!byContent && isInBody && !partner) return undefined;
    const pairing = byContent ??
      (isInBody ? this.#byOffset(...inOrder(side, fn, partner!)) : files.byFileOffset(...paths));
    this.usedOffsets ||= !byContent;
    const found = follow(pairing, side, ownLine);
    if (!found) return undefined;
    if (isInBody && !partner && !follow(pairing, side, fn.line)?.isSame) {
      // The function came or went. A statement of it may have moved, but its braces are not those of its successor.
      const text = this.sources[side].map.texts.text(part.file, ownLine) ?? "";
      if (!found.isSame || !isDistinctive(text)) return undefined;
    }
    // The columns in a line table also vary with which other code was read, so equal machine code overrules them.
    return { file, line: found.line, isSame: found.isSame || (!byContent && this.#hasSameHost(side, part)) };
  }

  #byOffset(before: WrittenFunction, after: WrittenFunction): LinePairing {
    return this.#offsets.getOrInsertComputed(before, () => {
      const span = Math.max(this.functions.span("before", before), this.functions.span("after", after));
      return this.functions.files.byOffset(before, after, span);
    });
  }

  #hasSameHost(side: SideName, { host }: SourcePart): boolean {
    return this.#sameCode.getOrInsertComputed(
      this.comparison.groupOf(side, host),
      (group) =>
        group[otherSide(side)].some((partner) => isSameCode(...inOrder(side, host, partner), this.comparison.matching)),
    );
  }
}
