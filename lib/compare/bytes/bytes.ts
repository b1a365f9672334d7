import { Buffer } from "node:buffer";

/** Native comparison tells only whether two ranges differ, so it is given blocks, and one that differs is searched. */
const BLOCK_BYTES = 1 << 14;

export function equalBytes(a: Uint8Array, b: Uint8Array): boolean {
  return a.length === b.length && Buffer.compare(a, b) === 0;
}

/** The first index from `start` at which they differ or just one of them ends; -1 if there is none. */
export function firstDifference(a: Uint8Array, b: Uint8Array, start = 0): number {
  const common = Math.min(a.length, b.length);
  for (let at = start; at < common; at += BLOCK_BYTES) {
    const end = Math.min(at + BLOCK_BYTES, common);
    if (Buffer.compare(a.subarray(at, end), b.subarray(at, end)) === 0) continue;
    while (a[at] === b[at]) at++;
    return at;
  }
  return a.length === b.length ? -1 : common;
}

/** How many bytes at their ends are equal, up to `limit`. */
export function commonSuffix(a: Uint8Array, b: Uint8Array, limit: number): number {
  const block = (bytes: Uint8Array, back: number) =>
    bytes.subarray(bytes.length - back - BLOCK_BYTES, bytes.length - back);
  let length = 0;
  while (length + BLOCK_BYTES <= limit && equalBytes(block(a, length), block(b, length))) length += BLOCK_BYTES;
  while (length < limit && a[a.length - 1 - length] === b[b.length - 1 - length]) length++;
  return length;
}

/** How many positions hold different bytes, counting each that only the longer one has. */
export function countDifferences(a: Uint8Array, b: Uint8Array): number {
  const common = Math.min(a.length, b.length);
  let count = Math.max(a.length, b.length) - common;
  for (let at = firstDifference(a, b); at >= 0 && at < common; at = firstDifference(a, b, at)) {
    for (const end = Math.min(at + BLOCK_BYTES, common); at < end; at++) if (a[at] !== b[at]) count++;
  }
  return count;
}
