/** Reads the symbols that name code. */
import { STB_GLOBAL, STB_LOCAL, STT_FILE, STT_GNU_IFUNC, STT_NOTYPE, STT_SECTION } from "../elf/symbol_table.ts";
import type { SymbolTable } from "../elf/symbol_table.ts";
import type { NameTable } from "../io/name_table.ts";

/** A name for an address in code. */
export interface CodeSymbol {
  /** The name has no default version, such as `@@GLIBC_2.34`. It keeps an old one, such as `@GLIBC_2.2.5`. */
  readonly nameId: number;
  /** What `.symtab` has after that name: the default version, or nothing. */
  readonly version: string;
  readonly address: number;
  readonly size: number;
  readonly binding: number;
  /** A label, as opposed to a symbol that is typed as a function. */
  readonly isLabel: boolean;
  /** The source file of a local symbol; otherwise empty. */
  readonly file: string;
  /** The object file of a local symbol, counted from 1, as several may have one name; otherwise 0. */
  readonly unit: number;
  /** Set once the code is cut. */
  fragment: Fragment | undefined;
}

/** Code that lies in one piece. */
export interface Fragment {
  readonly address: number;
  size: number;
  readonly fileOffset: number;
  readonly origin: "symbol" | "plt" | "unnamed";
  /** The one that it is known by. */
  symbol: CodeSymbol;
  /** Those at its start, then further entry points. */
  readonly symbols: CodeSymbol[];
  /** The index of the function that it belongs to. */
  owner: number;
}

export interface CodeSymbols {
  /** By address. Aliases are in the order global, weak, local, label. */
  symbols: CodeSymbol[];
  /** Those of them that are indirect functions, whose code only chooses the code to be called. */
  resolvers: CodeSymbol[];
  /** Local symbols that are not code but have a function's name. BOLT counts them when it numbers locals. */
  namesakes: CodeSymbol[];
  /** The source files that the tables name. */
  files: Set<string>;
}

const DOLLAR = 36;
const DOT = 46;
const LETTER_L = 76;

export function readCodeSymbols(tables: readonly SymbolTable[], names: NameTable): CodeSymbols {
  const found: CodeSymbols = { symbols: [], resolvers: [], namesakes: [], files: new Set() };
  names.reserve(tables.reduce((sum, { strings }) => sum + strings.length, 0));
  for (const table of tables) readTable(table, names, found);
  const rank = ({ isLabel, binding }: CodeSymbol) =>
    Number(isLabel) * 3 + (binding === STB_LOCAL ? 2 : binding === STB_GLOBAL ? 0 : 1);
  found.symbols.sort((a, b) => a.address - b.address || rank(a) - rank(b));
  if (tables.length === 1) return found;
  const once = new Map(found.symbols.map((symbol) => [`${symbol.address} ${symbol.nameId}`, symbol]));
  return { ...found, symbols: [...once.values()] };
}

function readTable(table: SymbolTable, names: NameTable, { symbols, resolvers, namesakes, files }: CodeSymbols): void {
  const { strings } = table;
  const units = [""];
  const read = (index: number, nameId: number, unit: number): CodeSymbol => ({
    nameId,
    version: table.definesVersions ? table.name(index).slice(names.name(nameId).length) : "",
    address: table.address(index),
    size: table.size(index),
    binding: table.binding(index),
    isLabel: table.type(index) === STT_NOTYPE,
    file: table.binding(index) === STB_LOCAL ? units[unit] : "",
    unit: table.binding(index) === STB_LOCAL && units[unit] ? unit : 0,
    fragment: undefined,
  });
  const otherLocals: [index: number, unit: number][] = [];
  const indexes: number[] = [];
  const unitOf: number[] = [];
  for (let index = 1; index < table.length; index++) {
    const type = table.type(index);
    const start = table.nameOffset(index);
    if (type === STT_FILE) files.add(units[units.length] = table.name(index));
    // `$x` and `$d` mark code and data on AArch64, and `.L` labels are the assembler's own.
    const isMarker = strings[start] === DOLLAR || (strings[start] === DOT && strings[start + 1] === LETTER_L);
    if (type === STT_FILE || type === STT_SECTION || !strings[start] || (isMarker && !table.isFunction(index))) {
      continue;
    }
    if (table.isFunction(index) || (type === STT_NOTYPE && table.isInCode(index))) {
      indexes.push(index);
      unitOf.push(units.length - 1);
    } else if (table.binding(index) === STB_LOCAL) otherLocals.push([index, units.length - 1]);
  }
  // Everything later walks them by address. Making them in that order lays them out so, which halves those walks.
  for (const n of orderBy(indexes.length, (n) => table.address(indexes[n]))) {
    const index = indexes[n];
    const start = table.nameOffset(index);
    const nameId = table.definesVersions
      ? names.intern(table.linkName(index))
      : names.internBytes(strings, start, Math.max(start, strings.indexOf(0, start)));
    symbols.push(read(index, nameId, unitOf[n]));
    if (table.type(index) === STT_GNU_IFUNC) resolvers.push(symbols.at(-1)!);
  }
  for (const [index, unit] of otherLocals) {
    const start = table.nameOffset(index);
    const nameId = names.findBytes(strings, start, Math.max(start, strings.indexOf(0, start)));
    if (nameId >= 0) namesakes.push(read(index, nameId, unit));
  }
}

/** The numbers below `length`, stably sorted by the low 32 bits of a key. */
function orderBy(length: number, key: (n: number) => number): Uint32Array {
  const pairs = new Uint32Array(2 * length);
  for (let n = 0; n < length; n++) {
    pairs[2 * n] = n;
    pairs[2 * n + 1] = key(n);
  }
  new BigUint64Array(pairs.buffer).sort();
  for (let n = 0; n < length; n++) pairs[n] = pairs[2 * n];
  return pairs.subarray(0, length);
}
