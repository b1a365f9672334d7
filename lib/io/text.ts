/**
 * Names are byte strings. A byte that is not valid UTF-8 becomes the lone surrogate U+DC00 + byte, which valid text
 * never holds, so decoding and then encoding gives the same bytes back.
 */

const encoder = new TextEncoder();
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
const ESCAPED_BYTE = 0xdc00;

export function decodeText(bytes: Uint8Array, start = 0, end: number = bytes.length): string {
  const text = decoder.decode(bytes.subarray(start, end));
  return text.includes("\ufffd") ? decodeLosslessly(bytes, start, end) : text;
}

function decodeLosslessly(bytes: Uint8Array, start: number, end: number): string {
  let text = "";
  for (let at = start; at < end;) {
    const lead = bytes[at];
    const size = lead < 0x80 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
    const sequence = bytes.subarray(at, Math.min(at + size, end));
    const character = size === 1 ? String.fromCharCode(lead) : decoder.decode(sequence);
    const valid = !character.includes("\ufffd") || (lead === 0xef && sequence[1] === 0xbf && sequence[2] === 0xbd);
    text += valid ? character : String.fromCharCode(ESCAPED_BYTE + lead);
    at += valid ? size : 1;
  }
  return text;
}

export function encodeText(text: string): Uint8Array {
  if (text.isWellFormed()) return encoder.encode(text);
  const parts = text.split(/([\udc80-\udcff])/u);
  return concatBytes(parts.map((part, i) => i % 2 ? Uint8Array.of(part.charCodeAt(0) & 0xff) : encoder.encode(part)));
}

/** Orders names by their bytes, as LLVM does. JavaScript's own order, by UTF-16 unit, differs beyond ASCII. */
export function compareNames(a: string, b: string): number {
  if (a === b) return 0;
  if (!NOT_ASCII.test(a) || !NOT_ASCII.test(b)) return a < b ? -1 : 1;
  const left = encodeText(a);
  const right = encodeText(b);
  const at = left.findIndex((byte, i) => byte !== right[i]);
  return Math.sign(at < 0 ? left.length - right.length : left[at] - (right[at] ?? -1));
}
const NOT_ASCII = /[\u0080-\uffff]/;

export function concatBytes(parts: readonly Uint8Array[]): Uint8Array {
  if (parts.length === 1) return parts[0];
  const whole = new Uint8Array(parts.reduce((size, part) => size + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

/** Whether the bytes at `at` spell `prefix`, each of whose characters stands for one byte. */
export function hasPrefix(bytes: Uint8Array, prefix: string, at = 0): boolean {
  for (let i = 0; i < prefix.length; i++) if (bytes[at + i] !== prefix.charCodeAt(i)) return false;
  return true;
}

/** Two lower-case digits a byte, as build-ids are written. */
export function hexBytes(bytes: Uint8Array): string {
  return bytes.toHex();
}
