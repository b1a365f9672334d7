/** Fields and kinds of AArch64 instruction words, as in the Arm Architecture Reference Manual, chapter C4. */

export const FP = 29;
export const SP = 31;
export const IMM12_BITS = 0x003ffc00;
export const IMM16_BITS = 0x001fffe0;
export const NOP = 0xd503201f | 0;
/** x0, x1 and x30. No code reads another register that a call has overwritten, and GCC knows which it has not. */
const SET_BY_CALL = 0x40000003;

export const has = (word: number, mask: number, bits: number) => (word & mask) === (bits | 0);
export const signed = (word: number, low: number, width: number) => word << (32 - low - width) >> (32 - width);

export const rd = (word: number) => word & 31;
export const rn = (word: number) => (word >> 5) & 31;
export const rm = (word: number) => (word >> 16) & 31;
/** The second register of a pair. */
export const rt2 = (word: number) => (word >> 10) & 31;
export const imm12 = (word: number) => (word >> 10) & 0xfff;
/** The distance of an `adr`, in bytes, or of an `adrp`, in pages. */
export const adrDistance = (word: number) => signed(word, 5, 19) * 4 + ((word >> 29) & 3);

export const isAdr = (word: number) => has(word, 0x9f000000, 0x10000000);
export const isAdrp = (word: number) => has(word, 0x9f000000, 0x90000000);
export const isAddImmediate = (word: number) => has(word, 0xffc00000, 0x91000000);
/** A load or store at an unsigned offset from a register. */
export const isOffsetAccess = (word: number) => has(word, 0x3b000000, 0x39000000);
export const isMove = (word: number) => has(word, 0xffe0ffe0, 0xaa0003e0);

export function accessOffset(word: number): number {
  return imm12(word) << (has(word, 0x04800000, 0x04800000) ? 4 : word >>> 30);
}

/** The general registers that an instruction writes, a bit each. */
export function written(word: number): number {
  const isCall = has(word, 0xfc000000, 0x94000000) || has(word, 0xfee00000, 0xd6200000);
  if (isCall) return SET_BY_CALL;
  const isArithmetic = has(word, 0x1c000000, 0x10000000) || has(word, 0x0e000000, 0x0a000000);
  if (isArithmetic) return has(word, 0x1fe00000, 0x1a400000) ? 0 : 1 << rd(word);
  const isPairLoad = has(word, 0x3e400000, 0x28400000);
  if (isPairLoad) return 1 << rd(word) | 1 << rt2(word);
  const isLoad = (has(word, 0x3e000000, 0x38000000) && (word & 0x00c00000) !== 0) ||
    has(word, 0x3f000000, 0x18000000) || has(word, 0x3f400000, 0x08400000);
  const isFromSystem = has(word, 0xfff00000, 0xd5300000);
  const isFromVector = has(word, 0x7f3ffc00, 0x1e260000) || has(word, 0x7f26fc00, 0x1e200000) ||
    has(word, 0xbfe0ec00, 0x0e002c00);
  return isLoad || isFromSystem || isFromVector ? 1 << rd(word) : 0;
}
