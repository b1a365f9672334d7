import { STB_LOCAL, withoutDefaultVersion } from "../elf/symbol_table.ts";
import { NameTable } from "../io/name_table.ts";
import { fragmentParent } from "../symbols/suffix.ts";
import { AddressIndex } from "./address_index.ts";
import { type CodeSymbol, cutCode, type Fragment } from "./fragments.ts";
import type { Image } from "./image.ts";

const DOT = 46;
const ZERO = 48;
const NINE = 57;
const LONGEST_SUFFIX = ".localalias".length;

/** Finds code by address and by name, in BOLT's spelling too: `name/N` is the Nth local of that name by address. */
export class SymbolIndex {
  readonly names: NameTable = new NameTable();
  /** By address. */
  readonly fragments: readonly Fragment[];
  /** The fragments of each function, its entry's first. */
  readonly groups: Fragment[][] = [];
  /** The source files that the symbol table names. */
  readonly files: ReadonlySet<string>;
  readonly #base: bigint;
  readonly #starts: AddressIndex;
  /** For each fragment, its end and its function: finding a callee then touches no object on the way. */
  readonly #ends: Float64Array;
  readonly #owners: Int32Array;
  /** By name id, in address order. Those without a fragment are variables. */
  readonly #symbols: (readonly CodeSymbol[])[];
  readonly #localsByName = new Map<number, { all: CodeSymbol[]; byFile?: Map<string, CodeSymbol[]> }>();

  constructor(image: Image) {
    const { fragments, symbols, namesakes, files } = cutCode(image, this.names);
    this.files = files;
    this.#base = image.elf.base;
    this.fragments = fragments;
    this.#starts = new AddressIndex(new Float64Array(fragments.map(({ address }) => address)));
    this.#symbols = new Array(this.names.size);
    const several = new Map<number, CodeSymbol[]>();
    for (const symbol of symbols.concat(namesakes)) {
      const { nameId, fragment } = symbol;
      const known = this.#symbols[nameId];
      if (known) several.getOrInsertComputed(nameId, () => [...known]).push(symbol);
      else this.#symbols[nameId] = fragment?.symbols.length === 1 ? fragment.symbols : [symbol];
    }
    for (const [nameId, list] of several) this.#symbols[nameId] = list.sort((a, b) => a.address - b.address);
    const parents = fragments.map((fragment) => this.#parent(fragment));
    fragments.forEach((fragment, i) => parents[i] ?? (fragment.owner = this.groups.push([fragment]) - 1));
    fragments.forEach((fragment, i) => {
      if (!parents[i]) return;
      // An alias can make a parent look like a fragment itself; its parts then stand alone.
      if (parents[i].owner < 0) fragment.owner = this.groups.push([fragment]) - 1;
      else this.groups[fragment.owner = parents[i].owner].push(fragment);
    });
    this.#ends = new Float64Array(fragments.map(({ address, size }) => address + size));
    this.#owners = new Int32Array(fragments.map(({ owner }) => owner));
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
    const symbols = this.#symbols[nameId] ?? [];
    return symbols.length === 1 && symbols[0].fragment ? symbols : symbols.filter(({ fragment }) => fragment);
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
      if (symbol) return symbol.fragment && symbol;
    }
  }

  /** Like `resolve`, but makes no string of a name that is a global's. */
  resolveIn(spellings: NameTable, id: number): CodeSymbol | undefined {
    const exact = this.named(this.names.findBytes(spellings.pool, spellings.start(id), spellings.end(id)));
    return exact.length === 1 ? exact[0] : this.resolve(spellings.name(id));
  }

  /** The short spelling that perf2bolt writes, or with `withFile` the one that BOLT's own output needs. */
  boltName(symbol: CodeSymbol, withFile = false): string {
    const name = this.names.name(symbol.nameId);
    if (symbol.fragment?.origin === "unnamed") return `__BOLT_FDE_FUNCat${name.slice("sub_".length)}`;
    if (symbol.binding !== STB_LOCAL) return name + symbol.version;
    const file = withFile && symbol.file ? symbol.file : undefined;
    return `${name}${symbol.version}/${file ? `${file}/` : ""}${this.#locals(symbol.nameId, file).indexOf(symbol) + 1}`;
  }

  /** BOLT names the stub of a shared object's own function after whichever of its aliases comes first. */
  #stubOf(spelling: string): CodeSymbol | undefined {
    const own = this.resolve(spelling);
    const aliases = own?.fragment?.symbols.filter(({ address }) => address === own.address);
    return aliases?.flatMap(({ nameId }) => this.named(this.names.find(`${this.names.name(nameId)}@PLT`)))[0];
  }

  #locals(nameId: number, file: string | undefined): CodeSymbol[] {
    const { all, byFile } = this.#localsByName.getOrInsertComputed(nameId, () => {
      const all = (this.#symbols[nameId] ?? []).filter((symbol) => symbol.binding === STB_LOCAL);
      return { all, byFile: all.length > 1 ? Map.groupBy(all, (symbol) => symbol.file) : undefined };
    });
    return file === undefined ? all : byFile?.get(file) ?? (all.length === 1 && all[0].file === file ? all : []);
  }

  /** The function that a `.cold` fragment was split from: the one in its own file, or else the only candidate. */
  #parent(fragment: Fragment): Fragment | undefined {
    const own = fragment.symbol;
    if (!this.hasSuffix(own.nameId)) return undefined;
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
