import { parseRust, rustText } from "./demangle.ts";
import { Kind } from "./itanium/nodes.ts";
import { isItanium } from "./itanium/parser.ts";
import { FULL, Workspace } from "./workspace.ts";

/** The options of llvm-cxxfilt. */
export interface FilterOptions {
  /** False shows only the name of a function. Functions named inside that name keep their parameters. */
  parameters: boolean;
  /** Takes a word that is not a symbol for a mangled type, if it is one: `i` becomes `int`. */
  types: boolean;
  stripUnderscore: boolean;
  quote: boolean;
}

/** Demangles each symbol in a text, and leaves the rest as it is. */
export function filterText(text: string, options: FilterOptions): string {
  return text.replace(/[\w.$\p{L}]+/gu, (word, at) => {
    const isQuoted = options.quote && text[at - 1] === '"' && text[at + word.length] === '"';
    return filterWord(word, isQuoted ? { ...options, quote: false } : options);
  });
}

/** Unlike `demangle`, this keeps the hash of a legacy Rust name, as c++filt does. */
export function filterWord(word: string, options: FilterOptions): string {
  // PowerPC puts a dot before the symbol of a function's code.
  const dot = word[0] === "." ? "." : "";
  const text = demangled(word.slice(dot || (options.stripUnderscore && word[0] === "_") ? 1 : 0), options);
  if (text === undefined) return word;
  return options.quote ? `"${dot}${text}"` : dot + text;
}

function demangled(word: string, { parameters, types }: FilterOptions): string | undefined {
  if (word[0] !== "_" && !types) return undefined;
  const rust = parseRust(word, true);
  if (rust) return rustText(rust.hash ? [...rust.segments, rust.hash] : rust.segments, rust.suffix);
  const workspace = Workspace.get(), { nodes, parser } = workspace;
  if (!isItanium(word)) return types ? workspace.print(parser.parseFragment("type", word), FULL) : undefined;
  let node = parser.parseSymbol(word);
  while (!parameters && (nodes.kind(node) === Kind.Suffixed || nodes.kind(node) === Kind.Function)) {
    node = nodes.first(node);
  }
  return workspace.print(node, FULL);
}
