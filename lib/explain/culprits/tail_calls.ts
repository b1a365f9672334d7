/** Puts back into a stack the functions that left it by jumping to another in place of a call. */
import { Flow } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { hasCode, type ModuleFunction } from "../../module/module.ts";
import { NO_INSTRUCTION, type StackFrame } from "../../run/stacks.ts";
import { type CallTarget, callTarget, targetsIn } from "./definitions.ts";

type Frame = Pick<StackFrame, "fn" | "instruction">;

/** A jump that leaves its function. One through a pointer has no target. */
interface JumpOut {
  readonly fn: BinaryFunction;
  readonly instruction: number;
  readonly target: CallTarget | undefined;
}

/** So many jumps in a row are followed, and so many such chains looked at. */
const MAX_JUMPS = 3;
const MAX_CHAINS = 200;

export class TailCalls {
  readonly #isWanted: (fn: BinaryFunction) => boolean;
  readonly #chains = new Map<BinaryFunction, JumpOut[][]>();
  readonly #missing = new Map<BinaryFunction, Map<ModuleFunction, Frame[]>>();

  /** Only the functions that are wanted are put back. */
  constructor(isWanted: (fn: BinaryFunction) => boolean) {
    this.#isWanted = isWanted;
  }

  /** `frames` start at the leaf. */
  restore(frames: readonly Frame[]): Frame[] {
    return frames.flatMap((frame, i) => {
      const { fn, instruction } = frame;
      const callee = i > 0 && hasCode(fn) && instruction !== NO_INSTRUCTION ? fn.calleeAt(instruction) : undefined;
      if (!callee || callee === frames[i - 1].fn) return [frame];
      const missing = this.#missing.getOrInsertComputed(callee, () => new Map())
        .getOrInsertComputed(frames[i - 1].fn, (inner) => this.#between(callee, inner));
      return [...missing, frame];
    });
  }

  /** The jumps that every way from a function that was called to the next on the stack takes. */
  #between(callee: BinaryFunction, inner: ModuleFunction): Frame[] {
    const isImported = !hasCode(inner) || inner.isPlt || inner.binary !== callee.binary;
    const leadsThere = (target: CallTarget | undefined) => isImported ? typeof target === "string" : target === inner;
    const chains = this.#chains.getOrInsertComputed(callee, chainsFrom);
    let ways = chains.filter(([last]) => leadsThere(last.target));
    // A chain of frame pointers also skips a function that made an ordinary call.
    if (ways.length === 0 && !targetsIn(callee).some(leadsThere)) ways = chains.filter(([last]) => !last.target);
    const isOnAll = ({ fn, instruction }: JumpOut) =>
      ways.every((way) => way.some((jump) => jump.fn === fn && jump.instruction === instruction));
    return ways[0]?.filter((jump) => this.#isWanted(jump.fn) && isOnAll(jump)) ?? [];
  }
}

/** The ways to leave a function by jumps alone, each with its last jump first. None if there are too many. */
function chainsFrom(start: BinaryFunction): JumpOut[][] {
  const chains = jumpsOut(start).map((jump) => [jump]);
  for (const chain of chains) {
    const [{ target }] = chain;
    if (chains.length > MAX_CHAINS) return [];
    if (typeof target !== "object" || chain.length === MAX_JUMPS) continue;
    for (const jump of jumpsOut(target)) chains.push([jump, ...chain]);
  }
  return chains;
}

function jumpsOut(fn: BinaryFunction): JumpOut[] {
  return Array.from(fn.isPlt ? [] : fn.code.terminators).flatMap((instruction) => {
    const target = callTarget(fn, instruction);
    const isThroughPointer = fn.code.flow(instruction) === Flow.IndirectJump && !fn.graph.facts.tables.has(instruction);
    return target || isThroughPointer ? [{ fn, instruction, target }] : [];
  });
}
