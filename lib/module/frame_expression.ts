/** The DWARF expressions of unwind tables (DWARF 5, 2.5), as far as compilers, linkers and glibc write them. */
import { ByteReader } from "../io/byte_reader.ts";
import { HotlensError } from "../io/error.ts";

/** A value that is unknown is NaN. */
export interface FrameState {
  /** By DWARF's number. */
  readonly registers: Float64Array;
  load(address: number): number;
}

const DW_OP_deref = 0x06;
const DW_OP_dup = 0x12;
const DW_OP_drop = 0x13;
const DW_OP_plus_uconst = 0x23;
const DW_OP_lit0 = 0x30;
const DW_OP_breg0 = 0x70;

/** From DW_OP_const1u on. */
const CONSTANTS: Readonly<Record<number, (reader: ByteReader) => number>> = {
  0x08: (reader) => reader.u8(),
  0x09: (reader) => reader.u8() << 24 >> 24,
  0x0a: (reader) => reader.u16(),
  0x0b: (reader) => reader.u16() << 16 >> 16,
  0x0c: (reader) => reader.u32(),
  0x0d: (reader) => reader.i32(),
  0x10: (reader) => Number(reader.uleb()),
  0x11: (reader) => reader.sleb(),
};

/** DW_OP_and, minus, mul, plus, shl and ge. */
const OPERATIONS: Readonly<Record<number, (a: number, b: number) => number>> = {
  0x1a: (a, b) => Number.isInteger(a) && Number.isInteger(b) ? Number(BigInt(a) & BigInt(b)) : NaN,
  0x1c: (a, b) => a - b,
  0x1e: (a, b) => a * b,
  0x22: (a, b) => a + b,
  0x24: (a, b) => a * 2 ** b,
  0x2a: (a, b) => Number.isNaN(a + b) ? NaN : Number(a >= b),
};

/** NaN for an expression that is damaged, or has other operations. `stack` is what it starts with. */
export function evaluate(expression: Uint8Array, state: FrameState, stack: number[]): number {
  const pop = () => stack.pop() ?? NaN;
  try {
    for (const reader = new ByteReader(expression); reader.remaining > 0;) {
      const op = reader.u8();
      if (op >= DW_OP_breg0 && op < DW_OP_breg0 + 32) stack.push(state.registers[op - DW_OP_breg0] + reader.sleb());
      else if (op >= DW_OP_lit0 && op < DW_OP_lit0 + 32) stack.push(op - DW_OP_lit0);
      else if (op === DW_OP_deref) stack.push(state.load(pop()));
      else if (op === DW_OP_plus_uconst) stack.push(pop() + Number(reader.uleb()));
      else if (op === DW_OP_dup) stack.push(stack.at(-1) ?? NaN);
      else if (op === DW_OP_drop) pop();
      else if (op in CONSTANTS) stack.push(CONSTANTS[op](reader));
      else if (op in OPERATIONS) {
        const right = pop();
        stack.push(OPERATIONS[op](pop(), right));
      } else return NaN;
    }
  } catch (error) {
    if (error instanceof HotlensError) return NaN;
    throw error;
  }
  return pop();
}
