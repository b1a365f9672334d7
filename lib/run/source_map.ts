import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { SourceFunction } from "../dwarf/debug_info.ts";
import type { SourceTexts } from "../dwarf/source_texts.ts";
import { demangle } from "../symbols/demangle.ts";
import type { Costs } from "./costs.ts";

/** A function as it was written: one object for all of its copies in a binary, inlined or not. */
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

const maps = new WeakMap<SourceTexts, SourceMap>();

/** The source of a run's binary. Runs that share a binary and its sources, as repeats do, share this too. */
export function sourceMapOf({ binary, sources }: Costs): SourceMap {
  return maps.getOrInsertComputed(sources, () => new SourceMap(binary, sources));
}

/** What is known of the source of a binary: its text, and the functions that were written in it. */
export class SourceMap {
  readonly binary: Binary;
  readonly texts: SourceTexts;
  readonly #bySource = new Map<SourceFunction, WrittenFunction>();
  readonly #byHost = new Map<BinaryFunction, WrittenFunction>();
  readonly #byKey = new Map<string, WrittenFunction[]>();

  constructor(binary: Binary, texts: SourceTexts) {
    this.binary = binary;
    this.texts = texts;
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

  /** The function that a function of the binary was compiled from. Where none is recorded, it stands for itself. */
  ownFunction(host: BinaryFunction): WrittenFunction {
    return this.#byHost.getOrInsertComputed(host, () => {
      const frame = this.binary.debugInfo.frames(host.start).at(-1);
      if (frame?.function) return this.written(frame.function);
      const { symbol } = host;
      return new WrittenFunction({ symbol, name: symbol, scope: "", file: frame?.file ?? "", line: frame?.line ?? 0 });
    });
  }

  /** Every function that has code in a function of the binary, whether or not that code ran. */
  functionsIn(host: BinaryFunction): WrittenFunction[] {
    const inlined = this.binary.debugInfo.functionsAt(host.start).map((source) => this.written(source));
    return [this.ownFunction(host), ...inlined];
  }
}
