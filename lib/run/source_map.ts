import type { BinaryFunction, Surroundings } from "../binary/binary_function.ts";
import type { SourceFrame, SourceFunction } from "../dwarf/debug_info.ts";
import type { SourceText, SourceTexts } from "../dwarf/source_texts.ts";
import { hasCode, type ModuleFunction } from "../module/module.ts";
import { demangle } from "../symbols/demangle.ts";
import { NO_INSTRUCTION, type StackFrame } from "./stacks.ts";

/** A function as it was written: one object for all of its copies in a run, inlined or not. */
export class WrittenFunction {
  readonly symbol: string | undefined;
  /** Tells it from others as `name` does, without the cost of demangling. Most functions never need their name. */
  readonly key: string;
  /** Without scope, parameters or template arguments. */
  readonly bareName: string;
  /** Whether no other function of its file can have its key, as GCC's lambdas all have one. */
  readonly isKeyUnique: boolean;
  /** Empty when unknown. */
  readonly file: string;
  /** 0 when unknown. */
  readonly line: number;
  readonly #source: SourceFunction;
  #name: string | undefined;

  constructor(source: SourceFunction) {
    const { symbol, scope, name, file, line } = this.#source = source;
    this.symbol = symbol;
    this.key = symbol?.replace(VARIANT_MARKS, "") ?? scope + name;
    this.bareName = name.replace(/(?<=\w)<.*/, "");
    this.isKeyUnique = scope === "";
    this.file = file;
    this.line = line;
  }

  /** Demangled, or with its scope where the debug information has no symbol. */
  get name(): string {
    return this.#name ??= this.symbol ? demangle(this.symbol) : this.key;
  }

  /** The same function, defined at another place. */
  at({ file, line }: { file: string; line: number }): WrittenFunction {
    return new WrittenFunction({ ...this.#source, file, line });
  }
}

/** What differs between the symbols of one name: the kind of a constructor or destructor, and Rust's hash. */
const VARIANT_MARKS = /(?<=[CD])[0-5](?=[EIB])|17h[0-9a-f]{16}(?=E$)/g;

/** The last name of a path in debug information. */
export function baseName(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

/** Where in the source some instructions of a function come from. */
export interface SourcePosition {
  /** The function of the module that holds the instructions. */
  readonly host: ModuleFunction;
  /** Innermost first; empty without debug information. */
  readonly frames: readonly SourceFrame[];
  /** The function of the innermost frame, or else the host's own. */
  readonly function: WrittenFunction;
  readonly file: string;
  /** 0 when unknown, and then `file` means nothing. */
  readonly line: number;
}

/** What is known of the source of a run's modules: its text, and the functions that were written in it. */
export class SourceMap {
  readonly #folder: string | undefined;
  /** Of the binaries that have been asked about. */
  readonly #texts = new Map<Surroundings, SourceTexts>();
  readonly #bySource = new Map<SourceFunction, WrittenFunction>();
  readonly #byHost = new Map<ModuleFunction, WrittenFunction>();
  readonly #byKey = new Map<string, WrittenFunction[]>();
  readonly #positions = new Map<ModuleFunction, SourcePosition | ((instruction: number) => SourcePosition)>();
  readonly #inlineStacks = new Map<SourcePosition | ModuleFunction, readonly SourcePosition[]>();

  /** `folder` holds the sources, if they are not where the debug information says. */
  constructor(folder: string | undefined, program: Surroundings | undefined) {
    this.#folder = folder;
    if (program) this.textsOf(program);
  }

  /** About what has been read so far. A library that simply has no debug file is not worth a word. */
  get warnings(): string[] {
    const texts = [...this.#texts.values()];
    const isFolderUsed = texts.some(({ foundInFolder }) => foundInFolder);
    return [
      ...this.#texts.keys().flatMap(({ debugInfo }, i) => i === 0 || debugInfo.file ? debugInfo.warnings : []),
      ...texts.flatMap(({ warnings }) => warnings),
      ...isFolderUsed ? [] : texts.flatMap(({ folderWarnings }) => folderWarnings).slice(0, 1),
    ];
  }

  textsOf(binary: Surroundings): SourceTexts {
    return this.#texts.getOrInsertComputed(
      binary,
      () => this.#folder ? binary.sources.inFolder(this.#folder) : binary.sources,
    );
  }

  /** The binary whose debug information has named a file. */
  ownerOf(file: string): Surroundings | undefined {
    return this.#texts.keys().find(({ debugInfo }) => debugInfo.sourceFile(file));
  }

  file(path: string): SourceText | undefined {
    const owner = this.ownerOf(path);
    return owner && this.textsOf(owner).file(path);
  }

  /** Without its indentation; `null` if the source was not found, or may not be quoted. */
  text(file: string, line: number): string | null {
    const owner = this.ownerOf(file);
    return (owner && this.textsOf(owner).text(file, line))?.trim() ?? null;
  }

  framesAt({ binary }: BinaryFunction, address: number): readonly SourceFrame[] {
    this.textsOf(binary);
    return binary.debugInfo.frames(address);
  }

  /** The position of each of a function's instructions, or of all of one without code. Each is one object. */
  positionsIn(host: ModuleFunction): SourcePosition | ((instruction: number) => SourcePosition) {
    return this.#positions.getOrInsertComputed(host, () => {
      if (!hasCode(host)) return this.#position(host, []);
      const known: (SourcePosition | undefined)[] = new Array(host.code.length);
      let last: SourcePosition | undefined;
      return (instruction: number) => {
        if (known[instruction]) return known[instruction];
        const frames = this.framesAt(host, host.code.address(instruction));
        return known[instruction] = last = frames === last?.frames ? last : this.#position(host, frames);
      };
    });
  }

  /** The position of a frame of a stack, then that of each call that was inlined to get there. */
  positionsAt({ fn, instruction, inlined }: StackFrame): readonly SourcePosition[] {
    if (inlined) return [...inlined, fn].map((named) => this.positionsIn(named) as SourcePosition);
    if (hasCode(fn) && instruction === NO_INSTRUCTION) {
      return this.#inlineStacks.getOrInsertComputed(fn, () => {
        const own = this.framesAt(fn, fn.start).slice(-1);
        return [this.#position(fn, own.map((frame) => ({ ...frame, line: 0, column: 0 })))];
      });
    }
    const positions = this.positionsIn(fn);
    return this.withInliners(typeof positions === "function" ? positions(instruction) : positions);
  }

  /** A position, then that of each call that was inlined to get there. */
  withInliners(inner: SourcePosition): readonly SourcePosition[] {
    return this.#inlineStacks.getOrInsertComputed(
      inner,
      () => [inner, ...inner.frames.slice(1).map((_, i) => this.#position(inner.host, inner.frames.slice(i + 1)))],
    );
  }

  /** Each unit describes an inline function anew, and a constructor has several symbols. All give one object. */
  written(source: SourceFunction): WrittenFunction {
    return this.#bySource.getOrInsertComputed(source, () => {
      const written = new WrittenFunction(source);
      const namesakes = this.#byKey.getOrInsert(written.key, []);
      const known = namesakes.find(({ file, line }) => line === written.line && file === written.file);
      if (!known) namesakes.push(written);
      return known ?? written;
    });
  }

  /** The function that a function of a module was compiled from. Where none is recorded, it stands for itself. */
  ownFunction(host: ModuleFunction): WrittenFunction {
    return this.#byHost.getOrInsertComputed(host, () => {
      const frame = hasCode(host) ? this.framesAt(host, host.start).at(-1) : undefined;
      if (frame?.function) return this.written(frame.function);
      const symbol = host.symbol ?? undefined;
      return new WrittenFunction({
        symbol,
        name: symbol ?? host.name,
        scope: "",
        file: frame?.file ?? "",
        line: frame?.line ?? 0,
      });
    });
  }

  /** Every function that has code in a function of a binary, whether or not that code ran. */
  functionsIn(host: BinaryFunction): WrittenFunction[] {
    const inlined = host.binary.debugInfo.functionsAt(host.start).map((source) => this.written(source));
    return [this.ownFunction(host), ...inlined];
  }

  #position(host: ModuleFunction, frames: readonly SourceFrame[]): SourcePosition {
    const { file = "", line = 0, function: source } = frames.at(0) ?? {};
    return {
      host,
      frames,
      function: source ? this.written(source) : this.ownFunction(host),
      file,
      line: file ? line : 0,
    };
  }
}
