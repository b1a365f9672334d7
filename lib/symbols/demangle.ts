import { HotlensError } from "../io/error.ts";
import { checkMappedOptions, FLAG } from "../io/options.ts";
import { isItanium } from "./itanium/parser.ts";
import { parseLegacyRust } from "./rust/legacy.ts";
import type { RustPath } from "./rust/path.ts";
import { parseRustV0 } from "./rust/v0.ts";
import { SymbolWorkspace } from "./workspace.ts";

/** How much of a name `demangle` shows. */
export interface DemangleOptions {
  /** False drops parameters, and with them the return type and qualifiers such as `const`. True by default. */
  parameters?: boolean;
  /** False drops C++'s template arguments and Rust's generic ones. True by default. */
  templateArguments?: boolean;
}

/**
 * The readable form of a C++ or Rust symbol, spelled as llvm-cxxfilt does, without the hash of a legacy Rust name.
 * Any other name, and one that does not parse, is returned as it is.
 *
 * @example
 * ```ts
 * import { demangle } from "@hotlens/hotlens";
 *
 * const symbol = "_ZNSt6vectorIiSaIiEE9push_backERKi";
 * console.log(demangle(symbol)); // std::vector<int, std::allocator<int>>::push_back(int const&)
 * console.log(demangle(symbol, { parameters: false, templateArguments: false })); // std::vector::push_back
 * ```
 */
export function demangle(symbol: string, options?: DemangleOptions): string {
  if (options !== undefined) checkMappedOptions("demangle", options, { parameters: FLAG, templateArguments: FLAG });
  const { parameters = true, templateArguments = true } = options ?? {};
  if (typeof symbol !== "string") throw new HotlensError(`demangle takes a symbol, found ${symbol}`);
  if (!symbol.startsWith("_")) return symbol;
  const rust = parseRust(symbol, templateArguments);
  if (rust) return rustText(rust.segments, rust.suffix);
  if (!isItanium(symbol)) return symbol;
  return SymbolWorkspace.use((workspace) => {
    const { output, transcriber } = workspace;
    const start = output.length;
    if (parameters && templateArguments && transcriber.write(symbol)) return output.decode(start);
    return workspace.print(workspace.parser.parseSymbol(symbol), { parameters, templateArguments }) ?? symbol;
  });
}

export function parseRust(symbol: string, genericArguments: boolean): RustPath | undefined {
  return (isItanium(symbol) ? parseLegacyRust : parseRustV0)(symbol, genericArguments);
}

export function rustText(segments: readonly string[], suffix: string): string {
  return segments.join("::") + (suffix && ` (${suffix})`);
}
