import { Flow, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { type BySide, bySide, type SideName } from "../../stats/sides.ts";
import type { Matching } from "../functions/matching.ts";
import { calleeToken, identityToken, stringToken } from "../functions/tokens.ts";

/** In place of the id of a function. */
export const NO_CALLEE = -1;

const MOST_SLOTS = 1 << 16;
/** The fields of a slot: the target of a direct call, its token, and the id of the function there. */
const TARGET = 0;
const TOKEN = 1;
const CALLEE = 2;
const FIELDS = 4;

const known = new WeakMap<Matching, BySide<NameTokens>>();

/**
 * The callees and strings that one side's instructions name, once the matching is finished. Finding a callee and its
 * partner misses the processor's cache several times, so the latest answers are kept by address.
 */
export class NameTokens {
  readonly #side: SideName;
  readonly #matched: Matching;
  readonly #recent: Float64Array;

  static of(matched: Matching, side: SideName): NameTokens {
    return known.getOrInsertComputed(matched, () => bySide((side) => new NameTokens(side, matched)))[side];
  }

  private constructor(side: SideName, matched: Matching) {
    this.#side = side;
    this.#matched = matched;
    const slots = 1 << (32 - Math.clz32(matched[side].binary.all.length));
    this.#recent = new Float64Array(FIELDS * Math.min(slots, MOST_SLOTS)).fill(NaN);
  }

  /** 0 if the instruction names nothing that both sides know. */
  at(fn: BinaryFunction, index: number): number {
    const { code } = fn;
    if (code.operand(index) !== Operand.Target) {
      return calleeToken(fn, index, this.#side, this.#matched) || stringToken(fn, index);
    }
    if (code.flow(index) < Flow.Call || code.jumpTarget(index) >= 0) return 0;
    return this.#recent[this.#slotOf(fn, index) + TOKEN] | 0;
  }

  /** That of `fn.calleeAt` or `NO_CALLEE`, for an instruction that calls or may jump to another function. */
  calleeIdAt(fn: BinaryFunction, index: number): number {
    if (fn.code.operand(index) !== Operand.Target) return fn.calleeAt(index)?.id ?? NO_CALLEE;
    return this.#recent[this.#slotOf(fn, index) + CALLEE] | 0;
  }

  /** Where the answers for a direct call start. */
  #slotOf(fn: BinaryFunction, index: number): number {
    const recent = this.#recent;
    const target = fn.code.value(index);
    const at = (target >> 4) * FIELDS & (recent.length - 1);
    if (recent[at + TARGET] === target) return at;
    const callee = fn.calleeAt(index);
    const token = callee ? identityToken(callee, this.#side, this.#matched) : 0;
    recent[at + TOKEN] = token;
    recent[at + CALLEE] = callee?.id ?? NO_CALLEE;
    recent[at + TARGET] = target;
    return at;
  }
}
