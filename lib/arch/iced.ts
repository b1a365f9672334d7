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

function instantiate(): WebAssembly.Exports {
  // It calls back only to report a wrong argument, and from parts that we do not use.
  const imports: Record<string, WebAssembly.ModuleImports> = {};
  for (const { module, name } of WebAssembly.Module.imports(compiled)) {
    (imports[module] ??= {})[name] = () => {
      throw new Error(`iced called ${name}`);
    };
  }
  return new WebAssembly.Instance(compiled, imports).exports;
}

const exported = instantiate();
const memory = exported.memory as WebAssembly.Memory;
/** Objects are pointers into its memory, and a method takes one first. */
const iced = exported as Record<string, (...args: (number | bigint)[]) => number>;
/** A result of several words is written here. */
const result = iced.__wbindgen_malloc(16, 4);
const instruction = iced.instruction_new();
let heap = new Uint8Array(memory.buffer);
let words = new Int32Array(memory.buffer);
let formatter: number | undefined;

/** Growing the memory empties the views on it. */
function refreshViews(): void {
  if (heap.length > 0) return;
  words = new Int32Array(memory.buffer);
  heap = new Uint8Array(memory.buffer);
}

function resultWord(index: number): number {
  refreshViews();
  return words[result / 4 + index];
}

/** A decoder of `bytes[start..end)`, which the caller frees. */
function newDecoder(bytes: Uint8Array, start: number, end: number): number {
  const copy = iced.__wbindgen_malloc(end - start, 1);
  refreshViews();
  for (let at = start; at < end; at++) heap[copy + at - start] = bytes[at];
  iced.decoder_new(result, BITNESS, copy, end - start, 0);
  return resultWord(0);
}

/** The first instruction of `bytes[start..end)`. */
export function decode(bytes: Uint8Array, start: number, end: number): Decoded {
  const decoder = newDecoder(bytes, start, end);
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
    destination: fullRegister(kinds[0], iced.instruction_op0Register(instruction)),
    source: fullRegister(kinds[1], iced.instruction_op1Register(instruction)),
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

function fullRegister(kind: number | undefined, register: number): number {
  return kind === OpKind.Register ? iced.registerext_fullRegister(register) : Register.None;
}

function newFormatter(): number {
  iced.formatter_new(result, GAS_SYNTAX);
  const made = resultWord(0);
  iced.formatter_set_uppercaseHex(made, 0);
  iced.formatter_set_branchLeadingZeros(made, 0);
  iced.formatter_set_ripRelativeAddresses(made, 1);
  iced.formatter_set_spaceAfterOperandSeparator(made, 1);
  return made;
}

/** The text of an instruction in AT&T syntax. `target` takes the place of its operands. */
export function format(bytes: Uint8Array, address: bigint, target: string | undefined): string {
  formatter ??= newFormatter();
  const decoder = newDecoder(bytes, 0, bytes.length);
  iced.decoder_set_ip(decoder, address);
  iced.decoder_decodeOut(decoder, instruction);
  iced.__wbg_decoder_free(decoder);
  (target === undefined ? iced.formatter_format : iced.formatter_formatMnemonic)(result, formatter, instruction);
  const start = resultWord(0);
  const length = resultWord(1);
  const text = decodeText(heap, start, start + length);
  iced.__wbindgen_free(start, length, 1);
  return target === undefined ? text : `${text} ${target}`;
}
