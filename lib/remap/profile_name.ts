/** A name in a profile: the symbol, and what tells one file's local symbol from another's. */
export interface ProfileName {
  prefix: string;
  symbol: string;
  suffix: string;
}

/** BOLT writes a local as `name/N` or `name/file/N`, adds `(*N)` to a function with N names, and `@PLT` to a stub. */
const BOLT_NAME = /^([^/]+?)((?:@PLT)?(?:\/(?:.*\/)?\d+)?(?:\(\*\d+\))?)$/s;
/**
 * LLVM writes a local as `file;name`, and Clang's front end as `file:name`. An Objective-C name has colons of its own.
 */
const LLVM_NAME = /^(.*;|[^[]*[^:[]:(?!:))(.+)$/s;

/** Takes a name apart, or gives `undefined` if it is only a symbol. */
export function splitProfileName(name: string): ProfileName | undefined {
  if (!/[;:/@(]/.test(name)) return undefined;
  const bolt = BOLT_NAME.exec(name);
  if (bolt?.[2]) return { prefix: "", symbol: bolt[1], suffix: bolt[2] };
  const llvm = LLVM_NAME.exec(name);
  return llvm ? { prefix: llvm[1], symbol: llvm[2], suffix: "" } : undefined;
}

/** The symbol in a profile's name. */
export function bareSymbol(name: string): string {
  return splitProfileName(name)?.symbol ?? name;
}

/** The name with its symbol replaced, or `undefined` if `rename` gives nothing for that. */
export function withSymbol(name: string, rename: (symbol: string) => string | undefined): string | undefined {
  const parts = splitProfileName(name);
  const symbol = rename(parts?.symbol ?? name);
  return parts && symbol !== undefined ? parts.prefix + symbol + parts.suffix : symbol;
}
