/**
 * Finds the immediates that the linker filled in, which change when code or data only moves. An address is built in two
 * steps: `adrp` gives its page, and a later `add`, load or store its low 12 bits. The offset of a thread-local variable
 * comes in two steps too. This follows first steps along the control flow, through copies and the stack.
 */
import {
  accessOffset,
  adrDistance,
  FP,
  has,
  imm12,
  IMM12_BITS,
  IMM16_BITS,
  isAddImmediate,
  isAdr,
  isAdrp,
  isMove,
  isOffsetAccess,
  NOP,
  rd,
  rm,
  rn,
  rt2,
  signed,
  SP,
  written,
} from "./aarch64_words.ts";
import { Flow, type Instructions } from "./instructions.ts";

export interface LinkedImmediate {
  /** Where it is in the word. */
  bits: number;
  /** The address that it completes; nothing for a thread-local variable. */
  address?: number;
}

/** What registers and stack slots are known to hold: the address of a page, or one of the two below. */
type Known = ReadonlyMap<number, number>;
const THREAD_POINTER = -1;
const THREAD_LOCAL_HIGH = -2;

const isThreadPointer = (word: number) => has(word, 0xffffffe0, 0xd53bd040);
const isAddHigh = (word: number) => has(word, 0xffc00000, 0x91400000);
const isMoveKeepLow = (word: number) => has(word, 0xffe00000, 0xf2800000);
/** No compiler adds or moves a shifted zero: `add x, x, #0, lsl #12` and `movz x, #0, lsl #16` are relocations. */
const isShiftedZero = (word: number) => has(word, 0xfffffc00, 0x91400000) || has(word, 0xffffffe0, 0xd2a00000);
const isFirstStep = (word: number) => isAdrp(word) || isThreadPointer(word) || isShiftedZero(word);

/**
 * Puts back the words that the compiler wrote, where a linker's rewriting depends on where the code lies: lld turns
 * `adrp; add` into `nop; adr` if the target is near, and GNU ld an `adrp` at a page's end into `adr` (erratum 843419).
 */
export function undoRelaxations(words: number[], start: number): void {
  const page = (address: number) => Math.floor(address / 4096);
  const adrp = (register: number, pages: number) =>
    0x90000000 | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5 | register;
  for (let i = 0; i < words.length; i++) {
    if (!isAdr(words[i])) continue;
    const address = start + 4 * i;
    const target = address + adrDistance(words[i]);
    const register = rd(words[i]);
    if (address % 4096 >= 0xff8 && target % 4096 === 0) words[i] = adrp(register, page(target) - page(address));
    else if (words[i - 1] === NOP && (target <= start || target >= start + 4 * words.length)) {
      words[i - 1] = adrp(register, page(target) - page(address - 4));
      words[i] = 0x91000000 | target % 4096 << 10 | register << 5 | register;
    }
  }
}

export function findLinkedImmediates(code: Instructions, words: readonly number[]): Map<number, LinkedImmediate> {
  const found = new Map<number, LinkedImmediate>();
  if (!words.some(isFirstStep)) return found;
  const isTarget = new Uint8Array(code.length);
  const seen = new Uint8Array(code.length);
  const atTarget = new Map<number, Known>();
  for (let i = 0; i < code.length; i++) if (code.jumpTarget(i) >= 0) isTarget[code.jumpTarget(i)] = 1;
  let atIndirectJump: Known = new Map();
  const walk = (first: number) => {
    const pending: [number, Known][] = [[first, atIndirectJump]];
    for (let item; (item = pending.pop());) {
      for (let [i, known] = item;; i++) {
        if (isTarget[i]) {
          const earlier = atTarget.get(i);
          known = earlier ? union(earlier, known) : known;
          if (known === earlier) break;
          atTarget.set(i, known);
        }
        seen[i] = 1;
        const linked = linkedImmediate(words[i], known);
        const flow = code.flow(i);
        if (linked) found.set(i, linked);
        known = step(words[i], code.address(i), known);
        if (flow === Flow.IndirectJump) atIndirectJump = union(known, atIndirectJump);
        if (code.jumpTarget(i) >= 0) pending.push([code.jumpTarget(i), known]);
        if (flow >= Flow.Jump || !code.hasNext(i)) break;
      }
    }
  };
  // What no direct jump reaches is a case of a switch, or a landing pad.
  for (let i = 0; i < code.length; i++) if (!seen[i] && code.flow(i) !== Flow.Nop) walk(i);
  return found;
}

/**
 * A register that is used as a page holds one on every path that can be taken, so one path is evidence enough. Others
 * may lead through a call that never returns. Gives `a` itself if `b` adds nothing.
 */
function union(a: Known, b: Known): Known {
  return a === b || b.keys().every((place) => a.has(place)) ? a : new Map([...b, ...a]);
}

function linkedImmediate(word: number, known: Known): LinkedImmediate | undefined {
  if (isMoveKeepLow(word)) return known.get(rd(word)) === THREAD_LOCAL_HIGH ? { bits: IMM16_BITS } : undefined;
  if (isAddHigh(word)) return known.get(rn(word)) === THREAD_POINTER ? { bits: IMM12_BITS } : undefined;
  if (!isAddImmediate(word) && !isOffsetAccess(word)) return undefined;
  const base = known.get(rn(word));
  if (base === undefined || base === THREAD_POINTER) return undefined;
  if (base === THREAD_LOCAL_HIGH) return { bits: IMM12_BITS };
  return { bits: IMM12_BITS, address: base + (isAddImmediate(word) ? imm12(word) : accessOffset(word)) };
}

/** What is known after an instruction. */
function step(word: number, address: number, known: Known): Known {
  const slot = stackSlot(word);
  if (slot >= 0) {
    const registers = has(word, 0x38000000, 0x28000000) ? [rd(word), rt2(word)] : [rd(word)];
    const isLoad = (word & 0x00400000) !== 0;
    return registers.reduce(
      (next, register, n) =>
        isLoad ? holding(next, register, known.get(slot + 8 * n)) : holding(next, slot + 8 * n, known.get(register)),
      known,
    );
  }
  const value = result(word, address, known);
  let lost = written(word);
  while (lost !== 0 && (known.size > 0 || value !== undefined)) {
    const register = 31 - Math.clz32(lost);
    known = holding(known, register, value);
    lost ^= 1 << register;
  }
  return known;
}

function result(word: number, address: number, known: Known): number | undefined {
  if (isAdrp(word)) return address - address % 4096 + adrDistance(word) * 4096;
  if (isMove(word)) return known.get(rm(word));
  if (isThreadPointer(word)) return THREAD_POINTER;
  if (isShiftedZero(word) || (isAddHigh(word) && known.get(rn(word)) === THREAD_POINTER)) return THREAD_LOCAL_HIGH;
}

function holding(known: Known, place: number, value: number | undefined): Known {
  if (place === SP || known.get(place) === value) return known;
  const next = new Map(known);
  if (value === undefined) next.delete(place);
  else next.set(place, value);
  return next;
}

/** A number above those of registers for the slot that whole registers are loaded from or stored to; else -1. */
function stackSlot(word: number): number {
  const base = rn(word);
  if (base !== SP && base !== FP) return -1;
  const origin = base << 16;
  if (has(word, 0xff800000, 0xf9000000)) return origin + accessOffset(word);
  if (has(word, 0xffa00c00, 0xf8000000)) return origin + signed(word, 12, 9);
  return has(word, 0xff800000, 0xa9000000) ? origin + signed(word, 15, 7) * 8 : -1;
}
