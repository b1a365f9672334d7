import type { BinaryFunction } from "../../binary/binary_function.ts";
import { hasCode } from "../../module/module.ts";
import { SourceCosts, sourceCostsOf } from "../../run/source_costs.ts";
import type { SourcePosition, WrittenFunction } from "../../run/source_map.ts";
import { type BySide, bySide, inOrder, otherSide, type SideName, SIDES } from "../../stats/sides.ts";
import { demangle } from "../../symbols/demangle.ts";
import { withoutCloneSuffix } from "../../symbols/suffix.ts";
import type { CodeGroup, FunctionGroup, RunMatching } from "../run_matching.ts";
import { follow, type LinePairing } from "./line_pairing.ts";
import { isDistinctive } from "./line_text_pairing.ts";
import { FunctionPairs } from "./source_functions.ts";

/** Stands for one row: the positions of either run that have the same key are added up. */
export type SourceKey = object;

/** The other build's line for a position's. */
export interface Counterpart {
  file: string;
  line: number;
  isSame: boolean;
}

const memos = new WeakMap<RunMatching, SourceComparison>();

export function sourceComparisonOf(matching: RunMatching): SourceComparison {
  return memos.getOrInsertComputed(matching, () => new SourceComparison(matching));
}

/** Sorts two runs' positions into the rows of the tables by line and by source function. */
export class SourceComparison {
  readonly matching: RunMatching;
  readonly sources: BySide<SourceCosts>;
  readonly functions: FunctionPairs;
  /** Whether any lines have been paired by offset, for want of their text. */
  usedOffsets = false;
  /** By the after side's line, or by the before side's for one that was removed. */
  readonly #lineKeys = bySide(() => new Map<string, Map<number, SourceKey>>());
  readonly #offsets = new Map<WrittenFunction, LinePairing>();
  readonly #undescribed = new Map<CodeGroup, boolean>();
  readonly #sameCode = new Map<CodeGroup, boolean>();

  /** With `groups`, only those functions' debug information is read. `hasInliners` is as for `SourceCosts`. */
  constructor(matching: RunMatching, groups?: readonly FunctionGroup[], { hasInliners = false } = {}) {
    this.matching = matching;
    this.sources = bySide((side) =>
      groups || hasInliners
        ? new SourceCosts(matching[side], { hosts: groups?.flatMap((group) => group[side]), hasInliners })
        : sourceCostsOf(matching[side])
    );
    this.functions = new FunctionPairs(matching, this.sources);
  }

  /** The row by source function. The position may also be one of a single repeat, as for `lineKey`. */
  functionKey(side: SideName, position: SourcePosition): SourceKey {
    if (!this.isDescribed(side, position)) return this.matching.groupOf(side, position.host);
    return side === "before" && this.functions.partner(side, position.function) || position.function;
  }

  /** The row by line. What has no line is a row for each function. */
  lineKey(side: SideName, position: SourcePosition): SourceKey {
    if (!this.hasLine(side, position)) return this.functionKey(side, position);
    const counterpart = side === "before" ? this.counterpart(side, position) : undefined;
    const { file, line } = counterpart ?? position;
    return this.#lineKeys[counterpart ? "after" : side].getOrInsertComputed(file, () => new Map())
      .getOrInsertComputed(line, () => ({}));
  }

  /**
   * Whether a position has debug information, and so has the other build's function: half a comparison would mislead.
   * So would that of code which a linker folded, as it tells of only one of the functions that share the code.
   */
  isDescribed(side: SideName, position: SourcePosition): boolean {
    if (position.frames.length === 0 || !hasCode(position.host)) return false;
    const lacks = (group: CodeGroup) =>
      SIDES.some((side) =>
        group[side].length > 0 && !group[side].some(({ binary, start }) => binary.debugInfo.covers(start))
      ) || this.#isFoldedOtherwise(group);
    return !this.#undescribed.getOrInsertComputed(this.matching.groupOf(side, position.host), lacks);
  }

  /** Whether some of the functions share code, and the two builds do not describe the same ones of them. */
  #isFoldedOtherwise(group: CodeGroup): boolean {
    const isShared = ({ aliases }: BinaryFunction) =>
      aliases.length > 1 && new Set(aliases.map((alias) => demangle(withoutCloneSuffix(alias)))).size > 1;
    if (SIDES.some((side) => group[side].length === 0) || !SIDES.some((side) => group[side].some(isShared))) {
      return false;
    }
    const described = bySide((side) => new Set(group[side].map((fn) => this.sources[side].map.ownFunction(fn).name)));
    return described.before.symmetricDifference(described.after).size > 0;
  }

  hasLine(side: SideName, position: SourcePosition): boolean {
    return position.line > 0 && this.isDescribed(side, position);
  }

  /** The other build's line for a position that has one; nothing if it was added or removed. */
  counterpart(side: SideName, position: SourcePosition): Counterpart | undefined {
    const { function: fn, line: ownLine } = position;
    const { files } = this.functions;
    const partner = this.functions.partner(side, fn);
    const isInBody = position.file === fn.file && fn.line > 0 && ownLine >= fn.line;
    const file = isInBody && partner?.file || files.partner(side, position.file);
    if (!file) return undefined;
    const paths = inOrder(side, position.file, file);
    const byContent = files.byContent(...paths);
    if (!byContent && isInBody && !partner) return undefined;
    const pairing = byContent ??
      (isInBody ? this.#byOffset(...inOrder(side, fn, partner!)) : files.byFileOffset(...paths));
    this.usedOffsets ||= !byContent;
    const found = follow(pairing, side, ownLine);
    if (!found) return undefined;
    if (isInBody && !partner && !follow(pairing, side, fn.line)?.isSame) {
      // The function came or went. A statement of it may have moved, but its braces are not those of its successor.
      const text = this.sources[side].map.file(position.file)?.lines[ownLine - 1]?.trim() ?? "";
      if (!found.isSame || !isDistinctive(text)) return undefined;
    }
    // The columns in a line table also vary with which other code was read, so equal machine code overrules them.
    return { file, line: found.line, isSame: found.isSame || (!byContent && this.#hasSameHost(side, position)) };
  }

  #byOffset(before: WrittenFunction, after: WrittenFunction): LinePairing {
    return this.#offsets.getOrInsertComputed(before, () => {
      const span = Math.max(this.functions.span("before", before), this.functions.span("after", after));
      return this.functions.files.byOffset(before, after, span);
    });
  }

  #hasSameHost(side: SideName, { host }: SourcePosition): boolean {
    return hasCode(host) && this.#sameCode.getOrInsertComputed(
      this.matching.groupOf(side, host),
      (group) => group[otherSide(side)].some((partner) => this.matching.isSameCode(...inOrder(side, host, partner))),
    );
  }
}
