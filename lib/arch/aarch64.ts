/** Instructions are one word each, so masks give all that the scan needs. Capstone only formats. */
import { mix } from "../io/hash.ts";
import { findData } from "./aarch64_data.ts";
import { findLinkedImmediates, undoRelaxations } from "./aarch64_linked.ts";
import {
  accessOffset,
  adrDistance,
  has,
  imm12,
  isAdr,
  isAdrp,
  isMove,
  isOffsetAccess,
  NOP,
  rm,
  rn,
  signed,
  SP,
  written,
} from "./aarch64_words.ts";
import { type Architecture, type CodeImage, type JumpTableUse, POINTER_TABLE } from "./architecture.ts";
import { decoder } from "./capstone.js";
import { writer } from "./instruction_writer.ts";
import { type CodeRange, conditionTraits, COPY, Flow, type Instructions, Operand, packInfo } from "./instructions.ts";

const isRegisterLoad = (word: number) => has(word, 0x3f200c00, 0x38200800) && (word & 0x00c00000) !== 0;
const IMM14_BITS = 0x0007ffe0;
const IMM19_BITS = 0x00ffffe0;
const ADR_BITS = 0x60ffffe0;
const RET = 0xd65f03c0;

/** The operation without its registers and immediates, by the top-level groups of the encoding. */
function opcodeOf(word: number): number {
  let mask = 0xffe0fc00;
  if (has(word, 0x1c000000, 0x10000000)) mask = has(word, 0x1f000000, 0x10000000) ? 0x9f000000 : 0xff800000;
  else if (has(word, 0x7c000000, 0x14000000)) mask = 0xfc000000;
  else if (has(word, 0x1c000000, 0x14000000)) mask = 0x7f000000;
  else if (has(word, 0x0a000000, 0x08000000)) mask = has(word, 0x3b000000, 0x18000000) ? 0xff000000 : 0xffc00000;
  else if (has(word, 0x0e000000, 0x0a000000)) mask = 0xffe00000;
  return mix(0, word & mask) >>> 16;
}

function traitsOf(word: number, flow: number): number {
  // `cbz` and `tbz` count as "equal", and their opposites as "not equal".
  if (flow === Flow.Branch) return conditionTraits(has(word, 0xff000000, 0x54000000) ? word & 15 : (word >> 24) & 1);
  const isStackAccess = has(word, 0x0a000000, 0x08000000) && rn(word) === SP;
  return flow === Flow.Next && (isStackAccess || isMove(word | 1 << 31)) ? COPY : 0;
}

function scan(image: CodeImage, ranges: readonly CodeRange[]): Instructions {
  const { view } = image;
  const origin = ranges[0].address;
  const words: number[] = [];
  writer.begin();
  for (const { address, size, fileOffset } of ranges) {
    const own = Array.from({ length: size >> 2 }, (_, i) => view.getInt32(fileOffset + 4 * i, true));
    const data = findData(own, (i) => image.isMarkedAsData(address + 4 * i));
    undoRelaxations(own, address);
    writer.beginRange(Math.ceil(size / 4));
    for (let i = 0; i < own.length; i++) {
      if (data.has(i)) continue;
      scanWord(own[i], address + 4 * i, origin);
      words.push(own[i]);
    }
    if (size % 4 === 0 || data.has(own.length - 1)) continue;
    writer.add(address + 4 * own.length - origin, packInfo(Flow.Invalid, size % 4, Operand.None, 0), 0, 0);
    words.push(0);
  }
  const code = writer.finish(ranges);
  for (const [i, { bits, address }] of findLinkedImmediates(code, words)) {
    const info = packInfo(Flow.Next, 4, address === undefined ? Operand.None : Operand.Address, code.opcode(i));
    writer.revise(code, i, info, words[i] & ~bits, address === undefined ? 0 : address - origin);
  }
  return code;
}

function scanWord(word: number, address: number, origin: number): void {
  const add = (flow: number, operand: number = Operand.None, value = 0, addressBits = 0) => {
    const stored = operand >= Operand.Address ? value - origin : value;
    writer.add(
      address - origin,
      packInfo(flow, 4, operand, opcodeOf(word), traitsOf(word, flow)),
      word & ~addressBits,
      stored,
    );
  };
  const near = address + signed(word, 5, 19) * 4;
  if (has(word, 0x7c000000, 0x14000000)) {
    add(word < 0 ? Flow.Call : Flow.Jump, Operand.Target, address + signed(word, 0, 26) * 4, 0x03ffffff);
  } else if (has(word, 0xff000000, 0x54000000) || has(word, 0x7e000000, 0x34000000)) {
    add(Flow.Branch, Operand.Target, near, IMM19_BITS);
  } else if (has(word, 0x7e000000, 0x36000000)) {
    add(Flow.Branch, Operand.Target, address + signed(word, 5, 14) * 4, IMM14_BITS);
  } else if (has(word, 0xfe000000, 0xd6000000)) {
    add([Flow.IndirectJump, Flow.IndirectCall][(word >> 21) & 7] ?? Flow.Return);
  } else if (word === NOP) add(Flow.Nop);
  else if (has(word, 0xffe0001f, 0xd4200000) || word >>> 16 === 0) add(Flow.Trap);
  else if (isAdrp(word)) add(Flow.Next, Operand.None, 0, ADR_BITS);
  else if (isAdr(word)) add(Flow.Next, Operand.Address, address + adrDistance(word), ADR_BITS);
  else if (has(word, 0x3b000000, 0x18000000)) add(Flow.Next, Operand.Address, near, IMM19_BITS);
  else if (has(word, 0x1f800000, 0x12800000)) add(Flow.Next, Operand.Immediate, (word >> 5) & 0xffff);
  else if (has(word, 0x1f800000, 0x11000000) && rn(word) !== SP) add(Flow.Next, Operand.Immediate, imm12(word));
  else if (isOffsetAccess(word) && rn(word) !== SP) add(Flow.Next, Operand.Displacement, accessOffset(word));
  else add(Flow.Next);
}

/** How far before a jump its table is indexed and its bounds are checked, in instructions. */
const SWITCH_WINDOW = 16;

function jumpTable({ view }: CodeImage, code: Instructions, jump: number): JumpTableUse | undefined {
  const word = (index: number) => index < 0 || code.size(index) < 4 ? 0 : view.getInt32(code.fileOffset(index), true);
  const definition = (register: number, before: number): number => {
    for (let i = before - 1; i >= 0 && i >= before - SWITCH_WINDOW; i--) {
      if ((written(word(i)) >> register) & 1) return i;
    }
    return -1;
  };
  const addressIn = (register: number, before: number): number | undefined => {
    for (let i = before - 1; i >= 0; i--) {
      if (code.operand(i) === Operand.Address && (written(word(i)) >> register) & 1) return code.value(i);
    }
  };
  const last = definition(rn(word(jump)), jump);
  const sum = word(last);
  if (isRegisterLoad(sum)) return { layouts: [POINTER_TABLE], address: addressIn(rn(sum), last), entries: undefined };
  if (!has(sum, 0xff000000, 0x8b000000)) return undefined;
  const loadAt = definition(rm(sum), last);
  const load = word(loadAt);
  const base = addressIn(rn(sum), last);
  if (!isRegisterLoad(load) || base === undefined) return undefined;
  const isExtended = (sum & 0x00200000) !== 0;
  const layout = {
    entrySize: 1 << (load >>> 30) as 1 | 2 | 4 | 8,
    signed: (load & 0x00800000) !== 0 || (isExtended && (sum & 0x8000) !== 0),
    scale: 1 << ((sum >> 10) & 7),
    base,
  };
  return { layouts: [layout], address: addressIn(rn(load), loadAt), entries: checkedBound(code, jump, word) };
}

/** For each function with a switch, the last `b.ls` that leads to each instruction. */
const branchesIfLower = new WeakMap<Instructions, Map<number, number>>();

/**
 * The table's length by the `cmp #n` or `subs #n` of a `b.hi` before the jump, or of a `b.ls` that leads to its block.
 */
function checkedBound(code: Instructions, jump: number, word: (index: number) => number): number | undefined {
  const B_HI = 0x54000008;
  const B_LS = 0x54000009;
  let branch = jump - 1;
  while (branch > 0 && code.flow(branch) < Flow.Branch) branch--;
  if (!has(word(branch), 0xff00001f, B_HI)) {
    const sources = branchesIfLower.getOrInsertComputed(code, () => {
      const branches = [...code.terminators].filter((i) => has(word(i), 0xff00001f, B_LS));
      return new Map(branches.map((i) => [code.jumpTarget(i), i]));
    });
    const start = branch + 1;
    branch = 0;
    for (let i = start; i < jump; i++) branch = Math.max(branch, sources.get(i) ?? 0);
  }
  for (let i = branch - 1; i >= 0 && i >= branch - SWITCH_WINDOW && code.flow(i) < Flow.Call; i--) {
    if (has(word(i), 0x7fc00000, 0x71000000)) return imm12(word(i)) + 1;
  }
}

function format(bytes: Uint8Array, address: bigint, target: string | undefined): string {
  try {
    const [{ mnemonic, op_str: operands }] = decoder.disasm(bytes, address);
    return `${mnemonic} ${target === undefined ? operands : operands.replace(/#\w+$/, () => target)}`.trimEnd();
  } catch {
    return "(bad)";
  }
}

export const AARCH64: Architecture = {
  name: "aarch64",
  tableLayouts: [POINTER_TABLE],
  scan,
  endsInReturn: ({ view }, offset, size) => size >= 4 && view.getUint32(offset + size - 4, true) === RET,
  jumpTable,
  format,
};
