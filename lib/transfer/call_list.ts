import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import { lastIndexAtMost } from "../io/search.ts";

/** The instructions of a function that call, or may jump to another function. Finding a callee is slow, so it is kept. */
export class CallList {
  readonly fn: BinaryFunction;
  /** In the order of the code. */
  readonly instructions: number[] = [];
  /** For each of those; none where it goes through a pointer. */
  readonly callees: (BinaryFunction | undefined)[] = [];

  constructor(fn: BinaryFunction) {
    const { code } = this.fn = fn;
    for (let i = 0; i < code.length; i++) {
      const flow = code.flow(i);
      if (flow < Flow.Call || flow > Flow.IndirectJump || code.jumpTarget(i) >= 0) continue;
      this.instructions.push(i);
      this.callees.push(fn.calleeAt(i));
    }
  }

  /** The place in the lists of the first call from an instruction on. */
  firstFrom(instruction: number): number {
    return lastIndexAtMost(this.instructions, instruction - 1) + 1;
  }

  calleeAt(instruction: number): BinaryFunction | undefined {
    const place = this.firstFrom(instruction);
    return this.instructions[place] === instruction ? this.callees[place] : undefined;
  }
}
