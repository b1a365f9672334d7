/**
 * The little of iced that we use, called in its WebAssembly. The package's own wrapper is a megabyte of CommonJS, which
 * takes longer to load than a small program takes to decode. `tests/arch/iced_test.ts` holds the two against each other.
 */
import { decodeText } from "../io/text.ts";
import { compiled } from "./iced_wasm.js";

export const Mnemonic = {
  Add: 7,
  Cmp: 93,
  Hlt: 272,
  Ja: 297,
  Lea: 374,
  Mov: 414,
  Nop: 465,
  Pop: 590,
  Push: 640,
  Sub: 740,
  Test: 751,
} as const;
export const Register = { None: 0, RAX: 53, RSP: 57, R15: 68, RIP: 70, FS: 75 } as const;
export const OpKind = { Register: 0, NearBranch64: 3, Immediate32to64: 14, Memory: 24 } as const;
export const FlowControl = {
  UnconditionalBranch: 1,
  IndirectBranch: 2,
  Return: 4,
  Call: 5,
  IndirectCall: 6,
  Exception: 9,
} as const;
const BITNESS = 64;
const GAS_SYNTAX = 0;

/** What iced says of one instruction, in its own numbers. */
export interface Decoded {
  isInvalid: boolean;
  length: number;
  mnemonic: number;
  flowControl: number;
  /** Of the first three operands, as far as it has them. */
  kinds: number[];
  /** The first two operands, widened to 64 bits, where they are registers. */
  destination: number;
  source: number;
  memoryBase: number;
  memoryIndex: number;
  segmentPrefix: number;
  displacementOffset: number;
  displacementSize: number;
  hasImmediate: boolean;
  immediateOffset: number;
}

/** Objects are pointers into its memory, and a method takes one first. */
type Exports = Record<string, (...args: (number | bigint)[]) => number>;

/** One instance of the WebAssembly, with the objects that every call needs. */
class Iced {
  readonly #exports: Exports;
  readonly #memory: WebAssembly.Memory;
  /** A result of several words is written here. */
  readonly #result: number;
  readonly #instruction: number;
  #heap: Uint8Array = new Uint8Array(0);
  #words: Int32Array = new Int32Array(0);
  #formatter: number | undefined;

  constructor() {
    // It calls back only to report a wrong argument, and from parts that we do not use.
    const imports: Record<string, WebAssembly.ModuleImports> = {};
    for (const { module, name } of WebAssembly.Module.imports(compiled)) {
      (imports[module] ??= {})[name] = () => {
        throw new Error(`iced called ${name}`);
      };
    }
    const { exports } = new WebAssembly.Instance(compiled, imports);
    this.#exports = exports as Exports;
    this.#memory = exports.memory as WebAssembly.Memory;
    this.#result = this.#exports.__wbindgen_malloc(16, 4);
    this.#instruction = this.#exports.instruction_new();
  }

  decode(bytes: Uint8Array, start: number, end: number): Decoded {
    const iced = this.#exports;
    const instruction = this.#instruction;
    const decoder = this.#newDecoder(bytes, start, end);
    iced.decoder_decodeOut(decoder, instruction);
    const offsets = iced.decoder_getConstantOffsets(decoder, instruction);
    const operands = iced.instruction_opCount(instruction);
    const kinds: number[] = [];
    if (operands > 0) kinds.push(iced.instruction_op0Kind(instruction));
    if (operands > 1) kinds.push(iced.instruction_op1Kind(instruction));
    if (operands > 2) kinds.push(iced.instruction_op2Kind(instruction));
    const decoded = {
      isInvalid: iced.instruction_isInvalid(instruction) !== 0,
      length: iced.instruction_length(instruction),
      mnemonic: iced.instruction_mnemonic(instruction),
      flowControl: iced.instruction_flowControl(instruction),
      kinds,
      destination: this.#fullRegister(kinds[0], iced.instruction_op0Register(instruction)),
      source: this.#fullRegister(kinds[1], iced.instruction_op1Register(instruction)),
      memoryBase: iced.instruction_memoryBase(instruction),
      memoryIndex: iced.instruction_memoryIndex(instruction),
      segmentPrefix: iced.instruction_segmentPrefix(instruction),
      displacementOffset: iced.constantoffsets_displacementOffset(offsets),
      displacementSize: iced.constantoffsets_displacementSize(offsets),
      hasImmediate: iced.constantoffsets_hasImmediate(offsets) !== 0,
      immediateOffset: iced.constantoffsets_immediateOffset(offsets),
    };
    iced.__wbg_constantoffsets_free(offsets);
    iced.__wbg_decoder_free(decoder);
    return decoded;
  }

  format(bytes: Uint8Array, address: bigint, target: string | undefined): string {
    const iced = this.#exports;
    const formatter = this.#formatter ??= this.#newFormatter();
    const decoder = this.#newDecoder(bytes, 0, bytes.length);
    iced.decoder_set_ip(decoder, address);
    iced.decoder_decodeOut(decoder, this.#instruction);
    iced.__wbg_decoder_free(decoder);
    const write = target === undefined ? iced.formatter_format : iced.formatter_formatMnemonic;
    write(this.#result, formatter, this.#instruction);
    const start = this.#resultWord(0);
    const length = this.#resultWord(1);
    const text = decodeText(this.#heap, start, start + length);
    iced.__wbindgen_free(start, length, 1);
    return target === undefined ? text : `${text} ${target}`;
  }

  /** Growing the memory empties the views on it. */
  #refreshViews(): void {
    if (this.#heap.length > 0) return;
    this.#words = new Int32Array(this.#memory.buffer);
    this.#heap = new Uint8Array(this.#memory.buffer);
  }

  #resultWord(index: number): number {
    this.#refreshViews();
    return this.#words[this.#result / 4 + index];
  }

  /** A decoder of `bytes[start..end)`, which the caller frees. */
  #newDecoder(bytes: Uint8Array, start: number, end: number): number {
    const copy = this.#exports.__wbindgen_malloc(end - start, 1);
    this.#refreshViews();
    const heap = this.#heap;
    for (let at = start; at < end; at++) heap[copy + at - start] = bytes[at];
    this.#exports.decoder_new(this.#result, BITNESS, copy, end - start, 0);
    return this.#resultWord(0);
  }

  #fullRegister(kind: number | undefined, register: number): number {
    return kind === OpKind.Register ? this.#exports.registerext_fullRegister(register) : Register.None;
  }

  #newFormatter(): number {
    const iced = this.#exports;
    iced.formatter_new(this.#result, GAS_SYNTAX);
    const made = this.#resultWord(0);
    iced.formatter_set_uppercaseHex(made, 0);
    iced.formatter_set_branchLeadingZeros(made, 0);
    iced.formatter_set_ripRelativeAddresses(made, 1);
    iced.formatter_set_spaceAfterOperandSeparator(made, 1);
    return made;
  }
}

/** Taken out while it works: an interrupt may leave its objects borrowed and its heap half changed. */
let idle: Iced | undefined;

function withIced<Result>(use: (iced: Iced) => Result): Result {
  const iced = idle ?? new Iced();
  idle = undefined;
  const result = use(iced);
  idle = iced;
  return result;
}

/** The first instruction of `bytes[start..end)`. */
export function decode(bytes: Uint8Array, start: number, end: number): Decoded {
  return withIced((iced) => iced.decode(bytes, start, end));
}

/** The text of an instruction in AT&T syntax. `target` takes the place of its operands. */
export function format(bytes: Uint8Array, address: bigint, target: string | undefined): string {
  return withIced((iced) => iced.format(bytes, address, target));
}
