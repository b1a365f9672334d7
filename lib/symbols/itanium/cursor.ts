import { viewOf } from "../../io/same_bytes.ts";
import { encodeText } from "../../io/text.ts";
import { MALFORMED } from "./nodes.ts";
import { CONST, RESTRICT, VOLATILE } from "./vocabulary.ts";

/** What `peek` gives past the end. */
export const END = "\0";
/** Real names nest under 100 deep. Each level is several calls, which must fit the stack. */
const MAX_DEPTH = 512;
const LOOKAHEAD = 16;
const encoder = new TextEncoder();

/** A place in a mangled name. Every method throws `MALFORMED` where the text does not fit. */
export class Cursor {
  protected at = 0;
  /** The name, and some zeros after it. */
  protected bytes: Uint8Array = new Uint8Array(4096);
  protected view: DataView = viewOf(this.bytes);
  #end = 0;
  #depth = 0;

  /** Lengths in a mangling count bytes, so the text is scanned as bytes. */
  protected load(text: string | Uint8Array): void {
    if (text.length * 3 + LOOKAHEAD > this.bytes.length) {
      this.bytes = new Uint8Array(text.length * 4 + LOOKAHEAD);
      this.view = viewOf(this.bytes);
    }
    // Only ASCII takes the quick way, since `encodeText` also restores bytes that are not UTF-8.
    if (typeof text === "string" && encoder.encodeInto(text, this.bytes).written !== text.length) {
      text = encodeText(text);
    }
    if (typeof text !== "string") this.bytes.set(text);
    this.#end = text.length;
    for (let i = 0; i < LOOKAHEAD; i++) this.bytes[this.#end + i] = 0;
    this.at = this.#depth = 0;
  }

  protected get atEnd(): boolean {
    return this.at === this.#end;
  }

  protected peek(ahead = 0): string {
    return String.fromCharCode(this.bytes[this.at + ahead]);
  }

  protected peekByte(ahead = 0): number {
    return this.bytes[this.at + ahead];
  }

  protected peekDigit(ahead = 0): boolean {
    return (this.bytes[this.at + ahead] - 48) >>> 0 < 10;
  }

  protected next(): string {
    if (this.at >= this.#end) throw MALFORMED;
    return String.fromCharCode(this.bytes[this.at++]);
  }

  /** Passes over one character if it is next. */
  protected accept(character: string): boolean {
    if (this.bytes[this.at] !== character.charCodeAt(0)) return false;
    this.at++;
    return true;
  }

  /** Passes over several characters if they are next. */
  protected acceptAll(text: string): boolean {
    for (let i = 0; i < text.length; i++) if (this.bytes[this.at + i] !== text.charCodeAt(i)) return false;
    this.at += text.length;
    return true;
  }

  protected expect(character: string): void {
    if (!this.accept(character)) throw MALFORMED;
  }

  /** Every cycle of the grammar passes through a method that calls this, and `leave` on its way out. */
  protected enter(): void {
    if (++this.#depth > MAX_DEPTH) throw MALFORMED;
  }

  protected leave<Result>(result: Result): Result {
    this.#depth--;
    return result;
  }

  protected integer(): number {
    if (!this.peekDigit()) throw MALFORMED;
    let value = 0;
    while (this.peekDigit()) value = value * 10 + this.bytes[this.at++] - 48;
    return value;
  }

  /** `[<seq-id>] _`, in base 36, where the bare underscore is 0. */
  protected sequenceNumber(): number {
    if (this.accept("_")) return 0;
    let value = 0;
    do {
      const byte = this.bytes[this.at++];
      const digit = byte >= 65 ? byte - 55 : byte <= 57 ? byte - 48 : -1;
      if (digit < 0 || digit >= 36) throw MALFORMED;
      value = value * 36 + digit;
    } while (!this.accept("_"));
    return value + 1;
  }

  protected qualifiers(): number {
    return (this.accept("r") ? RESTRICT : 0) | (this.accept("V") ? VOLATILE : 0) | (this.accept("K") ? CONST : 0);
  }

  /** Passes over a length and the identifier that has it. Gives where that starts, or -1 for an anonymous namespace. */
  protected skipIdentifier(): number {
    const length = this.integer();
    const start = this.at;
    if (length === 0 || length > this.#end - start) throw MALFORMED;
    // What follows the prefix differs between compilers and translation units.
    const isAnonymous = this.peek() === "_" && length >= 10 && this.acceptAll("_GLOBAL__N");
    this.at = start + length;
    return isAnonymous ? -1 : start;
  }

  protected skipToEnd(): void {
    this.at = this.#end;
  }

  /** A thunk's offsets change with the layout of its class, and are no part of its identity. */
  protected skipCallOffset(kind: string): void {
    if (kind !== "h" && kind !== "v") throw MALFORMED;
    this.skipOffset();
    if (kind === "v") this.skipOffset();
  }

  protected skipOffset(): void {
    this.accept("n");
    this.integer();
    this.expect("_");
  }
}
