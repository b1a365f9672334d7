import { decodeText } from "../../io/text.ts";
import { unifiedDiff } from "../../io/text_diff.ts";
import { commonSuffix, firstDifference } from "../bytes/bytes.ts";
import type { FileDetails } from "./file_comparison.ts";

const NEWLINE = 10;
const CONTEXT = 3;
const MAX_DIFF_LINES = 60;
/** Only this much from the first difference on is compared, so that two logs of any size cost the same. */
const WINDOW_LINES = 5000;
const WINDOW_BYTES = 1 << 23;
/** Longer lines are shown cut. */
const MAX_COLUMNS = 1000;

/** The start of the unified diff of two different texts; none if the first difference lies too far right to be shown. */
export function compareText(before: Uint8Array, after: Uint8Array): FileDetails | undefined {
  const first = firstDifference(before, after);
  let start = lineStart(before, first);
  if (first - start > MAX_COLUMNS * 0.9) return undefined;
  for (let i = 0; i < CONTEXT && start > 0 && first - lineStart(before, start - 1) < WINDOW_BYTES / 2; i++) {
    start = lineStart(before, start - 1);
  }
  const unneeded = pastContext(before, commonSuffix(before, after, Math.min(before.length, after.length) - first));
  const [a, b] = [before, after].map((bytes) => windowOf(bytes, start, bytes.length - unneeded));
  const hunks = unifiedDiff(a.lines, b.lines, CONTEXT);
  const partial = a.partial || b.partial;
  // Where the two windows end at different places in the text, that alone makes a last hunk.
  if (partial && hunks.length > 1) hunks.pop();
  const skipped = countLines(before.subarray(0, start));
  const diff = hunks.flatMap(({ header, lines }) => [
    header.replace(/(?<= [-+])\d+/g, (number) => `${Number(number) + skipped}`),
    ...lines.flatMap(shownLine),
  ]);
  return { kind: "text", diff: diff.slice(0, MAX_DIFF_LINES), truncated: partial || diff.length > MAX_DIFF_LINES };
}

function lineStart(bytes: Uint8Array, at: number): number {
  return at === 0 ? 0 : bytes.lastIndexOf(NEWLINE, at - 1) + 1;
}

/** What is left of a common tail after the end of the last differing line and its context. */
function pastContext(bytes: Uint8Array, tail: number): number {
  let end = bytes.length - tail;
  for (let i = 0; i <= CONTEXT; i++) end = bytes.indexOf(NEWLINE, end) + 1 || bytes.length;
  return bytes.length - end;
}

/** Lines keep their line breaks, so that a missing last one is a difference. */
function windowOf(bytes: Uint8Array, start: number, end: number): { lines: string[]; partial: boolean } {
  const window = bytes.subarray(start, Math.min(end, start + WINDOW_BYTES));
  const lines: string[] = [];
  let at = 0;
  while (at < window.length && lines.length < WINDOW_LINES) {
    lines.push(decodeText(window, at, at = window.indexOf(NEWLINE, at) + 1 || window.length));
  }
  return { lines, partial: start + at < end };
}

function countLines(bytes: Uint8Array): number {
  let count = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] === NEWLINE) count++;
  return count;
}

function shownLine(line: string): string[] {
  if (line.length > MAX_COLUMNS) return [`${line.slice(0, MAX_COLUMNS)}…`];
  return line.endsWith("\n") ? [line.slice(0, -1)] : [line, "\\ No newline at end of file"];
}
