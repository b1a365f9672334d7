/** Reads the symbols that name code. */
import { STB_GLOBAL, STB_LOCAL, STT_FILE, STT_GNU_IFUNC, STT_NOTYPE, STT_SECTION } from "../elf/symbol_table.ts";
import type { SymbolTable } from "../elf/symbol_table.ts";
import type { NameTable } from "../io/name_table.ts";

/** A name for an address. */
export interface NamedAddress {
  /** The name has no default version, such as `@@GLIBC_2.34`. It keeps an old one, such as `@GLIBC_2.2.5`. */
  readonly nameId: number;
  /** What `.symtab` has after that name: the default version, or nothing. */
  readonly version: string;
  readonly address: number;
  readonly binding: number;
  /** A label, as opposed to a symbol that is typed as a function. */
  readonly isLabel: boolean;
  /** The source file of a local symbol; otherwise empty. */
  readonly file: string;
  /** The object file of a local symbol, counted from 1, as several may have one name; otherwise 0. */
  readonly unit: number;
}

/** A symbol table, sorted out. */
interface FiledTable {
  readonly table: SymbolTable;
  /** The indexes of its symbols of code, and of its other local ones. */
  readonly code: readonly number[];
  readonly otherLocals: readonly number[];
  /** By index. */
  readonly units: Int32Array;
  /** By unit. */
  readonly files: readonly string[];
}

/**
 * The symbols of code, a column for each field: most of a large program's are never looked at alone. Those of the
 * tables come first, by address, with aliases in the order global, weak, local, label.
 */
export class SymbolColumns {
  readonly names: NameTable;
  readonly nameIds: number[];
  readonly addresses: number[];
  readonly sizes: number[];
  /** As in `NamedAddress`. */
  readonly units: number[];
  /** Those that are indirect functions, whose code only chooses the code to be called. */
  readonly resolvers: NamedAddress[] = [];
  /** Local symbols that are not code but have a function's name. BOLT counts them when it numbers locals. */
  readonly namesakes: NamedAddress[] = [];
  /** The source files that the tables name. */
  readonly files: Set<string> = new Set();
  readonly #sources: readonly FiledTable[];
  /** Its index in its table, doubled, plus the table's. A symbol that was made up has none. */
  readonly #origins: readonly number[];

  /** Takes one table, or two. */
  constructor(tables: readonly SymbolTable[], names: NameTable) {
    this.names = names;
    const sources = this.#sources = tables.map(sortOut);
    const origins = this.#origins = inOrder(sources);
    names.reserve(tables.reduce((sum, { strings }) => sum + strings.length, 0), origins.length);
    this.nameIds = origins.map((origin) => internName(names, tables[origin & 1], origin >> 1));
    this.addresses = origins.map((origin) => tables[origin & 1].address(origin >> 1));
    this.sizes = origins.map((origin) => tables[origin & 1].size(origin >> 1));
    this.units = origins.map((origin) => sources[origin & 1].units[origin >> 1]);
    origins.forEach((origin, n) => {
      if (tables[origin & 1].type(origin >> 1) === STT_GNU_IFUNC) this.resolvers.push(this.at(n));
    });
    for (const source of sources) {
      const { table, otherLocals, files } = source;
      for (const file of files.slice(1)) this.files.add(file);
      for (const index of otherLocals) {
        const start = table.nameOffset(index);
        const nameId = names.findBytes(table.strings, start, table.nameEnd(start));
        if (nameId >= 0) this.namesakes.push(this.#describe(source, index, nameId));
      }
    }
  }

  get length(): number {
    return this.nameIds.length;
  }

  /** Adds a global symbol that no table has, and gives its index. */
  add(name: string, address: number, size: number): number {
    this.addresses.push(address);
    this.sizes.push(size);
    this.units.push(0);
    return this.nameIds.push(this.names.intern(name)) - 1;
  }

  /** As in `NamedAddress`. */
  fileAt(n: number): string {
    return this.units[n] > 0 ? this.#sources[this.#origins[n] & 1].files[this.units[n]] : "";
  }

  isLocal(n: number): boolean {
    return n < this.#origins.length &&
      this.#sources[this.#origins[n] & 1].table.binding(this.#origins[n] >> 1) === STB_LOCAL;
  }

  /** A new object each time. */
  at(n: number): NamedAddress {
    const nameId = this.nameIds[n];
    if (n >= this.#origins.length) {
      return {
        nameId,
        version: "",
        address: this.addresses[n],
        binding: STB_GLOBAL,
        isLabel: false,
        file: "",
        unit: 0,
      };
    }
    return this.#describe(this.#sources[this.#origins[n] & 1], this.#origins[n] >> 1, nameId);
  }

  #describe({ table, files, units }: FiledTable, index: number, nameId: number): NamedAddress {
    return {
      nameId,
      version: table.definesVersions ? table.name(index).slice(this.names.name(nameId).length) : "",
      address: table.address(index),
      binding: table.binding(index),
      isLabel: table.type(index) === STT_NOTYPE,
      file: files[units[index]],
      unit: units[index],
    };
  }
}

function internName(names: NameTable, table: SymbolTable, index: number): number {
  if (table.definesVersions) return names.intern(table.linkName(index));
  const start = table.nameOffset(index);
  return names.internBytes(table.strings, start, table.nameEnd(start));
}

/** The origins of the code symbols, in the order of the columns. What two tables both have comes once. */
function inOrder(sources: readonly FiledTable[]): number[] {
  const found = ([] as number[]).concat(...sources.map(({ code }, n) => code.map((index) => index * 2 + n)));
  const addressOf = (origin: number) => sources[origin & 1].table.address(origin >> 1);
  const rankOf = (origin: number) => rank(sources[origin & 1].table, origin >> 1);
  // The second sort has only aliases left to move.
  const origins = sortedBy(found, addressOf).sort((a, b) => addressOf(a) - addressOf(b) || rankOf(a) - rankOf(b));
  if (sources.length === 1) return origins;
  const keyOf = (origin: number) => `${addressOf(origin)} ${sources[origin & 1].table.linkName(origin >> 1)}`;
  return Array.from(Map.groupBy(origins, keyOf).values(), ([first]) => first);
}

function rank(table: SymbolTable, index: number): number {
  const binding = table.binding(index);
  return Number(table.type(index) === STT_NOTYPE) * 3 + (binding === STB_LOCAL ? 2 : binding === STB_GLOBAL ? 0 : 1);
}

const DOLLAR = 36;
const DOT = 46;
const LETTER_L = 76;

function sortOut(table: SymbolTable): FiledTable {
  const { strings } = table;
  const code: number[] = [];
  const otherLocals: number[] = [];
  const units = new Int32Array(table.length);
  const files = [""];
  let unit = 0;
  for (let index = 1; index < table.length; index++) {
    const type = table.type(index);
    if (type === STT_FILE) unit = files[files.push(table.name(index)) - 1] ? files.length - 1 : 0;
    if (type === STT_FILE || type === STT_SECTION) continue;
    const isLocal = table.binding(index) === STB_LOCAL;
    const isFunction = table.isFunction(index);
    const start = table.nameOffset(index);
    // `$x` and `$d` mark code and data on AArch64, and `.L` labels are the assembler's own.
    const isMarker = strings[start] === DOLLAR || (strings[start] === DOT && strings[start + 1] === LETTER_L);
    if (!strings[start] || (isMarker && !isFunction)) continue;
    if (isLocal) units[index] = unit;
    if (isFunction || (type === STT_NOTYPE && table.isInCode(index))) code.push(index);
    else if (isLocal) otherLocals.push(index);
  }
  return { table, code, otherLocals, units, files };
}

/** Stably, by the low 32 bits of a key, and several times as fast as with a comparison. */
function sortedBy(items: readonly number[], key: (item: number) => number): number[] {
  const pairs = new Uint32Array(2 * items.length);
  items.forEach((item, n) => {
    pairs[2 * n] = n;
    pairs[2 * n + 1] = key(item);
  });
  new BigUint64Array(pairs.buffer).sort();
  return items.map((_, n) => items[pairs[2 * n]]);
}
