import { basename } from "node:path";
import type { Binary } from "../binary/binary.ts";
import { BinaryFunction } from "../binary/binary_function.ts";
import { HotlensError } from "../io/error.ts";
import { demangle } from "../symbols/demangle.ts";

/** `other` is code that belongs to nothing known, and samples that were lost. */
export type ModuleKind = "file" | "kernel" | "jit" | "other";

/** What a module's cost is divided by: a binary's functions, names alone, or nothing. */
export type ModuleDetail = "code" | "names" | "none";

/** What a module is made of. `symbols` name whole functions of its file, while `names` may be of inlined calls too. */
export type ModuleContent = Binary | "symbols" | "names" | "none";

/** A function that is known by its name alone, as the kernel's are, or that stands for what has no name. */
export class NamedFunction {
  readonly module: Module;
  /** `null` for one that stands for what has no name. */
  readonly symbol: string | null;
  /** Pairs it with the other build's. */
  readonly key: string;
  readonly name: string;
  readonly address = null;

  constructor(module: Module, key: string, symbol: string | null, name: string) {
    this.module = module;
    this.key = key;
    this.symbol = symbol;
    this.name = name;
  }
}

/** Every cost lies in one of these. */
export type ModuleFunction = BinaryFunction | NamedFunction;

export function hasCode(fn: ModuleFunction): fn is BinaryFunction {
  return fn instanceof BinaryFunction;
}

/** Keys that no symbol has. */
const REST = "\0rest";
const MISFIT = "\0misfit";
const BROKEN = "\0broken";

/** A module without code that takes the place of another, and which of its functions each of the other's becomes. */
export interface Replacement {
  readonly module: Module;
  functionFor(fn: ModuleFunction): NamedFunction;
}

/** A program, a library, the kernel, the vdso or JIT code, in one run. */
export class Module {
  /** The file's name, or a word in brackets, such as `[kernel]`. */
  readonly name: string;
  /** As the user or else the recording gave it. */
  readonly path: string;
  readonly kind: ModuleKind;
  readonly detail: ModuleDetail;
  /** Whether its functions are those of its file's symbol table. */
  readonly hasSymbols: boolean;
  /** Only if the file that ran was found. */
  readonly binary: Binary | undefined;
  readonly buildId: string | undefined;
  readonly #named = new Map<string, NamedFunction>();

  constructor(path: string, kind: ModuleKind, content: ModuleContent, buildId?: string) {
    this.name = basename(path);
    this.path = path;
    this.kind = kind;
    this.detail = content === "symbols" ? "names" : typeof content === "string" ? content : "code";
    this.hasSymbols = content !== "names" && content !== "none";
    this.binary = typeof content === "string" ? undefined : content;
    this.buildId = this.binary?.elf.buildId ?? buildId;
  }

  /** Its functions without code, as far as anything fell in them. */
  get namedFunctions(): Iterable<NamedFunction> {
    return this.#named.values();
  }

  /** For a job that needs the code. `file` is the recording. */
  requireBinary(file: string): Binary {
    if (this.binary) return this.binary;
    const reason = this.detail === "names" && !this.hasSymbols
      ? "it has names but no addresses, so it cannot be laid on a binary; record with perf, or with callgrind's --dump-instr=yes"
      : `the ${this.path} that ran was not found; pass it with symfs (--symfs)`;
    throw new HotlensError(reason, { file });
  }

  named(symbol: string): NamedFunction {
    return this.#named.getOrInsertComputed(symbol, () => new NamedFunction(this, symbol, symbol, demangle(symbol)));
  }

  /** Stands for what lies in none of its functions. Where it has no others, that goes by the module's name. */
  get rest(): NamedFunction {
    const own = this.name.startsWith("[") ? this.name : `[${this.name}]`;
    return this.#standIn(REST, this.detail === "code" ? "[no function]" : own);
  }

  /** Stands for the samples that cannot be of its code. */
  get misfit(): NamedFunction {
    return this.#standIn(MISFIT, "[does not fit the binary]");
  }

  /** Stands for the unknown callers of a stack that breaks off. */
  get broken(): NamedFunction {
    return this.#standIn(BROKEN, "[broken stack]");
  }

  /** Its function that is the same as one of the other build's module. */
  counterpart({ key, symbol }: NamedFunction): NamedFunction {
    return symbol !== null ? this.named(symbol) : key === REST ? this.rest : key === BROKEN ? this.broken : this.misfit;
  }

  #standIn(key: string, name: string): NamedFunction {
    return this.#named.getOrInsertComputed(key, () => new NamedFunction(this, key, null, name));
  }
}
