/** Tells what a recorded branch was: a jump, a call, an entry or a return. */
import { Flow, type Instructions } from "../arch/instructions.ts";
import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import { instructionAt, OUTSIDE } from "../module/addresses.ts";
import type { Tallies } from "./tallies.ts";

/** A class, so that the two in use are reused for every record. */
export class BranchEnd {
  fn: BinaryFunction | undefined;
  /** -1 where the address is in a function, but starts none of its instructions. */
  index = 0;
  address = 0;

  locate(binary: Binary, address: number): void {
    this.fn = address === OUTSIDE ? undefined : binary.functionAt(address);
    this.address = address;
    this.index = this.fn ? instructionAt(this.fn, address) : 0;
  }
}

/** `foreign` is the function of another module at the end that is outside. */
export function addBranch(
  from: BranchEnd,
  to: BranchEnd,
  count: number,
  tallies: Tallies,
  foreign?: BinaryFunction,
): void {
  if (from.fn) {
    const { code } = from.fn;
    const flow = code.flow(from.index);
    const isHere = from.fn === to.fn;
    // A repeated string instruction branches to itself.
    if (flow === Flow.Return || (isHere && from.index === to.index && flow < Flow.Call)) return;
    if (isHere && (!code.isCall(from.index) || to.index === from.index + 1)) {
      return tallies.addJump(from.fn, from.index, trueTarget(code, from.index, to.index), count);
    }
    tallies.addCall(from.fn, from.index, to.fn ?? foreign, to.fn ? to.address : 0, count);
  }
  // What comes from outside into the middle of a function is a return, unless that is an entry point or a landing pad.
  if (to.fn && (from.fn || foreign || to.index === 0 || to.fn.graph.facts.leaders.includes(to.index))) {
    tallies.addEntry(to.fn, to.index, from.fn ?? foreign, count);
  }
}

/** BOLT's instrumentation records a jump into another fragment as going to that fragment's start, wherever it lands. */
function trueTarget(code: Instructions, from: number, recorded: number): number {
  if (code.ranges.length === 1 || !code.rangeStarts.includes(recorded)) return recorded;
  const target = code.jumpTarget(from);
  return target >= 0 && code.rangeOf(target) === code.rangeOf(recorded) ? target : recorded;
}
