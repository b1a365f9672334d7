import { Flow, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { type BySide, bySide, type SideName } from "../../stats/sides.ts";
import type { Matching } from "../functions/matching.ts";
import { calleeToken, stringToken } from "../functions/tokens.ts";

const MOST_SLOTS = 1 << 15;

const known = new WeakMap<Matching, BySide<NameTokens>>();

/**
 * The callees and strings that one side's instructions name, once the matching is finished. Finding a callee's partner
 * misses the processor's cache several times, so the latest answers are kept by address.
 */
export class NameTokens {
  readonly #side: SideName;
  readonly #matched: Matching;
  /** The target of a direct call and its token, in turn. */
  readonly #recent: Float64Array;

  static of(matched: Matching, side: SideName): NameTokens {
    return known.getOrInsertComputed(matched, () => bySide((side) => new NameTokens(side, matched)))[side];
  }

  private constructor(side: SideName, matched: Matching) {
    this.#side = side;
    this.#matched = matched;
    const slots = 1 << (32 - Math.clz32(matched[side].binary.all.length));
    this.#recent = new Float64Array(2 * Math.min(slots, MOST_SLOTS)).fill(NaN);
  }

  /** 0 if the instruction names nothing that both sides know. */
  at(fn: BinaryFunction, index: number): number {
    const { code } = fn;
    if (code.operand(index) !== Operand.Target) {
      return calleeToken(fn, index, this.#side, this.#matched) || stringToken(fn, index);
    }
    if (code.flow(index) < Flow.Call || code.jumpTarget(index) >= 0) return 0;
    const target = code.value(index);
    const at = (target >> 3) & (this.#recent.length - 2);
    if (this.#recent[at] !== target) {
      const token = calleeToken(fn, index, this.#side, this.#matched);
      this.#recent[at + 1] = token;
      this.#recent[at] = target;
    }
    return this.#recent[at + 1] | 0;
  }
}
