import type { ErrorPlace } from "../io/error.ts";
import { textKind, wrongContent } from "../io/identify.ts";
import { readText, type Source } from "../io/input.ts";
import { LineReader } from "../io/line_reader.ts";
import { decodeText } from "../io/text.ts";

/** Well below the longest string that V8 makes. */
const MAX_DECODED_BYTES = 1 << 27;

/** The lines of a text that are neither blank nor `#` comments, trimmed. */
export function forEachEntry(
  { name, bytes }: { name: string; bytes: Uint8Array },
  visit: (text: string, line: number) => void,
): void {
  // Where each byte is one character, a line is a slice of the whole, which costs neither a call nor a copy.
  const whole = bytes.length <= MAX_DECODED_BYTES ? decodeText(bytes) : "";
  const isAscii = whole.length === bytes.length;
  for (const lines = new LineReader(bytes, name); lines.next();) {
    const text = (isAscii ? whole.slice(lines.start, lines.end) : lines.text()).trimStart();
    if (!text.startsWith("#")) visit(text, lines.number);
  }
}

/** The entries of a text, split at spaces and tabs. `expected` names the format for a message. */
export async function readFields(source: Source, expected: string): Promise<{ fields: string[]; place: ErrorPlace }[]> {
  const input = await readText(source, expected);
  const rows: { fields: string[]; place: ErrorPlace }[] = [];
  const kind = textKind(input.bytes);
  if (kind === "profile" || kind === "recording") throw wrongContent(expected, input.bytes, input.name);
  forEachEntry(input, (text, line) => rows.push({ fields: text.split(/[ \t]+/), place: { file: input.name, line } }));
  if (kind === "symbols" && rows.every(({ fields }) => fields.length === 1)) {
    throw wrongContent(expected, input.bytes, input.name);
  }
  return rows;
}
