/** Puts back into a stack the functions that left it by jumping to another in place of a call. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { hasCode, type ModuleFunction } from "../../module/module.ts";
import { NO_INSTRUCTION, type StackFrame } from "../../run/stacks.ts";
import { type CallTarget, callTarget } from "./definitions.ts";

type Frame = Pick<StackFrame, "fn" | "instruction">;

export class TailCalls {
  readonly #isWanted: (fn: BinaryFunction) => boolean;
  readonly #jumps = new Map<BinaryFunction, { instruction: number; target: CallTarget }[]>();

  /** Only the functions that are wanted are put back. */
  constructor(isWanted: (fn: BinaryFunction) => boolean) {
    this.#isWanted = isWanted;
  }

  /** `frames` start at the leaf. */
  restore(frames: readonly Frame[]): Frame[] {
    return frames.flatMap((frame, i) => {
      const missing = i > 0 ? this.#between(frame, frames[i - 1].fn) : undefined;
      return missing ? [missing, frame] : [frame];
    });
  }

  /** The function that a frame calls, if that is not the next on the stack and has one jump that can lead there. */
  #between({ fn, instruction }: Frame, inner: ModuleFunction): Frame | undefined {
    const callee = hasCode(fn) && instruction !== NO_INSTRUCTION ? fn.calleeAt(instruction) : undefined;
    if (!callee || callee === inner || !this.#isWanted(callee)) return undefined;
    const isImported = !hasCode(inner) || inner.isPlt || inner.binary !== callee.binary;
    const jumps = this.#jumps.getOrInsertComputed(callee, jumpsOut)
      .filter(({ target }) => isImported ? typeof target === "string" : target === inner);
    return jumps.length === 1 ? { fn: callee, instruction: jumps[0].instruction } : undefined;
  }
}

function jumpsOut(fn: BinaryFunction): { instruction: number; target: CallTarget }[] {
  return Array.from(fn.code.terminators).flatMap((instruction) => {
    const target = callTarget(fn, instruction);
    return target ? [{ instruction, target }] : [];
  });
}
