export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** For how many of `length` bytes two ranges agree. For names and lines, this beats a call into the runtime. */
export function commonLength(a: DataView, aStart: number, b: DataView, bStart: number, length: number): number {
  let i = 0;
  while (i + 8 <= length && sameWord(a, aStart + i, b, bStart + i)) i += 8;
  while (i < length && a.getUint8(aStart + i) === b.getUint8(bStart + i)) i++;
  return i;
}

export function sameBytes(a: DataView, aStart: number, b: DataView, bStart: number, length: number): boolean {
  if (length < 8) return commonLength(a, aStart, b, bStart, length) === length;
  const last = length - 8;
  for (let i = 0; i < last; i += 8) if (!sameWord(a, aStart + i, b, bStart + i)) return false;
  return sameWord(a, aStart + last, b, bStart + last);
}

/** Compares eight bytes as a double, which is the widest word that needs no bigint. */
function sameWord(a: DataView, aAt: number, b: DataView, bAt: number): boolean {
  const word = a.getFloat64(aAt, true);
  if (word === b.getFloat64(bAt, true) && word !== 0) return true;
  // There are two zeros, and a NaN is unequal to itself.
  return a.getInt32(aAt, true) === b.getInt32(bAt, true) && a.getInt32(aAt + 4, true) === b.getInt32(bAt + 4, true);
}
