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
    this.range(source.#view, start, end);
  }

  /** Appends a part of `source`, which must go on for three more bytes. */
  range(source: DataView, start: number, end: number): void {
    const shift = this.#reserve(end - start) - start;
    const to = this.#view;
    for (let i = start; i < end; i += 4) to.setInt32(shift + i, source.getInt32(i, true), true);
  }

  /** Moves the text from `middle` on in front of that from `start` to there. */
  rotate(start: number, middle: number): void {
    const end = this.length;
    this.copy(this, middle, end);
    this.#bytes.copyWithin(start + end - middle, start, middle).copyWithin(start, end, this.length);
    this.length = end;
  }

  endsWith(character: string): boolean {
    return this.#bytes[this.length - 1] === character.charCodeAt(0);
  }

  lastIndexOf(character: string): number {
    return this.#bytes.lastIndexOf(character.charCodeAt(0), this.length - 1);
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
