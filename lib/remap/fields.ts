import type { ErrorPlace } from "../io/error.ts";
import { textKind, wrongContent } from "../io/identify.ts";
import { readText, type Source } from "../io/input.ts";
import { LineReader } from "../io/line_reader.ts";

/** The lines of a text that are neither blank nor `#` comments, trimmed. */
export function forEachEntry(
  { name, bytes }: { name: string; bytes: Uint8Array },
  visit: (text: string, line: number) => void,
): void {
  for (const lines = new LineReader(bytes, name); lines.next();) {
    const text = lines.text().trimStart();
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
