import { CARRIAGE_RETURN, LINE_FEED, SPACE, TAB } from "./line_reader.ts";

/** Tools end their last line, so a text that stops inside one was cut short, perhaps inside a number, or was typed. */
export class TextEnd {
  #isInsideLine = false;

  /** Takes note of the next part of the text, and gives it back. */
  see(part: Uint8Array): Uint8Array {
    const last = part.findLast((byte) => byte !== SPACE && byte !== TAB);
    if (last !== undefined) this.#isInsideLine = last !== LINE_FEED && last !== CARRIAGE_RETURN;
    return part;
  }

  async *watching(parts: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
    for await (const part of parts) yield this.see(part);
  }

  warnings(file: string): string[] {
    if (!this.#isInsideLine) return [];
    return [`${file}: the last line has no line break, so the file may be incomplete; the line is used as it is`];
  }
}
