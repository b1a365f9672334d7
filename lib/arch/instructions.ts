/** Where control goes after an instruction. From `Branch` to `Trap`, the instruction ends a block. */
export const Flow = {
  Next: 0,
  Nop: 1,
  /** Bytes that the decoder does not know. */
  Invalid: 2,
  Call: 3,
  IndirectCall: 4,
  /** A conditional jump. */
  Branch: 5,
  Jump: 6,
  IndirectJump: 7,
  Return: 8,
  Trap: 9,
} as const;

/** What an instruction's one kept operand is. */
export const Operand = {
  None: 0,
  Immediate: 1,
  /** Of a field, from a register that is not the stack's. */
  Displacement: 2,
  /** Of data or code that it refers to. */
  Address: 3,
  /** Of a direct jump or call. */
  Target: 4,
} as const;

/** A stretch of a function's code. */
export interface CodeRange {
  readonly address: number;
  readonly size: number;
  readonly fileOffset: number;
}

export const STRIDE = 4;
/** Stored in place of `Operand.Target` for a jump within the function, whose value is then an instruction's index. */
export const LOCAL_TARGET = 5;

/** Packs what `Instructions` keeps in one word. `opcode` has 16 bits. `traits` is one of those below, or 0. */
export function packInfo(flow: number, size: number, operand: number, opcode: number, traits = 0): number {
  return flow | size << 4 | operand << 8 | traits << 11 | opcode << 16;
}

/** A first byte that code may jump over, and that LLVM takes for an instruction of its own: x86's `lock`. */
export const SEPARABLE_PREFIX = 1;
/** A copy between registers or the stack, which register allocation adds and drops freely. */
export const COPY = 2;

/** The traits of a conditional jump, from a condition code of four bits whose lowest inverts it. */
export function conditionTraits(code: number): number {
  return code << 1;
}

/** The scanned instructions of one function, range after range, as four integers each. */
export class Instructions {
  readonly length: number;
  readonly ranges: readonly CodeRange[];
  /** Addresses are stored as distances from this one. */
  readonly #origin: number;
  readonly #data: Int32Array;
  /** The first instruction of each range, and then `length`. */
  readonly rangeStarts: readonly number[];
  /** The instructions that end a block, in order. */
  readonly terminators: Int32Array;

  constructor(ranges: readonly CodeRange[], rangeStarts: readonly number[], data: Int32Array, terminators: Int32Array) {
    this.terminators = terminators;
    this.ranges = ranges;
    this.rangeStarts = rangeStarts;
    this.length = data.length / STRIDE;
    this.#origin = ranges[0].address;
    this.#data = data;
  }

  address(index: number): number {
    return this.#origin + this.#data[index * STRIDE];
  }

  flow(index: number): number {
    return this.#data[index * STRIDE + 1] & 15;
  }

  size(index: number): number {
    return (this.#data[index * STRIDE + 1] >> 4) & 15;
  }

  operand(index: number): number {
    const operand = (this.#data[index * STRIDE + 1] >> 8) & 7;
    return operand === LOCAL_TARGET ? Operand.Target : operand;
  }

  /** Stands for the operation and the kinds of its operands, whatever the registers and numbers. */
  opcode(index: number): number {
    return this.#data[index * STRIDE + 1] >>> 16;
  }

  /** Of a conditional jump. Opposite conditions differ in the lowest bit. */
  condition(index: number): number {
    return (this.#data[index * STRIDE + 1] >> 12) & 15;
  }

  isCopy(index: number): boolean {
    return (this.#data[index * STRIDE + 1] & (15 | COPY << 11)) === (Flow.Next | COPY << 11);
  }

  /** A hash of everything but addresses, so it does not change when code or data moves. */
  hash(index: number): number {
    return this.#data[index * STRIDE + 2];
  }

  /** The operand: an address for `Address` and `Target`, otherwise a number's low 32 bits. */
  value(index: number): number {
    const operand = (this.#data[index * STRIDE + 1] >> 8) & 7;
    const value = this.#data[index * STRIDE + 3];
    if (operand === LOCAL_TARGET) return this.address(value);
    return operand >= Operand.Address ? this.#origin + value : value;
  }

  isCall(index: number): boolean {
    const flow = this.flow(index);
    return flow === Flow.Call || flow === Flow.IndirectCall;
  }

  /** The index of the range that holds an instruction. */
  rangeOf(index: number): number {
    let range = 0;
    while (this.rangeStarts[range + 1] <= index) range++;
    return range;
  }

  fileOffset(index: number): number {
    const range = this.ranges[this.rangeOf(index)];
    return range.fileOffset + this.address(index) - range.address;
  }

  /** The instruction that holds an address, or the last before it if that is data; -1 outside the function. */
  indexAround(address: number): number {
    for (let r = 0; r < this.ranges.length; r++) {
      const range = this.ranges[r];
      if (address < range.address || address >= range.address + range.size) continue;
      const data = this.#data;
      const wanted = (address - this.#origin) | 0;
      let low = this.rangeStarts[r];
      for (let span = this.rangeStarts[r + 1] - low; span > 1; span -= span >> 1) {
        low += (span >> 1) & -Number(data[(low + (span >> 1)) * STRIDE] <= wanted);
      }
      return low;
    }
    return -1;
  }

  /** The instruction that starts at an address, or -1. */
  indexAt(address: number): number {
    const index = this.indexAround(address);
    return index >= 0 && this.startsAt(index, address) ? index : -1;
  }

  startsAt(index: number, address: number): boolean {
    const distance = address - this.address(index);
    return distance === 0 || (distance === 1 && (this.#data[index * STRIDE + 1] & SEPARABLE_PREFIX << 11) !== 0);
  }

  /** The instruction of this function that a direct jump leads to, or -1. */
  jumpTarget(index: number): number {
    return ((this.#data[index * STRIDE + 1] >> 8) & 7) === LOCAL_TARGET ? this.#data[index * STRIDE + 3] : -1;
  }

  /** Whether the next instruction follows in memory. */
  hasNext(index: number): boolean {
    return index + 1 < this.length && this.address(index) + this.size(index) === this.address(index + 1) &&
      (this.ranges.length === 1 || !this.rangeStarts.includes(index + 1));
  }
}
