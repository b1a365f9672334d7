import iced from "npm:iced-x86@1.21.0";
import { mix } from "../io/hash.ts";
import {
  type Architecture,
  type CodeImage,
  type JumpTableUse,
  POINTER_TABLE,
  type TableLayout,
} from "./architecture.ts";
import {
  type CodeRange,
  conditionTraits,
  COPY,
  Flow,
  type Instructions,
  InstructionWriter,
  Operand,
  packInfo,
  SEPARABLE_PREFIX,
} from "./instructions.ts";

const { Decoder, DecoderOptions, FlowControl, Mnemonic, OpKind, Register, RegisterExt } = iced;
const MAX_LENGTH = 15;
const LOCK = 0xf0;
const RET = 0xc3;
const CALL = 0xe8;
const MOVABS_LENGTH = 10;
/** Entries have eight bytes in the large code model. Half of one may pass for a short entry, but not the reverse. */
const RELATIVE_TABLES = ([8, 4] as const).map((entrySize): TableLayout => ({
  entrySize,
  signed: true,
  scale: 1,
  base: "table",
}));
const ADDRESS_OPERATIONS = [Mnemonic.Mov, Mnemonic.Push, Mnemonic.Add, Mnemonic.Sub, Mnemonic.Cmp];

/** What a displacement is relative to. */
const Base = { Field: 0, Stack: 1, Rip: 2, ThreadLocal: 3 } as const;

/** All that follows from an instruction's head: its bytes before any displacement or immediate. */
interface InstructionForm {
  length: number;
  headLength: number;
  displacementSize: number;
  flow: number;
  opcode: number;
  traits: number;
  hash: number;
  displacementBase: number;
  hasTarget: boolean;
  /** Whether an immediate that lies within a fixed-address image is taken for an address. */
  takesAddress: boolean;
  /** The bit of the register that it adds to the thread pointer, or 0. */
  threadOffsetBit: number;
  mnemonic: number;
  /** The first two operands, widened to 64 bits, where they are registers. */
  destination: number;
  source: number;
  base: number;
  index: number;
}

/**
 * Decoding with iced costs some 100 ns an instruction, and a large program has millions of instructions but only
 * thousands of heads. No head is the start of another, so a trie of bytes remembers what iced said of each.
 */
class FormCache {
  static readonly #MAX_NODES = 1 << 15;
  /** 256 entries a node: 0 for not seen, a child's first entry, or the complement of a form's index. */
  #trie = new Int32Array(256 * FormCache.#MAX_NODES);
  #nodes = 1;
  #forms: InstructionForm[] = [];
  readonly #instruction = new iced.Instruction();

  at(bytes: Uint8Array, start: number): InstructionForm {
    const trie = this.#trie;
    let entry = trie[bytes[start]];
    for (let at = start + 1; entry > 0 && at < bytes.length; at++) entry = trie[entry + bytes[at]];
    return entry < 0 ? this.#forms[~entry] : this.#learn(bytes.subarray(start, start + MAX_LENGTH));
  }

  #learn(bytes: Uint8Array): InstructionForm {
    const form = decodeForm(bytes, this.#instruction);
    if (form.flow === Flow.Invalid) return form;
    if (this.#nodes + MAX_LENGTH > FormCache.#MAX_NODES) {
      this.#trie.fill(0);
      this.#nodes = 1;
      this.#forms = [];
    }
    let node = 0;
    for (let i = 0; i < form.headLength - 1; i++) node = this.#trie[node + bytes[i]] ||= 256 * this.#nodes++;
    this.#trie[node + bytes[form.headLength - 1]] = ~(this.#forms.push(form) - 1);
    return form;
  }
}

function decodeForm(bytes: Uint8Array, instruction: iced.Instruction): InstructionForm {
  const decoder = new Decoder(64, bytes, DecoderOptions.None);
  decoder.decodeOut(instruction);
  const offsets = decoder.getConstantOffsets(instruction);
  const { mnemonic, isInvalid, memoryBase } = instruction;
  const length = isInvalid ? 1 : instruction.length;
  const displacementSize = isInvalid ? 0 : offsets.displacementSize;
  const hasImmediate = !isInvalid && offsets.hasImmediate;
  const headLength = displacementSize ? offsets.displacementOffset : hasImmediate ? offsets.immediateOffset : length;
  offsets.free();
  decoder.free();
  const kinds = [instruction.op0Kind, instruction.op1Kind, instruction.op2Kind].slice(0, instruction.opCount);
  const hasTarget = kinds[0] === OpKind.NearBranch64;
  const register = (i: number) =>
    kinds[i] === OpKind.Register ? RegisterExt.fullRegister(instruction.opRegister(i)) : Register.None;
  const isCopy = mnemonic === Mnemonic.Push || mnemonic === Mnemonic.Pop ||
    (mnemonic === Mnemonic.Mov && !hasImmediate && (!kinds.includes(OpKind.Memory) || memoryBase === Register.RSP));
  // A pointer has 64 bits, though a move of 32 to a register makes one too.
  const takesAddress = kinds.includes(OpKind.Immediate32to64)
    ? ADDRESS_OPERATIONS.includes(mnemonic)
    : mnemonic === Mnemonic.Mov && kinds[0] === OpKind.Register;
  const threadOffset = memoryBase === Register.None && mnemonic === Mnemonic.Add ? register(0) : memoryBase;
  let hash = hasTarget ? mnemonic : 0;
  for (let i = 0; !hasTarget && i < headLength; i++) hash = mix(hash, bytes[i]);
  return {
    length,
    headLength,
    displacementSize,
    flow: isInvalid ? Flow.Invalid : flowOf(mnemonic, instruction.flowControl, hasTarget),
    opcode: mnemonic << 3 | (kinds.indexOf(OpKind.Memory) + 1) << 1 | Number(hasImmediate),
    // The condition of a `jcc` is the low half of its last opcode byte.
    traits: hasTarget
      ? conditionTraits(bytes[headLength - 1] & 15)
      : bytes[0] === LOCK
      ? SEPARABLE_PREFIX
      : isCopy
      ? COPY
      : 0,
    hash,
    displacementBase: baseOf(memoryBase, instruction.segmentPrefix),
    hasTarget,
    takesAddress,
    threadOffsetBit: instruction.segmentPrefix === Register.FS ? registerBit(threadOffset) : 0,
    mnemonic,
    destination: register(0),
    source: register(1),
    base: memoryBase,
    index: instruction.memoryIndex,
  };
}

function registerBit(register: number): number {
  return register >= Register.RAX && register <= Register.R15 ? 1 << (register - Register.RAX) : 0;
}

function baseOf(base: number, segment: number): number {
  if (base === Register.RIP) return Base.Rip;
  if (segment === Register.FS) return Base.ThreadLocal;
  return base === Register.RSP ? Base.Stack : Base.Field;
}

function flowOf(mnemonic: number, control: number, hasTarget: boolean): number {
  if (mnemonic === Mnemonic.Nop) return Flow.Nop;
  if (mnemonic === Mnemonic.Hlt || control === FlowControl.Exception) return Flow.Trap;
  if (control === FlowControl.Return) return Flow.Return;
  if (control === FlowControl.IndirectBranch) return Flow.IndirectJump;
  if (control === FlowControl.IndirectCall) return Flow.IndirectCall;
  if (!hasTarget) return Flow.Next;
  return control === FlowControl.Call
    ? Flow.Call
    : control === FlowControl.UnconditionalBranch
    ? Flow.Jump
    : Flow.Branch;
}

const forms = new FormCache();
const writer = new InstructionWriter();

/** A signed number of `size` bytes. A longer one is folded to 32 bits, unless its high half is zero. */
function readNumber(view: DataView, at: number, size: number): number {
  if (size === 1) return view.getInt8(at);
  if (size < 4) return view.getInt16(at, true);
  return view.getInt32(at, true) ^ (size === 8 ? Math.imul(view.getInt32(at + 4, true), 0x9e3779b1) : 0);
}

/**
 * The large code model reaches everything by its distance from the global offset table, which the linker writes into
 * the 64 bits of a `movabs`. A compiler has shorter instructions for a constant that fits in 32.
 */
function isLinkedDistance({ view, globalOffsetTable }: CodeImage, at: number): boolean {
  return globalOffsetTable !== undefined && view.getInt32(at + 4, true) === view.getInt32(at, true) >> 31;
}

function scan(image: CodeImage, ranges: readonly CodeRange[]): Instructions {
  let threadOffsets = 0;
  writer.begin();
  for (const range of ranges) threadOffsets |= scanRange(image, range, ranges[0].address);
  const code = writer.finish(ranges);
  if (threadOffsets !== 0) forgetThreadOffsets(image.bytes, code, threadOffsets);
  return code;
}

/** Returns the registers that the code adds to the thread pointer, a bit each. */
function scanRange(image: CodeImage, range: CodeRange, origin: number): number {
  const { bytes, view } = image;
  let threadOffsets = 0;
  writer.beginRange(range.size);
  const end = range.fileOffset + range.size;
  const shift = (range.address - origin - range.fileOffset) | 0;
  for (let at = range.fileOffset; at < end;) {
    const form = forms.at(bytes, at);
    const next = at + form.length;
    if (next > end) {
      writer.add(at + shift, packInfo(Flow.Invalid, 1, Operand.None, 0), bytes[at++], 0);
      continue;
    }
    let { hash } = form;
    let operand: number = Operand.None;
    let value = 0;
    let tail = at + form.headLength;
    if (form.displacementSize > 0) {
      const displacement = readNumber(view, tail, form.displacementSize);
      const base = form.displacementBase;
      const absolute = form.displacementSize > 1 ? image.absoluteAddress(displacement) : -1;
      tail += form.displacementSize;
      if (base === Base.Rip || absolute >= 0) {
        operand = Operand.Address;
        value = base === Base.Rip ? next + shift + displacement : absolute - origin;
      } else if (base === Base.Field) {
        hash = mix(hash, displacement);
        operand = Operand.Displacement;
        value = displacement;
      } else if (base === Base.Stack || displacement >= 0) {
        // What lies below the thread pointer is left out: the linker lays out thread-local variables there.
        hash = mix(hash, displacement);
      }
    }
    if (tail < next) {
      const immediate = readNumber(view, tail, next - tail);
      const absolute = next - tail >= 4 && form.takesAddress ? image.absoluteAddress(immediate) : -1;
      if (form.hasTarget) {
        operand = Operand.Target;
        value = next + shift + immediate;
      } else if (absolute >= 0) {
        operand = Operand.Address;
        value = absolute - origin;
      } else if (next - tail === 8 && isLinkedDistance(image, tail)) {
        // The one that leads from the function to the table itself refers to nothing else.
        const distance = view.getInt32(tail, true);
        const from = image.globalOffsetTable! - distance - range.address;
        if (from < 0 || from >= range.size) {
          operand = Operand.Address;
          value = image.globalOffsetTable! + distance - origin;
        }
      } else {
        hash = mix(hash, immediate);
        if (operand !== Operand.Address) {
          operand = Operand.Immediate;
          value = immediate;
        }
      }
    }
    threadOffsets |= form.threadOffsetBit;
    writer.add(at + shift, packInfo(form.flow, form.length, operand, form.opcode, form.traits), hash, value);
    at = next;
  }
  return threadOffsets;
}

/**
 * For a thread-local variable of another object file, the linker makes `mov $-offset, %reg` of a load from the global
 * offset table. That number moves with the variable. `registers` are those that the code adds to the thread pointer.
 */
function forgetThreadOffsets(bytes: Uint8Array, code: Instructions, registers: number): void {
  const MOVE_LENGTH = 7;
  for (let i = 0; i < code.length; i++) {
    if (code.size(i) !== MOVE_LENGTH || code.operand(i) !== Operand.Immediate || code.value(i) >= -1) continue;
    const form = forms.at(bytes, code.fileOffset(i));
    if (form.mnemonic !== Mnemonic.Mov || (registerBit(form.destination) & registers) === 0) continue;
    writer.revise(code, i, packInfo(form.flow, form.length, Operand.None, form.opcode), form.hash, 0);
  }
}

/** How far before a jump its table is indexed and its bounds are checked, in instructions. */
const SWITCH_WINDOW = 16;

function jumpTable(image: CodeImage, code: Instructions, jump: number): JumpTableUse | undefined {
  const form = (index: number) => forms.at(image.bytes, code.fileOffset(index));
  const definition = (register: number, before: number): number => {
    for (let i = before - 1; i >= 0 && i >= before - SWITCH_WINDOW && code.flow(i) < Flow.Jump; i--) {
      const { destination, mnemonic } = form(i);
      if (destination === register && mnemonic !== Mnemonic.Cmp && mnemonic !== Mnemonic.Test) return i;
    }
    return -1;
  };
  // In the large code model an address is the sum of the global offset table's and a `movabs`.
  const linkedTerm = (sum: number): number | undefined => {
    const term = [form(sum).destination, form(sum).source].map((register) => definition(register, sum))
      .find((i) => i >= 0 && code.size(i) === MOVABS_LENGTH && code.operand(i) === Operand.Address);
    return term === undefined ? undefined : code.value(term);
  };
  // A table's address is often loaded far above, outside a loop.
  const addressIn = (register: number, before: number): number | undefined => {
    const near = definition(register, before);
    if (near >= 0 && code.operand(near) === Operand.Address) return code.value(near);
    if (near >= 0) return form(near).mnemonic === Mnemonic.Add ? linkedTerm(near) : undefined;
    for (let i = before - 1; i >= 0; i--) {
      if (code.operand(i) === Operand.Address && form(i).destination === register) return code.value(i);
    }
  };
  const use = (layouts: TableLayout[], address: number | undefined) => ({
    layouts,
    address,
    entries: checkedBound(code, jump, form),
  });
  const at = form(jump).destination === Register.None ? jump : definition(form(jump).destination, jump);
  if (at < 0) return undefined;
  const { mnemonic, destination, source, base, index } = form(at);
  if (mnemonic === Mnemonic.Add) {
    return use(RELATIVE_TABLES, addressIn(source === Register.None ? base : source, at) ?? addressIn(destination, at));
  }
  if (index === Register.None) return undefined;
  if (mnemonic === Mnemonic.Lea) return use(RELATIVE_TABLES, addressIn(base, at) ?? addressIn(index, at));
  return use([POINTER_TABLE], code.operand(at) === Operand.Address ? code.value(at) : addressIn(base, at));
}

/** The table's length by the `cmp $n; ja` before the jump. */
function checkedBound(code: Instructions, jump: number, form: (index: number) => InstructionForm): number | undefined {
  let branch = jump - 1;
  while (branch > 0 && branch > jump - SWITCH_WINDOW && code.flow(branch) < Flow.Call) branch--;
  if (branch <= 0 || form(branch).mnemonic !== Mnemonic.Ja) return undefined;
  const isBound = form(branch - 1).mnemonic === Mnemonic.Cmp && code.operand(branch - 1) === Operand.Immediate;
  return isBound && code.value(branch - 1) > 0 ? code.value(branch - 1) + 1 : undefined;
}

let formatter: iced.Formatter | undefined;

function format(bytes: Uint8Array, address: bigint, target: string | undefined): string {
  formatter ??= Object.assign(new iced.Formatter(iced.FormatterSyntax.Gas), {
    uppercaseHex: false,
    branchLeadingZeros: false,
    ripRelativeAddresses: true,
    spaceAfterOperandSeparator: true,
  });
  const decoder = new Decoder(64, bytes, DecoderOptions.None);
  decoder.ip = address;
  const instruction = decoder.decode();
  const text = target === undefined
    ? formatter.format(instruction)
    : `${formatter.formatMnemonic(instruction)} ${target}`;
  instruction.free();
  decoder.free();
  return text;
}

export const X86_64: Architecture = {
  name: "x86-64",
  tableLayouts: [...RELATIVE_TABLES, POINTER_TABLE],
  scan,
  // Five bytes from the end would be the opcode of a call or jump whose displacement ends in the same byte.
  endsInReturn: ({ bytes }, offset, size) =>
    bytes[offset + size - 1] === RET && (bytes[offset + size - 5] & 0xfe) !== CALL,
  jumpTable,
  format,
};
