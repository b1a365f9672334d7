import { decodeText, encodeText } from "../../io/text.ts";

/** Copies go four bytes at a time, and may run this far past their end. */
const SLACK = 4;

/**
 * Text built from many short pieces, most of them copies of earlier ones. Strings would make an object for each piece,
 * and so would `ByteWriter`, which needs a view of it.
 */
export class TextBuffer {
  /** May be lowered, to take text back. */
  length = 0;
  #bytes = new Uint8Array(1 << 14);
  #view = new DataView(this.#bytes.buffer);

  ascii(text: string): void {
    const at = this.#reserve(text.length);
    const bytes = this.#bytes;
    for (let i = 0; i < text.length; i++) bytes[at + i] = text.charCodeAt(i);
  }

  text(text: string): void {
    const bytes = encodeText(text);
    this.bytes(bytes, 0, bytes.length);
  }

  bytes(source: Uint8Array, start: number, end: number): void {
    const shift = this.#reserve(end - start) - start;
    const bytes = this.#bytes;
    for (let i = start; i < end; i++) bytes[shift + i] = source[i];
  }

  /** Appends a part of a buffer, which may be this one. */
  copy(source: TextBuffer, start: number, end: number): void {
    const shift = this.#reserve(end - start) - start;
    const from = source.#view;
    const to = this.#view;
    for (let i = start; i < end; i += 4) to.setInt32(shift + i, from.getInt32(i, true), true);
  }

  endsWith(character: string): boolean {
    return this.#bytes[this.length - 1] === character.charCodeAt(0);
  }

  decode(start: number): string {
    return decodeText(this.#bytes, start, this.length);
  }

  /** The text so far, which the next write may change. */
  view(): Uint8Array {
    return this.#bytes.subarray(0, this.length);
  }

  #reserve(size: number): number {
    const at = this.length;
    if ((this.length = at + size) + SLACK > this.#bytes.length) this.#grow();
    return at;
  }

  #grow(): void {
    const grown = new Uint8Array(this.length * 2);
    grown.set(this.#bytes);
    this.#bytes = grown;
    this.#view = new DataView(grown.buffer);
  }
}
