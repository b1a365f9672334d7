import type { Instructions } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { CallSite } from "../run/tallies.ts";
import type { Arena } from "./flow/arena.ts";
import type { OldFunction } from "./old_function.ts";
import { Precedents } from "./prediction/precedents.ts";

/** A call through a pointer that has no partner gets no more targets than this. */
const MAX_GUESSED_TARGETS = 32;

/** The little that is remembered of an old function, for the new code that may come from it. */
export class Relative {
  readonly function: BinaryFunction;
  /** The highest count of any of its blocks. */
  readonly hottestBlock: number;
  /** Those that the run saw it call, and not through a pointer. */
  readonly callees: readonly BinaryFunction[];
  readonly precedents: Precedents;
  readonly #pointerCalls: readonly CallSite[];
  #targetsByPointer: Map<string, CallSite[]> | undefined;

  constructor({ costs, features }: OldFunction, arena: Arena) {
    const callees = new Set<BinaryFunction>();
    const pointerCalls: CallSite[] = [];
    for (const call of costs.counts.calls) {
      if (!features.calls.isDirect(call.instruction)) pointerCalls.push(call);
      else if (call.callee) callees.add(call.callee);
    }
    this.function = costs.function;
    this.hottestBlock = costs.counts.blocks.reduce((a, b) => Math.max(a, b), 0);
    this.callees = [...callees];
    this.#pointerCalls = pointerCalls;
    this.precedents = new Precedents(costs.counts, features, arena);
  }

  /** Where its calls went that go through the same field as an instruction of other code. */
  targetsLike(code: Instructions, instruction: number): readonly CallSite[] | undefined {
    if (this.#pointerCalls.length === 0) return undefined;
    return (this.#targetsByPointer ??= this.#sumTargets()).get(pointerKey(code, instruction));
  }

  /** One sum for each target, so that many new sites do not each get a copy of every old one. */
  #sumTargets(): Map<string, CallSite[]> {
    const groups = Map.groupBy(this.#pointerCalls, ({ instruction }) => pointerKey(this.function.code, instruction));
    for (const [key, calls] of groups) {
      const byCallee = Map.groupBy(calls, ({ callee }) => callee);
      const sums = Array.from(byCallee.values(), (same) => ({ ...same[0], count: totalCalls(same) }));
      groups.set(key, sums.sort((a, b) => b.count - a.count).slice(0, MAX_GUESSED_TARGETS));
    }
    return groups;
  }
}

export function totalCalls(calls: readonly CallSite[]): number {
  return calls.reduce((sum, { count }) => sum + count, 0);
}

/** The highest count of any block of these functions. */
export function hottestBlock(relatives: readonly Relative[]): number {
  return relatives.reduce((most, relative) => Math.max(most, relative.hottestBlock), 0);
}

function pointerKey(code: Instructions, instruction: number): string {
  return `${code.operand(instruction)} ${code.value(instruction)}`;
}
