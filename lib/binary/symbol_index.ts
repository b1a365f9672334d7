import { STB_LOCAL, withoutDefaultVersion } from "../elf/symbol_table.ts";
import { NameTable } from "../io/name_table.ts";
import { hasPrefix } from "../io/text.ts";
import { fragmentParent } from "../symbols/suffix.ts";
import { AddressIndex } from "./address_index.ts";
import { type NamedAddress, SymbolColumns } from "./code_symbols.ts";
import { type CodeSymbol, cutCode, type Fragment } from "./fragments.ts";
import type { Image } from "./image.ts";

const DOT = 46;
const ZERO = 48;
const NINE = 57;
const FIRST_LOCAL = "/1";
const LONGEST_SUFFIX = ".localalias".length;

/** Finds code by address and by name, in BOLT's spelling too: `name/N` is the Nth local of that name by address. */
export class SymbolIndex {
  readonly names: NameTable = new NameTable();
  /** By address. */
  readonly fragments: readonly Fragment[];
  /** The fragment at each function's entry. */
  readonly entries: Fragment[] = [];
  /** The other fragments of the functions that have any, by the function's index. */
  readonly parts: Map<number, Fragment[]> = new Map();
  /** The source files that the symbol table names. */
  readonly files: ReadonlySet<string>;
  readonly #base: bigint;
  readonly #starts: AddressIndex;
  /** For each fragment, its end and its function: finding a callee then touches no object on the way. */
  readonly #ends: Float64Array;
  readonly #owners: Int32Array;
  readonly #columns: SymbolColumns;
  /** For each symbol of the columns, the index of its fragment, and the next symbol of its name by address, or -1. */
  readonly #fragmentOf: Int32Array;
  readonly #nextNamesake: Int32Array;
  /** By name id. */
  readonly #firstNamed: Int32Array;
  readonly #variables: Map<number, NamedAddress[]>;
  readonly #localsByName = new Map<number, { all: NamedAddress[]; byFile?: Map<string, NamedAddress[]> }>();

  constructor(image: Image) {
    const columns = this.#columns = new SymbolColumns(image.symbolTables, this.names);
    const fragments = this.fragments = cutCode(image, columns);
    this.files = columns.files;
    this.#base = image.elf.base;
    this.#variables = Map.groupBy(columns.namesakes, ({ nameId }) => nameId);
    this.#fragmentOf = new Int32Array(columns.length);
    this.#nextNamesake = new Int32Array(columns.length);
    this.#firstNamed = new Int32Array(this.names.size).fill(-1);
    this.#ends = new Float64Array(fragments.length);
    this.#owners = new Int32Array(fragments.length);
    this.#starts = new AddressIndex(this.#index());
    this.#group();
  }

  /** Fills the columns that lead to fragments, and gives their addresses. */
  #index(): Float64Array {
    const { nameIds } = this.#columns;
    const starts = new Float64Array(this.fragments.length);
    // Only a damaged file has a symbol in two fragments, which must not be chained twice.
    let chained = Infinity;
    for (let i = starts.length - 1; i >= 0; i--) {
      const { address, size, origin, firstSymbol, endSymbol } = this.fragments[i];
      starts[i] = address;
      this.#ends[i] = address + size;
      for (let n = endSymbol - 1; n >= firstSymbol; n--) {
        if (origin === "symbol" && n >= chained) continue;
        if (origin === "symbol") chained = n;
        this.#fragmentOf[n] = i;
        this.#nextNamesake[n] = this.#firstNamed[nameIds[n]];
        this.#firstNamed[nameIds[n]] = n;
      }
    }
    return starts;
  }

  #group(): void {
    const { fragments, entries } = this;
    const split: [index: number, parent: Fragment][] = [];
    for (let i = 0; i < fragments.length; i++) {
      const parent = this.#parent(fragments[i]);
      if (parent) split.push([i, parent]);
      else this.#owners[i] = fragments[i].owner = entries.push(fragments[i]) - 1;
    }
    for (const [i, { owner }] of split) {
      // An alias can make a parent look like a fragment itself; its parts then stand alone.
      if (owner >= 0) this.parts.getOrInsert(owner, []).push(fragments[i]);
      this.#owners[i] = fragments[i].owner = owner >= 0 ? owner : entries.push(fragments[i]) - 1;
    }
  }

  /** The index of the function that holds an address, or -1. */
  ownerAt(address: number): number {
    const index = this.#starts.lastAtMost(address);
    return index >= 0 && address < this.#ends[index] ? this.#owners[index] : -1;
  }

  fragmentAt(address: number): Fragment | undefined {
    const index = this.#starts.lastAtMost(address);
    return index >= 0 && address < this.#ends[index] ? this.fragments[index] : undefined;
  }

  /** The code symbols with a name, given by its id in `names`. */
  named(nameId: number): readonly CodeSymbol[] {
    const symbols: CodeSymbol[] = [];
    for (let n = nameId < 0 ? -1 : this.#firstNamed[nameId]; n >= 0; n = this.#nextNamesake[n]) {
      const fragment = this.fragments[this.#fragmentOf[n]];
      symbols.push(fragment.symbols[n - fragment.firstSymbol]);
    }
    return symbols;
  }

  /** The usual case of `named`, without its objects: the fragment at whose start the only symbol of a name stands. */
  soleFragment(nameId: number): Fragment | undefined {
    const n = nameId < 0 ? -1 : this.#firstNamed[nameId];
    if (n < 0 || this.#nextNamesake[n] >= 0) return undefined;
    const fragment = this.fragments[this.#fragmentOf[n]];
    return this.#columns.addresses[n] === fragment.address ? fragment : undefined;
  }

  /** The source file of the first symbol of a name; empty if it has none. */
  fileOf(nameId: number): string {
    return this.#columns.fileAt(this.#firstNamed[nameId]);
  }

  /** Whether a name may end in a compiler's suffix. Only its last bytes are looked at, and no string is made. */
  hasSuffix(nameId: number): boolean {
    const { pool } = this.names;
    const start = this.names.start(nameId);
    let at = this.names.end(nameId) - 1;
    while (at > start && pool[at] >= ZERO && pool[at] <= NINE) at--;
    for (const first = Math.max(start, at - LONGEST_SUFFIX); at > first; at--) if (pool[at] === DOT) return true;
    return false;
  }

  /**
   * Takes `name`, `name/N` or `name/file/N`, with or without the name's default version. Unlike BOLT it also takes the
   * bare name of a local that is unique.
   */
  resolve(written: string): CodeSymbol | undefined {
    const spelling = this.names.find(written) < 0 ? withoutDefaultVersion(written) : written;
    const exact = this.named(this.names.find(spelling));
    if (exact.length > 0) return exact.length === 1 ? exact[0] : exact.find(({ binding }) => binding !== STB_LOCAL);
    if (spelling.endsWith("@PLT")) return this.#stubOf(spelling.slice(0, -"@PLT".length));
    // BOLT has no name for it, though a debug file or `.dynsym` may have given us one.
    const unnamed = /^__BOLT_FDE_FUNCat([\da-f]+)/.exec(spelling);
    if (unnamed) {
      const address = Number(BigInt(`0x${unnamed[1]}`) - this.#base);
      return this.fragmentAt(address)?.symbols.find((symbol) => symbol.address === address);
    }
    const [, path, ordinal] = /^(.+)\/(\d+)$/s.exec(spelling) ?? [];
    // Both the name, as in Go, and the file may have slashes of their own.
    for (let end = path?.length ?? 0; end > 0; end = path.lastIndexOf("/", end - 1)) {
      const file = end < path.length ? path.slice(end + 1) : undefined;
      const symbol = this.#locals(this.names.find(path.slice(0, end)), file)[Number(ordinal) - 1];
      if (symbol) return "fragment" in symbol ? symbol as CodeSymbol : undefined;
    }
  }

  /** The usual cases of `resolve`, without strings or objects: a name that is unique, bare or as `name/1`. */
  soleFragmentIn(spellings: NameTable, id: number): Fragment | undefined {
    const exact = this.names.findFrom(spellings, id);
    const end = spellings.end(id) - FIRST_LOCAL.length;
    if (exact >= 0 || end <= spellings.start(id) || !hasPrefix(spellings.pool, FIRST_LOCAL, end)) {
      return this.soleFragment(exact);
    }
    const nameId = this.names.findBytes(spellings.pool, spellings.start(id), end);
    const fragment = this.soleFragment(nameId);
    return fragment && this.#columns.isLocal(this.#firstNamed[nameId]) && !this.#variables.has(nameId)
      ? fragment
      : undefined;
  }

  /** The short spelling that perf2bolt writes, or with `withFile` the one that BOLT's own output needs. */
  boltName(symbol: CodeSymbol, withFile = false): string {
    const name = this.names.name(symbol.nameId);
    if (symbol.fragment.origin === "unnamed") return `__BOLT_FDE_FUNCat${name.slice("sub_".length)}`;
    if (symbol.binding !== STB_LOCAL) return name + symbol.version;
    const file = withFile && symbol.file ? symbol.file : undefined;
    return `${name}${symbol.version}/${file ? `${file}/` : ""}${this.#locals(symbol.nameId, file).indexOf(symbol) + 1}`;
  }

  /** BOLT names the stub of a shared object's own function after whichever of its aliases comes first. */
  #stubOf(spelling: string): CodeSymbol | undefined {
    const own = this.resolve(spelling);
    const aliases = own?.fragment.symbols.filter(({ address }) => address === own.address);
    return aliases?.flatMap(({ nameId }) => this.named(this.names.find(`${this.names.name(nameId)}@PLT`)))[0];
  }

  #locals(nameId: number, file: string | undefined): NamedAddress[] {
    const { all, byFile } = this.#localsByName.getOrInsertComputed(nameId, () => {
      const all = [...this.named(nameId), ...this.#variables.get(nameId) ?? []]
        .filter((symbol) => symbol.binding === STB_LOCAL).sort((a, b) => a.address - b.address);
      return { all, byFile: all.length > 1 ? Map.groupBy(all, (symbol) => symbol.file) : undefined };
    });
    return file === undefined ? all : byFile?.get(file) ?? (all.length === 1 && all[0].file === file ? all : []);
  }

  /** The function that a `.cold` fragment was split from: the one in its own file, or else the only candidate. */
  #parent(fragment: Fragment): Fragment | undefined {
    if (!this.hasSuffix(fragment.nameId)) return undefined;
    const own = fragment.symbol;
    const name = fragmentParent(this.names.name(own.nameId));
    if (name === undefined) return undefined;
    const candidates = this.named(this.names.find(name)).filter((symbol) => symbol.fragment !== fragment);
    const inFile = candidates.filter(({ file, binding }) => binding === STB_LOCAL && file === own.file);
    // Files of one name in several folders are linked in the same order for both kinds of section.
    if (inFile.length > 1) return inFile[this.#locals(own.nameId, own.file).indexOf(own)]?.fragment;
    const global = candidates.find(({ binding }) => binding !== STB_LOCAL);
    return (inFile[0] ?? global ?? this.resolve(name))?.fragment;
  }
}
