/** Walks a copy of a thread's stack by the unwind tables of the files that ran. */
import type { RegisterRule } from "../elf/call_frames.ts";
import type { AddressSpace, KnownFiles, MappedCode, StackCopy, Unwinder } from "../observation/unwinder.ts";
import { evaluate, type FrameState } from "./frame_expression.ts";
import { type FrameMachine, machineOf, REGISTER_COUNT } from "./frame_machines.ts";
import { type GivenFiles, type UnwindStep, UnwindTables } from "./unwind_tables.ts";

/** The largest copy holds fewer return addresses. */
const MAX_FRAMES = 2 ** 13;
/** Beyond any copy, and small enough for quick arithmetic. */
const FAR = 2 ** 29;
/** A user's address has 48 bits. AArch64 keeps signatures and tags above those. */
const HIGH_ADDRESS_BITS = 0xffff;

export function openUnwinder(known: KnownFiles, given: GivenFiles): Unwinder {
  return new TableUnwinder(new UnwindTables(known, given));
}

class TableUnwinder implements Unwinder, FrameState {
  readonly registers: Float64Array = new Float64Array(REGISTER_COUNT);
  readonly #tables: UnwindTables;
  #words: Int32Array = new Int32Array(0);
  #copyAt = 0;
  /** The address that the copy starts at, and how far into it the last whole value lies. */
  #start = 0;
  #lastSlot = 0;

  constructor(tables: UnwindTables) {
    this.#tables = tables;
  }

  unwind(copy: StackCopy, space: AddressSpace, addresses: number[]): boolean {
    const machine = machineOf(copy.registerMask);
    const { registers } = this;
    this.#begin(copy, machine);
    let region: MappedCode | undefined;
    for (let isInterrupted = true; addresses.length < MAX_FRAMES;) {
      const pc = registers[machine.pc];
      const address: number = isInterrupted ? pc : pc - 1;
      // Most callers are in the same file.
      if (!(region && address >= region.start && address < region.end)) region = space.regionAt(address);
      if (!region) return pc === 0 && !isInterrupted;
      const offset = address - region.origin;
      // As a small integer, it is passed and looked up without being boxed.
      const step = this.#tables.stepAt(
        region.module,
        offset >= 0 && offset < FAR ? offset | 0 : offset,
        machine,
        isInterrupted,
      );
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
    const distance = address - this.#start;
    const isInCopy = distance >= 0 && distance <= this.#lastSlot && (distance & 3) === 0;
    return isInCopy ? addressAt(this.#words, this.#copyAt + (distance >> 2)) : NaN;
  }

  #begin({ words, registerMask, registersAt, copyAt, copyBytes }: StackCopy, machine: FrameMachine): void {
    const { perfRegisters } = machine;
    this.#words = words;
    this.registers.fill(NaN);
    for (let bit = 0, at = registersAt; bit < perfRegisters.length; bit++) {
      if (bit < 32 && !(registerMask >>> bit & 1)) continue;
      if (perfRegisters[bit] >= 0) this.registers[perfRegisters[bit]] = addressAt(words, at);
      at += 2;
    }
    this.#copyAt = copyAt;
    this.#start = this.registers[machine.sp];
    this.#lastSlot = copyBytes - 8;
  }

  /** Makes the registers the caller's. */
  #take({ rules, saved, others }: UnwindStep, machine: FrameMachine): void {
    const { registers } = this;
    const cfa = rules.cfaExpression
      ? evaluate(rules.cfaExpression, this, [])
      : registers[rules.cfaRegister] + rules.cfaOffset;
    // These may need the callee's registers.
    const restored = others.length > 0 ? this.#restoreOthers(others, cfa) : undefined;
    const words = this.#words;
    const copyAt = this.#copyAt;
    const lastSlot = this.#lastSlot;
    const distance = cfa - this.#start;
    const frame = distance >= 0 && distance < FAR ? distance | 0 : FAR;
    registers[machine.sp] = cfa;
    for (let i = 0; i < saved.length; i += 2) {
      const slot = frame + saved[i + 1];
      // In an epilogue, GCC leaves the rules of the registers that have been popped already.
      if (slot < 0 && saved[i] !== rules.returnColumn) continue;
      registers[saved[i]] = slot >= 0 && slot <= lastSlot && (slot & 3) === 0
        ? addressAt(words, copyAt + (slot >> 2))
        : NaN;
    }
    for (let i = 0; restored && i < others.length; i++) registers[others[i][0]] = restored[i];
    registers[machine.pc] = registers[rules.returnColumn];
  }

  #restoreOthers(others: UnwindStep["others"], cfa: number): number[] {
    return others.map(([, rule]) => this.#valueBy(rule, cfa));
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

function addressAt(words: Int32Array, at: number): number {
  return (words[at] >>> 0) + (words[at + 1] & HIGH_ADDRESS_BITS) * 2 ** 32;
}
