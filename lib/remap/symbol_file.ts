import { ElfFile, isElf } from "../elf/elf_file.ts";
import { bestSymbolTable, functionSymbolNames, SHN_UNDEF, STT_OBJECT } from "../elf/symbol_table.ts";
import { HotlensError } from "../io/error.ts";
import { textKind, wrongContent } from "../io/identify.ts";
import { type Input, openInput, type Source, textOf } from "../io/input.ts";
import { LineReader } from "../io/line_reader.ts";
import { checkMappedOptions, PROGRESS_OPTIONS } from "../io/options.ts";
import type { ProgressOptions } from "../io/progress.ts";
import { decodeText, encodeText } from "../io/text.ts";
import { BaseProfile } from "../profile/contract/base_profile.ts";
import type { Profile } from "../profile/profile.ts";
import { entryOf } from "./fields.ts";
import type { ProgramVersion } from "./program.ts";
import { SymbolBytes } from "./symbol_bytes.ts";

/** The symbols in a file, and what else the file was. */
export interface SymbolFile {
  warnings?: readonly string[];
  file: string;
  symbols: SymbolBytes;
  /** For a list, the line of each symbol. */
  lines?: number[];
  elf?: ElfFile;
  profile?: Profile;
}

const EXPECTED = "a list of symbols, a binary or a profile";
const UNDERSCORE = 95;

/**
 * Reads the symbols of a binary (its functions and vtables), of a profile of any kind, or of a text that has one on
 * each line and comments that start with `#`.
 *
 * @example
 * ```ts
 * import { loadSymbols } from "@hotlens/hotlens";
 *
 * console.log(await loadSymbols("examples/renames/old.symbols"));
 * ```
 */
export async function loadSymbols(source: Source, options: ProgressOptions = {}): Promise<string[]> {
  checkMappedOptions("loadSymbols", options, PROGRESS_OPTIONS);
  return (await loadSymbolFile(source, options)).symbols.names();
}

/** The names for a profile symbol list. A profile will not do, as it lacks the cold functions that the list is for. */
export async function loadFunctionNames(
  source: Source,
  warn?: (warnings: readonly string[]) => void,
): Promise<string[]> {
  const { file, symbols, elf, profile, warnings = [] } = await loadSymbolFile(source);
  warn?.(warnings);
  if (profile) throw new HotlensError(`expected a list of symbols or a binary, found ${profile.description}`, { file });
  return elf ? functionSymbolNames(bestSymbolTable(elf)) : [...new Set(symbols.names())];
}

export async function loadSymbolFile(source: Source, options?: ProgressOptions): Promise<SymbolFile> {
  await using input = await openInput(source, options);
  const file = input.name;
  if (isElf(input.head)) {
    const elf = new ElfFile(await input.bytes(), file);
    const symbols = [...functionSymbolNames(bestSymbolTable(elf)), ...vtableNames(elf)];
    if (symbols.length === 0) throw new HotlensError("it has no function symbols; was it stripped?", { file });
    return { file, symbols: SymbolBytes.of(symbols), elf };
  }
  const profile = await profileIn(input);
  if (profile) return { file, symbols: SymbolBytes.of(profileSymbols(profile)), profile, warnings: profile.warnings };
  if ((textKind(input.head) ?? "symbols") !== "symbols") throw wrongContent(EXPECTED, input.head, file);
  const list = readList(await textOf(input, EXPECTED), file);
  return { file, ...list, warnings: input.cutShortWarnings() };
}

function readList(bytes: Uint8Array, file: string): { symbols: SymbolBytes; lines: number[] } {
  const bounds = [];
  const lines = [];
  for (const reader = new LineReader(bytes, file); reader.next();) {
    let { start } = reader;
    if (bytes[start] !== UNDERSCORE) {
      const text = entryOf(reader);
      if (text === undefined) continue;
      if (/^([\da-f]{8,16} )?[a-z] \S+$/i.test(text)) {
        throw reader.error("expected only a symbol on each line; give nm the flag -j");
      }
      start = reader.end - encodeText(text).length;
    }
    bounds.push(start, reader.end);
    lines.push(reader.number);
  }
  return { symbols: new SymbolBytes(bytes, bounds), lines };
}

/** The symbols of what a user passes for a program: a binary, a profile, or the symbols themselves. */
export function symbolsOf(program: ProgramVersion): Iterable<string> {
  if (program instanceof BaseProfile) return profileSymbols(program as Profile);
  if (typeof program === "object" && program !== null) {
    if ("symbolNames" in program) return [...program.symbolNames(), ...program.elf ? vtableNames(program.elf) : []];
    if (Symbol.iterator in program) return program;
  }
  throw new HotlensError("expected symbols, a binary or a profile; `await loadSymbols(file)` reads a file");
}

function profileSymbols(profile: Profile): string[] {
  const symbols = profile.symbolNames();
  if (symbols.length > 0 || !("hashedNames" in profile) || profile.hashedNames().length === 0) return symbols;
  throw new HotlensError("it has only the MD5 hashes of its names; use the binary that was profiled", {
    file: profile.file,
  });
}

async function profileIn(input: Input): Promise<Profile | undefined> {
  // The usual input is a list, for which loading every reader of profiles would take a tenth of the time.
  if (/^(_Z[\w.$]+\s+){16}/.test(decodeText(input.head.subarray(0, 1 << 16)))) return undefined;
  const { BUILT_IN_CODECS } = await import("../profile/codecs.ts");
  const { readWithCodec } = await import("../profile/contract/read.ts");
  const codec = BUILT_IN_CODECS.find((codec) => codec.detect(input.head));
  return codec && await readWithCodec(input, codec);
}

/** Profiles name vtables as the targets of virtual calls, and a vtable shows that a class of that name exists. */
function vtableNames(elf: ElfFile): Set<string> {
  const table = bestSymbolTable(elf);
  const names = new Set<string>();
  for (let index = 0; table && index < table.length; index++) {
    if (table.type(index) !== STT_OBJECT || table.sectionIndex(index) === SHN_UNDEF) continue;
    if (table.name(index).startsWith("_ZTV")) names.add(table.name(index));
  }
  return names;
}
