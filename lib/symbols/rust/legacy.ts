import type { RustPath } from "./path.ts";

const HASHED = /^__?ZN(\d[\w$.]*?)17(h[\da-f]{16})E(\..*)?$/;
const ESCAPES: Readonly<Record<string, string>> = {
  SP: "@",
  BP: "*",
  RF: "&",
  LT: "<",
  GT: ">",
  LP: "(",
  RP: ")",
  C: ",",
};

/** Reads rustc's older scheme: a C++ nested name whose last part is a hash, with punctuation written as `$LT$`. */
export function parseLegacyRust(symbol: string, genericArguments: boolean): RustPath | undefined {
  const match = symbol.includes("17h") && HASHED.exec(symbol);
  if (!match) return undefined;
  const [, path, hash, suffix = ""] = match;
  const length = /[1-9]\d*/y;
  const segments = [];
  while (length.lastIndex < path.length) {
    const digits = length.exec(path);
    const start = length.lastIndex;
    if (!digits || (length.lastIndex += Number(digits[0])) > path.length) return undefined;
    const segment = unescaped(path.slice(start, length.lastIndex));
    segments.push(genericArguments ? segment : withoutGenerics(segment));
  }
  return { segments, genericArguments: [], hash, suffix };
}

function unescaped(segment: string): string {
  return segment.replace(/^_(?=\$)/, "").replace(/\.\.|\$(?:([A-Z]+)|u([\da-f]{1,5}))\$/g, (escape, name, code) => {
    if (escape === "..") return "::";
    return name ? ESCAPES[name] ?? escape : String.fromCodePoint(parseInt(code, 16));
  });
}

/** Drops the brackets that follow a name. Those of `<T as Trait>` follow none, and stay. */
function withoutGenerics(segment: string): string {
  let text = "";
  let depth = 0;
  for (let at = 0; at < segment.length; at++) {
    const character = segment[at];
    const previous = segment[at - 1] ?? "";
    if (character === "<" && (depth > 0 || /\w/.test(previous))) depth++;
    else if (depth === 0) text += character;
    // The arrow of a function type is written `.>`.
    else if (character === ">" && previous !== ".") depth--;
  }
  return text;
}
