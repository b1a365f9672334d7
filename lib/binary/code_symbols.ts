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

/** A symbol table, with the source file of each of its object files. */
interface FiledTable {
  readonly table: SymbolTable;
  readonly files: readonly string[];
}

/**
 * The symbols of code, a column for each field: most of a large program's are never looked at alone. Those of the
 * tables come first, by address, with aliases in the order global, weak, local, label.
 */
export class SymbolColumns {
  readonly names: NameTable;
  nameIds: number[] = [];
  addresses: number[] = [];
  sizes: number[] = [];
  /** As in `NamedAddress`. */
  units: number[] = [];
  /** Those that are indirect functions, whose code only chooses the code to be called. */
  readonly resolvers: NamedAddress[] = [];
  /** Local symbols that are not code but have a function's name. BOLT counts them when it numbers locals. */
  readonly namesakes: NamedAddress[] = [];
  /** The source files that the tables name. */
  readonly files: Set<string> = new Set();
  readonly #sources: FiledTable[] = [];
  /** Its index in its table, doubled, plus the table's. A symbol that was made up has none. */
  #origins: number[] = [];

  /** Takes one table, or two. */
  constructor(tables: readonly SymbolTable[], names: NameTable) {
    this.names = names;
    for (const table of tables) this.#read(table);
    const { addresses, nameIds } = this;
    let order = addresses.map((_, n) => n)
      .sort((a, b) => addresses[a] - addresses[b] || this.#rank(a) - this.#rank(b));
    if (tables.length > 1) {
      order = Array.from(Map.groupBy(order, (n) => `${addresses[n]} ${nameIds[n]}`).values(), ([first]) => first);
    }
    const sorted = (column: readonly number[]) => order.map((n) => column[n]);
    this.nameIds = sorted(nameIds);
    this.addresses = sorted(addresses);
    this.sizes = sorted(this.sizes);
    this.units = sorted(this.units);
    this.#origins = sorted(this.#origins);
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
    return this.#describe(this.#sources[this.#origins[n] & 1], this.#origins[n] >> 1, nameId, this.units[n]);
  }

  #describe({ table, files }: FiledTable, index: number, nameId: number, unit: number): NamedAddress {
    return {
      nameId,
      version: table.definesVersions ? table.name(index).slice(this.names.name(nameId).length) : "",
      address: table.address(index),
      binding: table.binding(index),
      isLabel: table.type(index) === STT_NOTYPE,
      file: files[unit],
      unit,
    };
  }

  #rank(n: number): number {
    const { table } = this.#sources[this.#origins[n] & 1];
    const index = this.#origins[n] >> 1;
    const binding = table.binding(index);
    return Number(table.type(index) === STT_NOTYPE) * 3 + (binding === STB_LOCAL ? 2 : binding === STB_GLOBAL ? 0 : 1);
  }

  #read(table: SymbolTable): void {
    const { names } = this;
    const { strings } = table;
    const { code, otherLocals, units, files } = sortOut(table);
    const source = { table, files };
    const tableNumber = this.#sources.push(source) - 1;
    for (const file of files.slice(1)) this.files.add(file);
    names.reserve(names.start(names.size) + strings.length, names.size + code.length);
    // Everything later walks the names by address, which is faster if they are stored so.
    const order = orderBy(code.length, (n) => table.address(code[n]));
    for (let n = 0; n < order.length; n++) {
      const index = code[order[n]];
      const start = table.nameOffset(index);
      const nameId = table.definesVersions
        ? names.intern(table.linkName(index))
        : names.internBytes(strings, start, table.nameEnd(start));
      this.nameIds.push(nameId);
      this.addresses.push(table.address(index));
      this.sizes.push(table.size(index));
      this.units.push(units[index]);
      this.#origins.push(index * 2 + tableNumber);
      if (table.type(index) === STT_GNU_IFUNC) this.resolvers.push(this.#describe(source, index, nameId, units[index]));
    }
    for (const index of otherLocals) {
      const start = table.nameOffset(index);
      const nameId = names.findBytes(strings, start, table.nameEnd(start));
      if (nameId >= 0) this.namesakes.push(this.#describe(source, index, nameId, units[index]));
    }
  }
}

const DOLLAR = 36;
const DOT = 46;
const LETTER_L = 76;

/** The indexes of a table's code symbols and of its other locals, the unit of each, and the file of each unit. */
function sortOut(table: SymbolTable): { code: number[]; otherLocals: number[]; units: Int32Array; files: string[] } {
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
  return { code, otherLocals, units, files };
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
