import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { BlockLists } from "../../binary/block_lists.ts";
import { lastIndexAtMost } from "../../io/search.ts";
import { type NameTokens, NO_CALLEE } from "../../match/blocks/name_tokens.ts";

/** The instructions of a function that call, or may jump to another function, and where they lead. */
export class CallList {
  /** By block, where its calls start in the two lists. */
  readonly starts: readonly number[];
  readonly instructions: readonly number[];
  /** The id of each one's callee, or `NO_CALLEE` where it goes through a pointer. */
  readonly callees: readonly number[];

  constructor(fn: BinaryFunction, { starts, items }: BlockLists, names: NameTokens) {
    const callees = items.slice();
    for (let n = 0; n < items.length; n++) callees[n] = names.calleeIdAt(fn, items[n]);
    this.starts = starts;
    this.instructions = items;
    this.callees = callees;
  }

  /** Whether the code shows where an instruction calls. */
  isDirect(instruction: number): boolean {
    const n = lastIndexAtMost(this.instructions, instruction);
    return n >= 0 && this.instructions[n] === instruction && this.callees[n] !== NO_CALLEE;
  }
}
