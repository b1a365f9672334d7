/** What unwinding must know of an instruction set. Registers go by DWARF's numbers. */
import type { FrameRules, RegisterRule } from "../elf/call_frames.ts";
import { EM_AARCH64, EM_X86_64 } from "../elf/elf_file.ts";

export interface FrameMachine {
  /** As in an ELF header. */
  readonly id: number;
  /** The register for each bit of perf's mask; -1 for one that no rule uses. */
  readonly perfRegisters: readonly number[];
  readonly pc: number;
  readonly sp: number;
  readonly fp: number;
  /** For a PLT stub, for which lld writes no rules. */
  readonly atEntry: FrameRules;
  /** For code without rules, such as a JIT's and Go's. */
  readonly byFramePointer: FrameRules;
  /** For the kernel's return from a signal handler, where the vdso has it without rules. */
  readonly atSignalReturn?: FrameRules;
}

export const REGISTER_COUNT = 33;

function rules(cfaRegister: number, cfaOffset: number, returnColumn: number, saved: number[][]): FrameRules {
  const registers = new Map<number, RegisterRule>(
    saved.map((
      [register, offset],
    ) => [register, offset === undefined ? { kind: "undefined" } : { kind: "at offset", offset }]),
  );
  return { cfaRegister, cfaOffset, cfaExpression: undefined, registers, returnColumn, isSignal: false };
}

const X86_64: FrameMachine = {
  id: EM_X86_64,
  perfRegisters: [0, 3, 2, 1, 4, 5, 6, 7, 16, -1, -1, -1, -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15],
  pc: 16,
  sp: 7,
  fp: 6,
  atEntry: rules(7, 8, 16, [[16, -8]]),
  byFramePointer: rules(6, 16, 16, [[16, -8], [6, -16]]),
};

/** In AArch64's `rt_sigframe`: x0 to x30, sp and pc. */
const SAVED_CONTEXT_AT = 312;
const ALL = Array.from({ length: REGISTER_COUNT }, (_, register) => register);

const AARCH64: FrameMachine = {
  id: EM_AARCH64,
  perfRegisters: ALL,
  pc: 32,
  sp: 31,
  fp: 29,
  atEntry: rules(31, 0, 30, []),
  // The frame's record may lie anywhere in the frame, so it does not give the caller's stack pointer.
  byFramePointer: rules(29, 16, 30, [[30, -8], [29, -16], [31]]),
  atSignalReturn: {
    ...rules(31, SAVED_CONTEXT_AT, 32, ALL.map((register) => [register, register * 8])),
    isSignal: true,
  },
};

/** Only AArch64 has a register at bit 32 of a user's mask: the program counter. */
export function machineOf(registerMask: number): FrameMachine {
  return Math.floor(registerMask / 2 ** 32) & 1 ? AARCH64 : X86_64;
}
