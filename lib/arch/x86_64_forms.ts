/** What an x86-64 instruction is, as far as its first bytes tell. */
import { mix } from "../io/hash.ts";
import { decode, type Decoded, FlowControl, Mnemonic, OpKind, Register } from "./iced.ts";
import { conditionTraits, COPY, Flow, Operand, packInfo, SEPARABLE_PREFIX } from "./instructions.ts";

export const MAX_LENGTH = 15;
const LOCK = 0xf0;
const ADDRESS_OPERATIONS: readonly number[] = [Mnemonic.Mov, Mnemonic.Push, Mnemonic.Add, Mnemonic.Sub, Mnemonic.Cmp];

/** What a displacement is relative to. */
export const Base = { Field: 0, Stack: 1, Rip: 2, ThreadLocal: 3 } as const;

/**
 * Stands for all that follows from an instruction's head: its bytes before any displacement or immediate, but for the
 * scale and the index register. The sizes are in the number itself, so that finding the next instruction waits for no
 * further load; the rest is in a row of `rows`. A form holds until the next is looked up.
 */
export type Form = number;

const ROW_SHIFT = 12;
const Column = { Info: 0, Hash: 1, Addressing: 2, Registers: 3 } as const;
const COLUMNS = 4;
const MAX_ROWS = 1 << 19;
const MAX_ENTRIES = 1 << 23;
/** The bits of a byte that choose the entry of a node: all, or the base register of a SIB byte. */
const ALL_BITS = 255;
const BASE_BITS = 7;
/** Bytes that are no instruction are not remembered, and all use this row. */
const INVALID_ROW = 0;

/**
 * Decoding with iced costs a microsecond an instruction, and a large program has millions of instructions but only
 * thousands of forms. No head is the start of another, so a trie of bytes remembers what iced said of each. An entry is
 * 0 for not seen, the complement of a form, or a node: its first entry, and in the low byte the bits that choose one.
 */
const trie = new Int32Array(MAX_ENTRIES);
const rows = new Int32Array(COLUMNS * MAX_ROWS);
let entryCount = ALL_BITS + 1;
let rowCount = 1;

function entryOf(node: number, byte: number): number {
  return (node >> 8) + (byte & node & ALL_BITS);
}

export function formAt(bytes: Uint8Array, start: number): Form {
  let entry = trie[bytes[start]];
  for (let at = start + 1; entry > 0 && at < bytes.length; at++) entry = trie[entryOf(entry, bytes[at])];
  return entry < 0 ? ~entry : learn(bytes, start);
}

export function lengthOf(form: Form): number {
  return form & 15;
}

export function headLengthOf(form: Form): number {
  return form >> 4 & 15;
}

export function displacementSizeOf(form: Form): number {
  return form >> 8 & 15;
}

function cell(form: Form, column: number): number {
  return rows[(form >> ROW_SHIFT) * COLUMNS + column];
}

/** By `packInfo`, with no operand. */
export function infoOf(form: Form): number {
  return cell(form, Column.Info);
}

/** Of the head that starts there. A direct jump's is the same whatever its reach. */
export function hashOf(form: Form, bytes: Uint8Array, start: number): number {
  const hash = cell(form, Column.Hash);
  return hasTarget(form) ? hash : mix(hash, bytes[start + headLengthOf(form) - 1]);
}

export function displacementBaseOf(form: Form): number {
  return cell(form, Column.Addressing) & 3;
}

export function hasTarget(form: Form): boolean {
  return (cell(form, Column.Addressing) & 4) !== 0;
}

/** Whether an immediate that lies within a fixed-address image is taken for an address. */
export function takesAddress(form: Form): boolean {
  return (cell(form, Column.Addressing) & 8) !== 0;
}

/** The bit of the register that it adds to the thread pointer, or 0. */
export function threadOffsetBitOf(form: Form): number {
  return cell(form, Column.Addressing) >> 4;
}

export interface Operation {
  mnemonic: number;
  /** The first two operands, widened to 64 bits, where they are registers. */
  destination: number;
  source: number;
  /** Of its operand in memory. */
  base: number;
}

export function operationOf(form: Form): Operation {
  const registers = cell(form, Column.Registers);
  return {
    mnemonic: infoOf(form) >>> 19,
    destination: registers & 255,
    source: registers >> 8 & 255,
    base: registers >> 16,
  };
}

export function decodeAt(bytes: Uint8Array, start: number): Decoded {
  return decode(bytes, start, Math.min(start + MAX_LENGTH, bytes.length));
}

function learn(bytes: Uint8Array, start: number): Form {
  const decoded = decodeAt(bytes, start);
  if (decoded.isInvalid) return storeForm(INVALID_ROW, decoded, bytes, start);
  if (entryCount + MAX_LENGTH * (ALL_BITS + 1) > MAX_ENTRIES || rowCount === MAX_ROWS) {
    trie.fill(0);
    entryCount = ALL_BITS + 1;
    rowCount = 1;
  }
  const form = storeForm(rowCount++, decoded, bytes, start);
  const last = start + headLengthOf(form) - 1;
  let node = ALL_BITS;
  for (let at = start; at < last; at++) {
    const bits = at === last - 1 && at > start && endsInSib(decoded, bytes, last) ? BASE_BITS : ALL_BITS;
    node = trie[entryOf(node, bytes[at])] ||= newNode(bits);
  }
  trie[entryOf(node, bytes[last])] = ~form;
  return form;
}

function newNode(bits: number): number {
  entryCount += bits + 1;
  return (entryCount - bits - 1) << 8 | bits;
}

/**
 * Whether the last byte of a head is surely a plain SIB byte. Telling those apart by more than their base would make
 * the trie too large for the processor's caches. A few instructions have another byte after it.
 */
function endsInSib({ memoryBase, memoryIndex }: Decoded, bytes: Uint8Array, last: number): boolean {
  const announcesSib = (modRm: number) => (modRm & 7) === 4 && modRm < 0xc0;
  const needsSib = memoryIndex === Register.None ? memoryBase === Register.RSP : registerBit(memoryIndex) !== 0;
  return needsSib && announcesSib(bytes[last - 1]) && !announcesSib(bytes[last - 2]);
}

function storeForm(row: number, decoded: Decoded, bytes: Uint8Array, start: number): Form {
  const { mnemonic, isInvalid, memoryBase, kinds, destination, segmentPrefix } = decoded;
  const length = isInvalid ? 1 : decoded.length;
  const displacementSize = isInvalid ? 0 : decoded.displacementSize;
  const hasImmediate = !isInvalid && decoded.hasImmediate;
  const headLength = displacementSize ? decoded.displacementOffset : hasImmediate ? decoded.immediateOffset : length;
  const isDirect = kinds[0] === OpKind.NearBranch64;
  const isCopy = mnemonic === Mnemonic.Push || mnemonic === Mnemonic.Pop ||
    (mnemonic === Mnemonic.Mov && !hasImmediate && (!kinds.includes(OpKind.Memory) || memoryBase === Register.RSP));
  // A pointer has 64 bits, though a move of 32 to a register makes one too.
  const mayBeAddress = kinds.includes(OpKind.Immediate32to64)
    ? ADDRESS_OPERATIONS.includes(mnemonic)
    : mnemonic === Mnemonic.Mov && kinds[0] === OpKind.Register;
  const threadOffset = memoryBase === Register.None && mnemonic === Mnemonic.Add ? destination : memoryBase;
  let hash = isDirect ? mnemonic : 0;
  for (let i = 0; !isDirect && i < headLength - 1; i++) hash = mix(hash, bytes[start + i]);
  const flow = isInvalid ? Flow.Invalid : flowOf(mnemonic, decoded.flowControl, isDirect);
  const opcode = mnemonic << 3 | (kinds.indexOf(OpKind.Memory) + 1) << 1 | Number(hasImmediate);
  // The condition of a `jcc` is the low half of its last opcode byte.
  const traits = isDirect
    ? conditionTraits(bytes[start + headLength - 1] & 15)
    : bytes[start] === LOCK
    ? SEPARABLE_PREFIX
    : isCopy
    ? COPY
    : 0;
  const threadOffsetBit = segmentPrefix === Register.FS ? registerBit(threadOffset) : 0;
  const at = row * COLUMNS;
  rows[at + Column.Info] = packInfo(flow, length, Operand.None, opcode, traits);
  rows[at + Column.Hash] = hash;
  rows[at + Column.Addressing] = baseOf(memoryBase, segmentPrefix) | Number(isDirect) << 2 | Number(mayBeAddress) << 3 |
    threadOffsetBit << 4;
  rows[at + Column.Registers] = destination | decoded.source << 8 | memoryBase << 16;
  return row << ROW_SHIFT | displacementSize << 8 | headLength << 4 | length;
}

export function registerBit(register: number): number {
  return register >= Register.RAX && register <= Register.R15 ? 1 << (register - Register.RAX) : 0;
}

function baseOf(base: number, segment: number): number {
  if (base === Register.RIP) return Base.Rip;
  if (segment === Register.FS) return Base.ThreadLocal;
  return base === Register.RSP ? Base.Stack : Base.Field;
}

function flowOf(mnemonic: number, control: number, isDirect: boolean): number {
  if (mnemonic === Mnemonic.Nop) return Flow.Nop;
  if (mnemonic === Mnemonic.Hlt || control === FlowControl.Exception) return Flow.Trap;
  if (control === FlowControl.Return) return Flow.Return;
  if (control === FlowControl.IndirectBranch) return Flow.IndirectJump;
  if (control === FlowControl.IndirectCall) return Flow.IndirectCall;
  if (!isDirect) return Flow.Next;
  return control === FlowControl.Call
    ? Flow.Call
    : control === FlowControl.UnconditionalBranch
    ? Flow.Jump
    : Flow.Branch;
}
