import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { SourceFunction } from "../dwarf/debug_info.ts";
import type { SourceTexts } from "../dwarf/source_texts.ts";
import { demangle } from "../symbols/demangle.ts";
import type { Costs } from "./costs.ts";

/** A function as it was written: one object for all of its copies in a binary, inlined or not. */
export interface WrittenFunction {
  /** Demangled, or with its scope where the debug information has no symbol. */
  readonly name: string;
  readonly symbol: string | undefined;
  /** Without scope, parameters or template arguments. */
  readonly bareName: string;
  /** Whether its name tells it from the other functions of its file, as those of GCC's lambdas do not. */
  readonly isNameUnique: boolean;
  /** Empty when unknown. */
  readonly file: string;
  /** 0 when unknown. */
  readonly line: number;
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
  readonly #byIdentity = new Map<string, WrittenFunction>();

  constructor(binary: Binary, texts: SourceTexts) {
    this.binary = binary;
    this.texts = texts;
  }

  /** Each unit describes an inline function anew, and a constructor has several symbols. All give one object. */
  written(source: SourceFunction): WrittenFunction {
    return this.#bySource.getOrInsertComputed(source, ({ symbol, scope, name: ownName, file, line }) => {
      const name = symbol ? demangle(symbol) : scope + ownName, bareName = ownName.replace(/(?<=\w)<.*/, "");
      const written = { name, symbol, bareName, isNameUnique: symbol !== undefined || scope === "", file, line };
      return this.#byIdentity.getOrInsert(`${name}\0${file}\0${line}`, written);
    });
  }

  /** The function that a function of the binary was compiled from. Where none is recorded, it stands for itself. */
  ownFunction(host: BinaryFunction): WrittenFunction {
    return this.#byHost.getOrInsertComputed(host, () => {
      const frame = this.binary.debugInfo.frames(host.start).at(-1);
      if (frame?.function) return this.written(frame.function);
      const { name, symbol } = host;
      return { name, symbol, bareName: name, isNameUnique: true, file: frame?.file ?? "", line: frame?.line ?? 0 };
    });
  }

  /** Every function that has code in a function of the binary, whether or not that code ran. */
  functionsIn(host: BinaryFunction): WrittenFunction[] {
    const inlined = this.binary.debugInfo.functionsAt(host.start).map((source) => this.written(source));
    return [this.ownFunction(host), ...inlined];
  }
}
