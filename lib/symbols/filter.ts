import { streamLines } from "../io/line_reader.ts";
import { decodeText } from "../io/text.ts";
import { parseRust, rustText } from "./demangle.ts";
import { Kind } from "./itanium/nodes.ts";
import { isItanium } from "./itanium/parser.ts";
import { TextBuffer } from "./itanium/text_buffer.ts";
import { FULL, SymbolWorkspace } from "./workspace.ts";

/** The options of llvm-cxxfilt. */
export interface FilterOptions {
  /** False shows only the name of a function. Functions named inside that name keep their parameters. */
  parameters: boolean;
  /** Takes a word that is not a symbol for a mangled type, if it is one: `i` becomes `int`. */
  types: boolean;
  stripUnderscore: boolean;
  quote: boolean;
}

const PIECE_BYTES = 1 << 20;
const QUOTE = 34;
const UNDERSCORE = 95;
const DOT = 46;
const CAPITAL_Z = 90;
const SMALL_H = 104;
/** A legacy Rust name ends in `h`, 16 digits and `E`, unless it has a suffix. */
const RUST_HASH_START = -18;
/** Letters beyond ASCII may be in a symbol. 0xe2 starts the quotes and dashes of UTF-8, which may be around one. */
const IN_WORD = Uint8Array.from(
  { length: 256 },
  (_, byte) => Number(byte >= 128 ? byte !== 0xe2 : /[\w.$]/.test(String.fromCharCode(byte))),
);

/** Demangles each symbol in a text, and leaves the rest as it is. Each piece given out is overwritten by the next. */
export async function* filterText(
  chunks: AsyncIterable<Uint8Array>,
  file: string,
  options: FilterOptions,
): AsyncGenerator<Uint8Array> {
  const output = new TextBuffer();
  for await (const { bytes } of streamLines(chunks, file)) {
    for (let at = 0; at < bytes.length;) {
      output.length = 0;
      at = filterLines(bytes, at, options, output);
      yield output.view();
    }
  }
}

/** Gives where it stopped: at the end, or with a full piece, since a name may grow thousands of times. */
function filterLines(text: Uint8Array, from: number, options: FilterOptions, output: TextBuffer): number {
  const isPlain = options.parameters && !options.stripUnderscore && !options.quote;
  for (let start = from, end; start < text.length; start = end) {
    if (output.length > PIECE_BYTES) return start;
    end = start + 1;
    const first = text[start];
    const isWord = first < 128 && IN_WORD[first] === 1;
    if (isWord) { while (end < text.length && IN_WORD[text[end]] === 1) end++; }
    if (!isWord || !(first === UNDERSCORE || first === DOT || options.types)) output.bytes(text, start, end);
    else if (!(isPlain && text[start + 1] === CAPITAL_Z && writeItanium(text.subarray(start, end), output))) {
      const isQuoted = text[start - 1] === QUOTE && text[end] === QUOTE;
      output.text(filterWord(decodeText(text, start, end), isQuoted ? { ...options, quote: false } : options));
    }
  }
  return text.length;
}

/** The usual case, without making strings. Gives false for what may be a Rust name, or does not parse. */
function writeItanium(word: Uint8Array, output: TextBuffer): boolean {
  return SymbolWorkspace.use((workspace) => {
    const node = workspace.parser.parseSymbol(word);
    const kind = workspace.nodes.kind(node);
    if (kind === Kind.Suffixed || (kind === Kind.Nested && word.at(RUST_HASH_START) === SMALL_H)) return false;
    const start = workspace.write(node, FULL);
    if (start >= 0) output.copy(workspace.output, start, workspace.output.length);
    return start >= 0;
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
  return SymbolWorkspace.use((workspace) => {
    const { nodes, parser } = workspace;
    if (!isItanium(word)) return types ? workspace.print(parser.parseFragment("type", word), FULL) : undefined;
    let node = parser.parseSymbol(word);
    while (!parameters && (nodes.kind(node) === Kind.Suffixed || nodes.kind(node) === Kind.Function)) {
      node = nodes.first(node);
    }
    return workspace.print(node, FULL);
  });
}
