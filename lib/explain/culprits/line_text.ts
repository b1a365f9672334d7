/** What the text of a line of C, C++ or Rust says, as far as that can be told without parsing it. */

const COMMENT_OR_STRING = /\/\/.*|\/\*.*?(\*\/|$)|'\\?"'|"(\\.|[^"\\])*("|\\?$)/g;
const NUMBER = String.raw`(?<![\w.])(0x[\da-f_']+|\d[\d_']*(?:\.\d+)?(?:e-?\d+)?)\w*`;
const LITERAL = new RegExp(String.raw`${NUMBER}(?:\s*(<<|\*)\s*${NUMBER})?|'([^'\\])'|\b(true|false)\b`, "gi");

/** Comments and strings become spaces. A quote that is a character starts no string. */
export function withoutProse(line: string): string {
  return line.replace(COMMENT_OR_STRING, (prose) => prose.startsWith("'") ? prose : " ".repeat(prose.length));
}

export function wordsIn(line: string): string[] {
  return withoutProse(line).match(/\b[a-z_]\w*/gi) ?? [];
}

/** The numbers, characters and truth values, and what a product or a shift of two numbers comes to. */
export function literalsIn(line: string): number[] {
  const valueOf = (digits: string) => Number(digits.replace(/[_']/g, ""));
  return withoutProse(line).matchAll(LITERAL).flatMap(([, first, operator, second, character, truth]) => {
    if (!first) return [character ? character.charCodeAt(0) : Number(truth === "true")];
    if (!operator) return [valueOf(first)];
    const [a, b] = [first, second].map(valueOf);
    return [a, b, operator === "*" ? a * b : a * 2 ** b];
  }).toArray();
}

/** Whether a literal can have become a constant of the code: the bits of a float, its inverse, `n - 1` for `< n`, or a shift. */
export function canBecome(literal: number, constant: number): boolean {
  if (literal !== 0 && new Int32Array(Float32Array.of(literal).buffer)[0] === constant) return true;
  if (literal > 2 && constant === 1 / literal) return true;
  if (literal <= 2 || !Number.isInteger(literal)) return constant === literal;
  return Math.abs(constant - literal) <= 1 || (literal >= 8 && 2 ** constant === literal);
}

/** A line, with the condition above it or the statement under it. `line` counts from 1. */
export function statementAt(lines: readonly string[], line: number): string {
  const [above, own, below] = [line - 2, line - 1, line].map((i) => withoutProse(lines[i] ?? ""));
  const isOpen = (text: string) => /^\W*(if|else)\b[^;]*$/.test(text);
  return [isOpen(above) ? above : "", own, isOpen(own) ? below : ""].join(" ");
}

/** The words that are written as constants and macros mostly are: `MAX_SIZE` or `kMaxSize`. */
export function constantNamesIn(line: string): string[] {
  return wordsIn(line).filter((word) => /^([A-Z][A-Z\d_]{2,}|k[A-Z]\w+)$/.test(word) && word !== "NULL");
}

/** The fields and global variables, through which a line can act on code that is far away. */
export function stateNamesIn(line: string): string[] {
  return withoutProse(line).match(/(?<=\w\.|[)\]]\.|->)[a-z_]\w*\b(?!\s*[(<])|\b([mgs]_\w+|[a-z]\w*_)\b/gi) ?? [];
}

/**
 * The last line that a function can have: `last`, or an earlier one that closes a block at the margin. A compiler may
 * give a function's code the lines of another that it inlined.
 */
export function endOfFunction(lines: readonly string[], first: number, last: number): number {
  for (let line = first + 1; line < last && line <= lines.length; line++) {
    if (/^\}\W*$/.test(lines[line - 1])) return line;
  }
  return last;
}

const blockHeads = new WeakMap<readonly string[], Int32Array>();

/** The line that opens the block that a line is in, going by indentation. Lines count from 1. */
export function blockHeadOf(lines: readonly string[], line: number): number | undefined {
  return blockHeads.getOrInsertComputed(lines, findBlockHeads)[line - 1] || undefined;
}

function findBlockHeads(lines: readonly string[]): Int32Array {
  const open: { indent: number; head: number }[] = [];
  const headLeftOf = (indent: number) => open.findLast((block) => block.indent < indent)?.head ?? 0;
  return Int32Array.from(lines, (text, i) => {
    const indent = text.search(/\S/);
    const head = headLeftOf(indent);
    if (indent < 0 || /^\s*(#|\/[/*]|\*|\w+:$)/.test(text)) return head;
    // A brace on a line of its own belongs to the line above.
    const block = { indent, head: text.trim() === "{" ? headLeftOf(indent + 1) : i + 1 };
    while (open.length > 0 && open.at(-1)!.indent >= indent) open.pop();
    open.push(block);
    return head;
  });
}

const KEYWORD =
  /^(if|else|for|while|do|in|let|mut|const|auto|static|return|self|this|std|unsigned|int|long|char|size_t|usize)$/;

/** The words that are neither called nor common keywords. */
export function variablesIn(line: string): string[] {
  return (withoutProse(line).match(/\b[a-z_]\w*\b(?!\s*\()/gi) ?? []).filter((word) => !KEYWORD.test(word));
}
