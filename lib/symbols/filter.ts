import { streamLines } from "../io/line_reader.ts";
import { decodeText, hasPrefix } from "../io/text.ts";
import { parseRust, rustText } from "./demangle.ts";
import { Kind } from "./itanium/nodes.ts";
import { isItanium } from "./itanium/parser.ts";
import { TextBuffer } from "./itanium/text_buffer.ts";
import { Transcriber } from "./itanium/transcriber.ts";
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
const RUST_ENDING_BYTES = 20;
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
  const filter = new TextFilter(options);
  for await (const { bytes } of streamLines(chunks, file)) {
    for (let at = 0; at < bytes.length;) {
      filter.output.length = 0;
      at = filter.fill(bytes, at);
      yield filter.output.view();
    }
  }
}

class TextFilter {
  readonly output = new TextBuffer();
  readonly #transcriber = new Transcriber(this.output);
  readonly #options: FilterOptions;
  readonly #isPlain: boolean;

  constructor(options: FilterOptions) {
    this.#options = options;
    this.#isPlain = options.parameters && !options.stripUnderscore && !options.quote;
  }

  /** Gives where it stopped: at the end, or with a full piece, since a name may grow thousands of times. */
  fill(text: Uint8Array, at: number): number {
    while (at < text.length && this.output.length <= PIECE_BYTES) at = this.#writeNext(text, at);
    return at;
  }

  /** Writes a word or one other byte, and gives where that ends. */
  #writeNext(text: Uint8Array, start: number): number {
    const options = this.#options;
    const first = text[start];
    const isWord = first < 128 && IN_WORD[first] === 1;
    const end = isWord ? wordEnd(text, start) : start + 1;
    if (!isWord || !(first === UNDERSCORE || first === DOT || options.types)) this.output.bytes(text, start, end);
    else if (!(this.#isPlain && this.#writeItanium(text.subarray(start, end)))) {
      const isQuoted = text[start - 1] === QUOTE && text[end] === QUOTE;
      this.output.text(filterWord(decodeText(text, start, end), isQuoted ? { ...options, quote: false } : options));
    }
    return end;
  }

  /** The usual case, without making strings. Gives false for what may be a Rust name, or does not parse. */
  #writeItanium(word: Uint8Array): boolean {
    if (word[0] !== UNDERSCORE || word[1] !== CAPITAL_Z) return false;
    return !endsLikeRust(word) && (this.#transcriber.write(word) || writeTree(word, this.output));
  }
}

function wordEnd(text: Uint8Array, at: number): number {
  const last = text.length - 4;
  while (at <= last && IN_WORD[text[at]] & IN_WORD[text[at + 1]] & IN_WORD[text[at + 2]] & IN_WORD[text[at + 3]]) {
    at += 4;
  }
  while (at < text.length && IN_WORD[text[at]] === 1) at++;
  return at;
}

/** A legacy Rust name ends in `17h`, 16 digits and `E`, unless it has a suffix. */
function endsLikeRust(word: Uint8Array): boolean {
  return word.length > RUST_ENDING_BYTES && hasPrefix(word, "17h", word.length - RUST_ENDING_BYTES);
}

function writeTree(word: Uint8Array, output: TextBuffer): boolean {
  return SymbolWorkspace.use((workspace) => {
    const node = workspace.parser.parseSymbol(word);
    const start = workspace.nodes.kind(node) === Kind.Suffixed ? -1 : workspace.write(node, FULL);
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
