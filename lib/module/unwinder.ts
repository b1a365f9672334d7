/** Walks a copy of a thread's stack by the unwind tables of the files that ran. */
import type { RegisterRule } from "../elf/call_frames.ts";
import type { AddressSpace, KnownFiles, StackCopy, Unwinder } from "../observation/unwinder.ts";
import { evaluate, type FrameState } from "./frame_expression.ts";
import { type FrameMachine, machineOf, REGISTER_COUNT } from "./frame_machines.ts";
import { type GivenFiles, type UnwindStep, UnwindTables } from "./unwind_tables.ts";

/** The largest copy holds fewer return addresses. */
const MAX_FRAMES = 2 ** 13;
/** A user's address has 48 bits. AArch64 keeps signatures and tags above those. */
const HIGH_ADDRESS_BITS = 0xffff;

export function openUnwinder(known: KnownFiles, given: GivenFiles): Unwinder {
  return new TableUnwinder(new UnwindTables(known, given));
}

class TableUnwinder implements Unwinder, FrameState {
  readonly registers: Float64Array = new Float64Array(REGISTER_COUNT);
  readonly #tables: UnwindTables;
  /** The caller's values, while the rules still need the callee's. */
  readonly #restored = new Float64Array(REGISTER_COUNT);
  #words: Int32Array = new Int32Array(0);
  #copyAt = 0;
  /** The addresses that the copy is of. */
  #start = 0;
  #end = 0;

  constructor(tables: UnwindTables) {
    this.#tables = tables;
  }

  unwind(copy: StackCopy, space: AddressSpace, addresses: number[]): boolean {
    const machine = machineOf(copy.registerMask);
    const { registers } = this;
    this.#begin(copy, machine);
    for (let isInterrupted = true; addresses.length < MAX_FRAMES;) {
      const pc = registers[machine.pc];
      const address: number = isInterrupted ? pc : pc - 1;
      const region = space.regionAt(address);
      if (!region) return pc === 0 && !isInterrupted;
      const step = this.#tables.stepAt(region.module, address - region.origin, machine, isInterrupted);
      // No call led to a signal's trampoline: its rules start a byte early only so that they are found.
      addresses.push(step?.rules.isSignal ? pc : address);
      if (!step || step.isLast) return step !== null;
      // The ABI has a thread's first frame clear the frame pointer.
      if (step.rules === machine.byFramePointer && registers[machine.fp] === 0) return !isInterrupted;
      const sp = registers[machine.sp];
      this.#take(step, machine);
      const hasRisen = isInterrupted ? !(registers[machine.sp] < sp) : !(registers[machine.sp] <= sp);
      isInterrupted = step.rules.isSignal;
      if (!hasRisen && !isInterrupted) return false;
    }
    return false;
  }

  load(address: number): number {
    if (!(address >= this.#start && address + 8 <= this.#end) || (address - this.#start) % 4 !== 0) return NaN;
    return this.#valueAt(this.#copyAt + ((address - this.#start) >> 2));
  }

  #valueAt(at: number): number {
    return (this.#words[at] >>> 0) + (this.#words[at + 1] & HIGH_ADDRESS_BITS) * 2 ** 32;
  }

  #begin({ words, registerMask, registersAt, copyAt, copyBytes }: StackCopy, machine: FrameMachine): void {
    const { perfRegisters } = machine;
    this.#words = words;
    this.registers.fill(NaN);
    for (let bit = 0, at = registersAt; bit < perfRegisters.length; bit++) {
      if (bit < 32 && !(registerMask >>> bit & 1)) continue;
      if (perfRegisters[bit] >= 0) this.registers[perfRegisters[bit]] = this.#valueAt(at);
      at += 2;
    }
    this.#copyAt = copyAt;
    this.#start = this.registers[machine.sp];
    this.#end = this.#start + copyBytes;
  }

  /** Makes the registers the caller's. */
  #take({ rules, registers: saved, registerRules }: UnwindStep, machine: FrameMachine): void {
    const { registers } = this;
    const restored = this.#restored;
    const cfa = rules.cfaExpression
      ? evaluate(rules.cfaExpression, this, [])
      : registers[rules.cfaRegister] + rules.cfaOffset;
    for (let i = 0; i < saved.length; i++) {
      const rule = registerRules[i];
      // In an epilogue, GCC leaves the rules of the registers that have been popped already.
      const isPopped = rule.kind === "at offset" && cfa + rule.offset < this.#start && saved[i] !== rules.returnColumn;
      restored[i] = isPopped ? registers[saved[i]] : this.#valueBy(rule, cfa);
    }
    registers[machine.sp] = cfa;
    for (let i = 0; i < saved.length; i++) registers[saved[i]] = restored[i];
    registers[machine.pc] = registers[rules.returnColumn];
  }

  #valueBy(rule: RegisterRule, cfa: number): number {
    switch (rule.kind) {
      case "at offset":
        return this.load(cfa + rule.offset);
      case "is offset":
        return cfa + rule.offset;
      case "in register":
        return this.registers[rule.register];
      case "at expression":
        return this.load(evaluate(rule.expression, this, [cfa]));
      case "is expression":
        return evaluate(rule.expression, this, [cfa]);
      case "undefined":
        return NaN;
    }
  }
}
