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
 * parameters, the return type and the outer scopes, and at last the middle. `keep` is a word of the arguments or the
 * parameters that is to stay, as in `map<…Value…>::find(…)`.
 */
export function shortenName(name: string, width: number, keep?: string): string {
  return textWidth(name) <= width ? name : firstThatFits(formsOf(name, keep), width);
}

/** Of a C++ or Rust name, the function with its innermost scope and then alone, as in `map::find` and `find`. */
export function briefForms(name: string): string[] {
  if (!/::|>\(/.test(name)) return [];
  // A clone's suffix, or the place that some profilers add.
  const forms = [...formsOf(name.replace(/ \([^()]*\)$/, ""), undefined)];
  return forms.slice(-2).map((form) => form.replace(/^…|<…>|\(.?\)(…|[ &a-z]*)$/g, ""));
}

/** Shortens the names in an instruction and its comment. Its parentheses are addressing, and stay. */
export function shortenInstruction(text: string, width: number): string {
  if (textWidth(text) <= width) return text;
  const comment = text.indexOf("  # ");
  if (comment < 0) return firstThatFits([elide(text, "<", 2), elide(text, "<", 1)], width);
  const room = width - comment - "  # ".length;
  return room < 8
    ? shortenText(text, width)
    : `${text.slice(0, comment)}  # ${shortenName(text.slice(comment + 4), room)}`;
}

/** Ever shorter forms of a name. */
function* formsOf(name: string, keep: string | undefined): Generator<string> {
  if (!keep) yield elide(name, "<", 2);
  const withParameters = elide(name, "<", 1, keep);
  yield withParameters;
  const skeleton = withoutParameters(withParameters, keep);
  yield skeleton;
  // With what brackets hold blanked out, a space ends the return type and `::` ends a scope.
  const outline = skeleton.replace(
    /\(anonymous namespace\)|operator.*|^<.*>(?=::)|<[^<>]*>|\([^()]*\)/g,
    (part) => (part[0] === "(" && part[1] !== "a" ? "(" : "_").padEnd(part.length, "_"),
  );
  const end = outline.includes("(") ? outline.lastIndexOf("(") : outline.length;
  const start = outline.lastIndexOf(" ", `${outline}(`.indexOf("(")) + 1;
  const qualified = skeleton.replace(/(?<=\))( const| volatile| &&?)+$/, "…");
  if (start > 0) yield `…${qualified.slice(start)}`;
  for (const { index } of outline.slice(0, end).matchAll(/::/g)) {
    if (index > start) yield `…${qualified.slice(index + 2)}`;
  }
}

/** `keep` stays among the parameters only if it is nowhere else. */
function withoutParameters(name: string, keep: string | undefined): string {
  const bare = elide(name, "(", 1);
  return keep === undefined || wordsOf(bare).includes(keep) ? bare : elide(name, "(", 1, keep);
}

function firstThatFits(forms: Iterable<string>, width: number): string {
  let shortest = "";
  for (shortest of forms) if (textWidth(shortest) <= width) return shortest;
  const tail = Math.floor((width - 1) / 3);
  const end = take([...shortest].reverse(), tail).reverse();
  return `${take(shortest, width - 1 - tail).join("")}…${end.join("")}`.replace(/……+/g, "…");
}

/** Replaces what stands inside the brackets that are `depth` deep. A bracket that never closes is left alone. */
function elide(name: string, opener: "<" | "(", depth: number, keep?: string): string {
  const closer = opener === "<" ? ">" : ")";
  let result = "";
  let copied = 0;
  let level = 0;
  let opened = 0;
  for (const { 0: bracket, index } of name.matchAll(BRACKET)) {
    if (bracket === opener && ++level === depth) opened = index + 1;
    // Rust's `<Type as Trait>::method` starts with the bracket, and the type in it is the telling part.
    if (bracket === closer && level > 0 && level-- === depth && index - opened > 1 && opened > 1) {
      const inside = name.slice(opened, index);
      const isKept = keep !== undefined && wordsOf(inside).includes(keep);
      const kept = isKept && `${inside.startsWith(keep!) ? "" : "…"}${keep}${inside.endsWith(keep!) ? "" : "…"}`;
      result += name.slice(copied, opened) + (kept || "…");
      if (isKept) keep = undefined;
      copied = index;
    }
  }
  return result + name.slice(copied);
}

export function wordsOf(name: string): string[] {
  return name.match(/[\w$]+/g) ?? [];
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
