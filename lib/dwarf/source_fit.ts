/**
 * Tells whether a text is the one that a line table was made from, when there is no checksum. Compilers point at tokens:
 * at their first character, or sometimes their last (Clang) or just past it (rustc). In another version of the file, most
 * positions after the first edit fall in white space, inside a word or beyond the end of the line.
 */

/** On GoogleMock and libstdc++, with GCC and Clang, no line of the right text misfits, and most lines of a shifted one do. */
const WINDOW = 6;
const MISFITS_IN_WINDOW = 3;

export interface Fit {
  /** The number of lines with a position that cannot be right. */
  misfits: number;
  /** Whether they are too many or too close together to be a compiler's slips. */
  isOtherVersion: boolean;
}

/** `visitPositions` gives each line and column that the line table has for the file. */
export function fitOf(
  text: readonly string[],
  visitPositions: (visit: (line: number, column: number) => void) => void,
): Fit {
  const verdicts = new Map<number, boolean>();
  let last = 0;
  visitPositions((line, column) => {
    if (!fitsColumn(text[line - 1], column)) verdicts.set(line, false);
    else if (line !== last && !verdicts.has(line)) verdicts.set(line, true);
    last = line;
  });
  const lines = [...verdicts.keys()].sort((a, b) => a - b);
  const misfits = lines.flatMap((line, rank) => verdicts.get(line) ? [] : rank);
  const clustered = misfits.some((rank, i) => misfits[i + MISFITS_IN_WINDOW - 1] < rank + WINDOW);
  return { misfits: misfits.length, isOtherVersion: clustered || misfits.length > lines.length / 4 };
}

/** Whether a compiler could point at this column of a line. */
export function fitsColumn(line: string | undefined, column: number): boolean {
  if (!line || column === 0) return !!line;
  const previous = kindAt(line, column - 2);
  const own = kindAt(line, column - 1);
  const isAtToken = own === "other" || own !== previous || (own === "word" && kindAt(line, column) !== "word");
  // Beyond ASCII, some compilers count bytes and others characters.
  return isAtToken || /[^\t -~]/.test(line);
}

const KINDS = Array.from(
  { length: 128 },
  (_, code) => code <= 32 ? "space" : /\w/.test(String.fromCharCode(code)) ? "word" : "other",
);

function kindAt(line: string, index: number): string {
  return index >= 0 && index < line.length ? KINDS[line.charCodeAt(index)] ?? "other" : "space";
}
