import type { ErrorPlace } from "../io/error.ts";
import { wrongContent } from "../io/identify.ts";
import { readInput, type Source } from "../io/input.ts";
import { LineReader } from "../io/line_reader.ts";

/** The lines of a text that are neither blank nor `#` comments, trimmed. `expected` names the format for a message. */
export function forEachEntry(
  { name, bytes }: { name: string; bytes: Uint8Array },
  expected: string,
  visit: (text: string, line: number) => void,
): void {
  if (bytes.includes(0)) throw wrongContent(expected, bytes, name);
  for (const lines = new LineReader(bytes, name); lines.next();) {
    const text = lines.text().trimStart();
    if (text.includes("\r")) throw lines.error("its lines end in a bare carriage return; save it with LF or CRLF");
    if (!text.startsWith("#")) visit(text, lines.number);
  }
}

/** The entries of a text, split at spaces and tabs. */
export async function readFields(source: Source, expected: string): Promise<{ fields: string[]; place: ErrorPlace }[]> {
  const input = await readInput(source), rows: { fields: string[]; place: ErrorPlace }[] = [];
  forEachEntry(
    input,
    expected,
    (text, line) => rows.push({ fields: text.split(/[ \t]+/), place: { file: input.name, line } }),
  );
  return rows;
}
