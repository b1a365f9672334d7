import { STB_GLOBAL, STB_LOCAL } from "../elf/symbol_table.ts";
import type { NameTable } from "../io/name_table.ts";
import { hasPrefix } from "../io/text.ts";
import type { NamedAddress } from "./code_symbols.ts";

const DOT = 46;
const AT_SIGN = 64;

interface Alias {
  symbol: NamedAddress;
  name: string;
}

/** What speaks against an alias, weightiest first. */
const FAULTS: readonly ((alias: Alias) => number | boolean)[] = [
  ({ symbol }) => symbol.isLabel,
  ({ symbol }) => symbol.binding === STB_LOCAL,
  ({ name }) => name.includes("@"),
  // glibc's and GCC's names for calls that bypass the PLT.
  ({ name }) => name.startsWith("__GI_") || name.endsWith(".localalias"),
  ({ name }) => name.search(/[^_]|$/),
  ({ symbol }) => symbol.binding !== STB_GLOBAL,
];

/**
 * Of several symbols at one address, the one that a person knows: `malloc`, not `__libc_malloc`. An exported name comes
 * before any local one, so that a library's functions are called the same with its debug file and without.
 */
export function preferredAlias<Named extends NamedAddress>(aliases: readonly Named[], names: NameTable): Named {
  let best = aliases.map((symbol) => ({ symbol, name: names.name(symbol.nameId) }));
  const keepLeast = (fault: (alias: Alias) => number | boolean) => {
    const least = best.reduce((least, alias) => Math.min(least, Number(fault(alias))), Infinity);
    best = best.filter((alias) => Number(fault(alias)) === least);
  };
  for (const fault of FAULTS) keepLeast(fault);
  if (!best.every(({ name }) => isHandWritten(name))) return best[0].symbol;
  // `open` before `open64`. Among locals perf takes the longest, so that is what people have seen.
  keepLeast(({ symbol, name }) => symbol.binding === STB_LOCAL ? -name.length : name.length);
  return best.reduce((a, b) => b.name < a.name ? b : a).symbol;
}

/** Whether it is a C++ name with no suffix and no version. If all aliases are, the first is preferred. */
export function isPlainlyMangled(names: NameTable, nameId: number): boolean {
  const { pool } = names;
  const end = names.end(nameId);
  let at = names.start(nameId);
  if (end - at < 2 || !hasPrefix(pool, "_Z", at)) return false;
  while (at < end && pool[at] !== DOT && pool[at] !== AT_SIGN) at++;
  return at === end;
}

/** Among the aliases that a compiler makes, as for constructors and folded clones, the first stands. */
function isHandWritten(name: string): boolean {
  return !/^_[ZR]|\./.test(name.split("@")[0]);
}
