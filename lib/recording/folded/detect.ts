import { textKind } from "../../io/identify.ts";
import { LINE_FEED, splitLines } from "../../io/line_reader.ts";
import { decodeText } from "../../io/text.ts";

/** What follows the last space or tab of a line. */
export const COUNT = /^\d+(\.\d*)?(e[-+]?\d+)?$/i;

export function isComment(line: string): boolean {
  return /^(#|\/\/)(\s|$)/.test(line);
}

/** Any list of names and numbers could be stacks of one frame, so without a `;` the file's name must say so. */
export function isFolded(head: Uint8Array, name: string): boolean {
  const start = head.subarray(0, Math.max(1 << 16, head.indexOf(LINE_FEED)));
  if (start.includes(0) || textKind(start)) return false;
  const lines = splitLines(decodeText(start)).map((line) => line.trim()).filter((line) => line && !isComment(line));
  const stacks = lines.filter((line) => countAt(line) > 0 && COUNT.test(line.slice(countAt(line))));
  return stacks.length * 2 >= lines.length &&
    (stacks.some((line) => line.includes(";")) || (stacks.length > 0 && /\.(folded|collapsed)\b/.test(name)));
}

/** Names may hold spaces, so a count starts after the last one. */
export function countAt(line: string): number {
  return Math.max(line.lastIndexOf(" "), line.lastIndexOf("\t")) + 1;
}
