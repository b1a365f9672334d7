import { mix } from "../io/hash.ts";
import { viewOf } from "../io/same_bytes.ts";
import { type Architecture, type CodeImage, POINTER_TABLE } from "./architecture.ts";
import { format, Mnemonic } from "./iced.ts";
import { writer } from "./instruction_writer.ts";
import { type CodeRange, Flow, type Instructions, Operand, packInfo } from "./instructions.ts";
import {
  Base,
  displacementBaseOf,
  displacementSizeOf,
  formAt,
  hashOf,
  hasTarget,
  headLengthOf,
  infoOf,
  lengthOf,
  MAX_LENGTH,
  operationOf,
  registerBit,
  takesAddress,
  threadOffsetBitOf,
} from "./x86_64_forms.ts";
import { jumpTable, RELATIVE_TABLES } from "./x86_64_tables.ts";

const RET = 0xc3;
const CALL = 0xe8;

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
function isLinkedDistance({ globalOffsetTable }: CodeImage, view: DataView, at: number): boolean {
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
  // Counting from the range's start keeps all arithmetic in 32 bits. An instruction may overhang the end.
  const bytes = image.bytes.subarray(range.fileOffset, range.fileOffset + range.size + MAX_LENGTH);
  const view = viewOf(bytes);
  const end = range.size | 0;
  const shift = (range.address - origin) | 0;
  const { isFixed } = image;
  let threadOffsets = 0;
  writer.beginRange(end);
  for (let at = 0; at < end;) {
    const form = formAt(bytes, at);
    const next = at + lengthOf(form);
    if (next > end) {
      writer.add(at + shift, packInfo(Flow.Invalid, 1, Operand.None, 0), bytes[at++], 0);
      continue;
    }
    let hash = hashOf(form, bytes, at);
    let operand: number = Operand.None;
    let value = 0;
    let tail = at + headLengthOf(form);
    const displacementSize = displacementSizeOf(form);
    if (displacementSize > 0) {
      const displacement = readNumber(view, tail, displacementSize);
      const base = displacementBaseOf(form);
      const absolute = isFixed && displacementSize > 1 ? image.absoluteAddress(displacement) : -1;
      tail += displacementSize;
      if (base === Base.Rip || absolute >= 0) {
        operand = Operand.Address;
        value = base === Base.Rip ? (next + shift + displacement) | 0 : (absolute - origin) | 0;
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
      const absolute = isFixed && next - tail >= 4 && takesAddress(form) ? image.absoluteAddress(immediate) : -1;
      if (hasTarget(form)) {
        operand = Operand.Target;
        value = (next + shift + immediate) | 0;
      } else if (absolute >= 0) {
        operand = Operand.Address;
        value = (absolute - origin) | 0;
      } else if (next - tail === 8 && isLinkedDistance(image, view, tail)) {
        // The one that leads from the function to the table itself refers to nothing else.
        const distance = view.getInt32(tail, true);
        const from = image.globalOffsetTable! - distance - range.address;
        if (from < 0 || from >= range.size) {
          operand = Operand.Address;
          value = (image.globalOffsetTable! + distance - origin) | 0;
        }
      } else {
        hash = mix(hash, immediate);
        if (operand !== Operand.Address) {
          operand = Operand.Immediate;
          value = immediate;
        }
      }
    }
    threadOffsets |= threadOffsetBitOf(form);
    writer.add(at + shift, infoOf(form) | operand << 8, hash, value);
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
    const form = formAt(bytes, code.fileOffset(i));
    const { mnemonic, destination } = operationOf(form);
    if (mnemonic !== Mnemonic.Mov || (registerBit(destination) & registers) === 0) continue;
    writer.revise(code, i, infoOf(form), hashOf(form, bytes, code.fileOffset(i)), 0);
  }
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
