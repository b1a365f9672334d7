import { demangle } from "./demangle.ts";
import { tagIn, tagOf } from "./name_tag.ts";
import { withoutCloneSuffix } from "./suffix.ts";

const NO_LINE = " [no line]";

/** How a sentence names a function: without parameters, template arguments or a compiler's suffix. */
export function briefName(symbol: string): string {
  const [bare, ...version] = symbol.split("@");
  return [demangle(withoutCloneSuffix(bare), { parameters: false, templateArguments: false }), ...version].join("@");
}

/** The function's name in that of the row for its code that has no source line. */
export function withoutNoLine(name: string): string {
  return name.endsWith(NO_LINE) ? name.slice(0, -NO_LINE.length) : name;
}

/** Whether a text is a name that some view printed in part: with a tag, or with `…` for what it left out. */
export function isPartialName(text: string): boolean {
  return tagIn(text) !== undefined || text.includes("…");
}

/** A test for the functions that such a name can stand for. A tag decides by itself. */
export function partialNameTest(text: string): (fn: { symbol?: string | null; name: string }) => boolean {
  const tag = tagIn(text);
  if (tag) return (fn) => tagOf(fn.symbol ?? fn.name) === tag;
  const pieces = text.split("…");
  return ({ name }) => {
    let at = 0;
    return name.startsWith(pieces[0]) && name.endsWith(pieces.at(-1)!) &&
      pieces.every((piece) => (at = name.indexOf(piece, at)) >= 0 && (at += piece.length) <= name.length);
  };
}
