/** LLVM's profiles know a name by the first eight bytes of its MD5 digest (RFC 1321), read as a little-endian u64. */
import { encodeText } from "../io/text.ts";

const SINES = Int32Array.from({ length: 64 }, (_, i) => Math.floor(Math.abs(Math.sin(i + 1)) * 2 ** 32));
const block = new Int32Array(16);
const state = new Int32Array(4);
const halves = new Uint32Array(2);

/** The hash of a name. */
export function nameMd5(name: string | Uint8Array): bigint {
  const bytes = typeof name === "string" ? encodeText(name) : name;
  md5Into(bytes, 0, bytes.length, halves, 0);
  return BigInt(halves[1]) << 32n | BigInt(halves[0]);
}

/** For bulk work, with no allocation: puts the hash of `bytes[start..end)` in `out[at]` (low) and `out[at + 1]` (high). */
export function md5Into(bytes: Uint8Array, start: number, end: number, out: Uint32Array, at: number): void {
  state[0] = 0x67452301;
  state[1] = 0xefcdab89;
  state[2] = 0x98badcfe;
  state[3] = 0x10325476;
  let from = start;
  let word = 0;
  for (; from + 4 <= end; from += 4) {
    block[word++] = bytes[from] | bytes[from + 1] << 8 | bytes[from + 2] << 16 | bytes[from + 3] << 24;
    if (word === 16) {
      digestBlock();
      word = 0;
    }
  }
  let last = 0x80;
  for (let i = end - 1; i >= from; i--) last = last << 8 | bytes[i];
  block[word++] = last;
  if (word > 14) {
    while (word < 16) block[word++] = 0;
    digestBlock();
    word = 0;
  }
  while (word < 14) block[word++] = 0;
  block[14] = (end - start) << 3;
  block[15] = (end - start) >>> 29;
  digestBlock();
  out[at] = state[0];
  out[at + 1] = state[1];
}

function digestBlock(): void {
  let a = state[0];
  let b = state[1];
  let c = state[2];
  let d = state[3];
  for (let i = 0; i < 16; i += 4) {
    a = step(a, b, d ^ (b & (c ^ d)), i, i, 7);
    d = step(d, a, c ^ (a & (b ^ c)), i + 1, i + 1, 12);
    c = step(c, d, b ^ (d & (a ^ b)), i + 2, i + 2, 17);
    b = step(b, c, a ^ (c & (d ^ a)), i + 3, i + 3, 22);
  }
  for (let i = 16; i < 32; i += 4) {
    a = step(a, b, c ^ (d & (b ^ c)), i, 5 * i + 1, 5);
    d = step(d, a, b ^ (c & (a ^ b)), i + 1, 5 * i + 6, 9);
    c = step(c, d, a ^ (b & (d ^ a)), i + 2, 5 * i + 11, 14);
    b = step(b, c, d ^ (a & (c ^ d)), i + 3, 5 * i, 20);
  }
  for (let i = 32; i < 48; i += 4) {
    a = step(a, b, b ^ c ^ d, i, 3 * i + 5, 4);
    d = step(d, a, a ^ b ^ c, i + 1, 3 * i + 8, 11);
    c = step(c, d, d ^ a ^ b, i + 2, 3 * i + 11, 16);
    b = step(b, c, c ^ d ^ a, i + 3, 3 * i + 14, 23);
  }
  for (let i = 48; i < 64; i += 4) {
    a = step(a, b, c ^ (b | ~d), i, 7 * i, 6);
    d = step(d, a, b ^ (a | ~c), i + 1, 7 * i + 7, 10);
    c = step(c, d, a ^ (d | ~b), i + 2, 7 * i + 14, 15);
    b = step(b, c, d ^ (c | ~a), i + 3, 7 * i + 21, 21);
  }
  state[0] += a;
  state[1] += b;
  state[2] += c;
  state[3] += d;
}

function step(own: number, next: number, mixed: number, index: number, word: number, shift: number): number {
  const sum = (own + mixed + SINES[index] + block[word & 15]) | 0;
  return (next + (sum << shift | sum >>> (32 - shift))) | 0;
}
