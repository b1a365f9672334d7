/** Fits text into a number of columns. */
import defer * as stringWidth from "npm:string-width@9.0.0";

/** Latin letters, and the signs and bars of our own reports. They take a column each, and spare 30 ms of loading. */
const PLAIN = /^[ -~\u00a1-\u00ac\u00ae-\u024f–—“”…←-↓−≈≤≥⋮▲▼●\u2500-\u259f]*$/;
// Brackets that open or close nothing come first, so that they match whole.
const BRACKET = /operator(?:<=>|<<=?|>>=?|<=?|>=?|->\*?|\(\))|\(anonymous namespace\)|->|[<>()]/g;

/** The columns that the text takes on a terminal. */
export function textWidth(text: string): number {
  return PLAIN.test(text) ? text.length : stringWidth.default(text);
}

/** Cuts the end off. */
export function shortenText(text: string, width: number): string {
  return textWidth(text) <= width ? text : `${take(text, width - 1).join("")}…`;
}

/**
 * Gives up the least telling parts of a C++ or Rust name first: nested template arguments, then all of them, then
 * parameters, and at last the middle.
 */
export function shortenName(name: string, width: number): string {
  return shortenBy([["<", 2], ["<", 1], ["(", 1]], name, width);
}

/** Shortens the names in an instruction and its comment. Its parentheses are addressing, and stay. */
export function shortenInstruction(text: string, width: number): string {
  const comment = text.indexOf("  # ");
  if (comment < 0) return shortenBy([["<", 2], ["<", 1]], text, width);
  const room = width - comment - "  # ".length;
  return room < 8
    ? shortenText(text, width)
    : `${text.slice(0, comment)}  # ${shortenName(text.slice(comment + 4), room)}`;
}

function shortenBy(elisions: [opener: "<" | "(", depth: number][], name: string, width: number): string {
  if (textWidth(name) <= width) return name;
  let shorter = name;
  for (const [opener, depth] of elisions) {
    shorter = elide(shorter, opener, depth);
    if (textWidth(shorter) <= width) return shorter;
  }
  const head = Math.floor((width - 1) / 3);
  const tail = take([...shorter].reverse(), width - 1 - head).reverse();
  return `${take(shorter, head).join("")}…${tail.join("")}`;
}

/** Replaces what stands inside the brackets that are `depth` deep. A bracket that never closes is left alone. */
function elide(name: string, opener: "<" | "(", depth: number): string {
  const closer = opener === "<" ? ">" : ")";
  let result = "";
  let copied = 0;
  let level = 0;
  let opened = 0;
  for (const { 0: bracket, index } of name.matchAll(BRACKET)) {
    if (bracket === opener && ++level === depth) opened = index + 1;
    // Rust's `<Type as Trait>::method` starts with the bracket, and the type in it is the telling part.
    if (bracket === closer && level > 0 && level-- === depth && index - opened > 1 && opened > 1) {
      result += `${name.slice(copied, opened)}…`;
      copied = index;
    }
  }
  return result + name.slice(copied);
}

function take(characters: Iterable<string>, width: number): string[] {
  const taken = [];
  for (const character of characters) {
    width -= textWidth(character);
    if (width < 0) break;
    taken.push(character);
  }
  return taken;
}
