import type { Architecture } from "../arch/architecture.ts";
import { X86_64 } from "../arch/x86_64.ts";
import { type DebugInfo, type DebugInfoOptions, openDebugInfo } from "../dwarf/debug_info.ts";
import { SourceTexts } from "../dwarf/source_texts.ts";
import { ElfFile, EM_AARCH64, EM_X86_64, ET_DYN, ET_EXEC, isElf } from "../elf/elf_file.ts";
import { functionSymbolNames } from "../elf/symbol_table.ts";
import { HotlensError } from "../io/error.ts";
import { wrongContent } from "../io/identify.ts";
import { openInput, type Source, sourceName } from "../io/input.ts";
import { checkMappedOptions, type OptionRules, PATH, PROGRESS_OPTIONS } from "../io/options.ts";
import type { ProgressOptions } from "../io/progress.ts";
import { Table } from "../table/table.ts";
import { BinaryFunction } from "./binary_function.ts";
import { COMPLETE, completeNames, type FunctionQuery, lookupError, searchFunctions } from "./find_function.ts";
import { Image } from "./image.ts";
import { SymbolIndex } from "./symbol_index.ts";
import { findSymbolTables, storedSymbolTables } from "./symbol_tables.ts";

/** Options for reading a binary. */
export interface LoadBinaryOptions extends ProgressOptions {
  /** A separate file of debug information. By default it is looked for by `.gnu_debuglink` and by build-id. */
  debugFile?: string | URL;
  /** The folder that holds this build's sources. By default they are where the debug information says. */
  sourceFolder?: string | URL;
}

export const BINARY_OPTIONS: OptionRules<LoadBinaryOptions> = {
  debugFile: PATH,
  sourceFolder: PATH,
  ...PROGRESS_OPTIONS,
};

/** All that a binary may be read with. */
export type BinarySetUp = LoadBinaryOptions & Pick<DebugInfoOptions, "debugFolders" | "debugCopies">;

/** A function in a binary's list. */
export interface SymbolRow {
  /** Demangled. */
  name: string;
  /** As in the symbol table. */
  symbol: string;
  /** In hex. */
  address: string;
  /** In bytes, with its `.cold` fragments. */
  size: number;
}

/**
 * A linked ELF64 program or shared object, for x86-64 or AArch64.
 *
 * @example
 * ```ts
 * import { loadBinary } from "@hotlens/hotlens";
 *
 * const binary = await loadBinary("examples/demo/v1");
 * console.log(binary.functions().top(3));
 * ```
 */
export class Binary {
  /** The file that it was read from. */
  readonly file: string;
  /** Its instruction set. */
  readonly architecture: "x86-64" | "aarch64";
  /** What reading it had to say. */
  readonly warnings: readonly string[];
  /** @internal */
  readonly elf: ElfFile;
  /** @internal */
  readonly image: Image;
  /** @internal */
  readonly symbols: SymbolIndex;
  /** @internal Every function, by id. */
  readonly all: readonly BinaryFunction[];
  /** @internal */
  readonly debugInfo: DebugInfo;
  /** @internal */
  readonly sources: SourceTexts;

  /** @internal */
  constructor(image: Image, debugInfo: DebugInfo, warnings: string[], { sourceFolder }: LoadBinaryOptions) {
    const { elf } = image;
    this.warnings = warnings;
    this.file = elf.name;
    this.architecture = image.architecture.name;
    this.elf = elf;
    this.debugInfo = debugInfo;
    this.sources = new SourceTexts(debugInfo, {
      sourceFolder: sourceFolder && sourceName(sourceFolder),
      binaryPath: this.file,
    });
    this.image = image;
    this.symbols = new SymbolIndex(this.image);
    this.all = this.symbols.entries.map((entry, id) => new BinaryFunction(this, entry, this.symbols.parts.get(id)));
    if (this.all.length === 0) {
      const cause = elf.sections.length === 0 ? "it has no section table" : "is it a file of debug information only?";
      throw new HotlensError(`found no code: ${cause}`, { file: this.file });
    }
    const unnamed = image.symbolTables.every((table) => table.isDynamic) &&
      this.all.filter((fn) => fn.isUnnamed).length;
    if (unnamed) {
      warnings.push(
        `${this.file}: it is stripped, so functions come from .dynsym and .eh_frame; ${unnamed} have no name`,
      );
    }
  }

  /** The GNU build-id, in hex. */
  get buildId(): string | null {
    return this.elf.buildId ?? null;
  }

  /** Its functions, in address order. `top` ranks them by size. */
  functions(): Table<SymbolRow> {
    const columns = [{ key: "address" }, { key: "size", format: "count" }, { key: "name", format: "name" }] as const;
    return new Table(this.all.map((fn) => fn.toJSON()), { columns, rank: "size" });
  }

  /** One function. If there is none, the error lists the nearest names; if there are several, the candidates. */
  function(query: FunctionQuery): BinaryFunction {
    const found = searchFunctions(this, query);
    if (found.length !== 1) throw lookupError([this], query, found);
    return found[0];
  }

  /** The symbols of the functions that it defines, aliases and fragments included, each once. */
  symbolNames(): string[] {
    return functionSymbolNames(...this.image.symbolTables);
  }

  /** What identifies it, for `JSON.stringify`. */
  toJSON(): { file: string; architecture: string; buildId: string | null } {
    return { file: this.file, architecture: this.architecture, buildId: this.buildId };
  }

  /** @internal */
  functionAt(address: number): BinaryFunction | undefined {
    const owner = this.symbols.ownerAt(address);
    return owner < 0 ? undefined : this.all[owner];
  }

  /** @internal */
  [COMPLETE](method: string, prefix: string): string[] {
    return method === "function" ? completeNames(this.all, prefix) : [];
  }
}

const E_MACHINE_OFFSET = 18;
const ARCHITECTURES: Record<number, () => Architecture | Promise<Architecture>> = {
  [EM_X86_64]: () => X86_64,
  [EM_AARCH64]: async () => (await import("../arch/aarch64.ts")).AARCH64,
};

/** Other values of `e_machine` that people profile on. */
const MACHINES: Record<number, string> = {
  8: "MIPS",
  21: "PowerPC",
  22: "s390",
  43: "SPARC",
  243: "RISC-V",
  258: "LoongArch",
};

/**
 * Reads a binary. Only its symbols are looked at now; code and debug information are decoded as they are needed.
 *
 * @example
 * ```ts
 * import { loadBinary } from "@hotlens/hotlens";
 *
 * console.log((await loadBinary("examples/demo/v1")).architecture);
 * ```
 */
export async function loadBinary(source: Source, options: LoadBinaryOptions = {}): Promise<Binary> {
  checkMappedOptions("loadBinary", options, BINARY_OPTIONS);
  await using input = await openInput(source, options);
  if (!isElf(input.head)) throw wrongContent("an ELF binary", input.head, input.name);
  // A file is read on another thread, so the decoder loads meanwhile, and several binaries are read at once.
  const [bytes] = await Promise.all([input.bytes(), ARCHITECTURES[input.head[E_MACHINE_OFFSET]]?.()]);
  return await binaryOf(new ElfFile(bytes, input.name), options);
}

export async function binaryOf(elf: ElfFile, options: BinarySetUp = {}): Promise<Binary> {
  const { type, machine } = elf.header;
  if (type !== ET_EXEC && type !== ET_DYN) throw wrongContent("a linked program or shared object", elf.bytes, elf.name);
  if (!ARCHITECTURES[machine]) {
    const found = MACHINES[machine] ?? `machine ${machine}`;
    throw new HotlensError(`expected code for x86-64 or AArch64, found code for ${found}`, { file: elf.name });
  }
  const warnings: string[] = [];
  const warn = (message: string) => warnings.push(message);
  const debugInfo = openDebugInfo(elf, { ...options, debugFile: options.debugFile && sourceName(options.debugFile) });
  const image = new Image(elf, await findSymbolTables(elf, debugInfo, warn), await ARCHITECTURES[machine](), warn);
  return new Binary(image, debugInfo, warnings, options);
}

/** For a file of the same kind as one that has been read, without waiting: names that are compressed in it are left out. */
export function binaryLike(like: Binary, elf: ElfFile, search: Omit<BinarySetUp, "debugFile">): Binary {
  const warnings: string[] = [];
  const debugInfo = openDebugInfo(elf, search);
  const image = new Image(
    elf,
    storedSymbolTables(elf, debugInfo),
    like.image.architecture,
    (message) => warnings.push(message),
  );
  return new Binary(image, debugInfo, warnings, search);
}
