import type { ErrorPlace } from "../io/error.ts";
import { textKind, wrongContent } from "../io/identify.ts";
import { readText, type Source } from "../io/input.ts";
import { LineReader } from "../io/line_reader.ts";

/** The current line without its indent, or `undefined` if it is a `#` comment. */
export function entryOf(lines: LineReader): string | undefined {
  const text = lines.text().trimStart();
  return text.startsWith("#") ? undefined : text;
}

/** The entries of a text, split at spaces and tabs. `expected` names the format for a message. */
export async function readFields(source: Source, expected: string): Promise<{ fields: string[]; place: ErrorPlace }[]> {
  const input = await readText(source, expected);
  const rows: { fields: string[]; place: ErrorPlace }[] = [];
  const kind = textKind(input.bytes);
  if (kind === "profile" || kind === "recording") throw wrongContent(expected, input.bytes, input.name);
  for (const lines = new LineReader(input.bytes, input.name); lines.next();) {
    const fields = entryOf(lines)?.split(/[ \t]+/);
    if (fields) rows.push({ fields, place: { file: input.name, line: lines.number } });
  }
  if (kind === "symbols" && rows.every(({ fields }) => fields.length === 1)) {
    throw wrongContent(expected, input.bytes, input.name);
  }
  return rows;
}
