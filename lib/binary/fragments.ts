/** Cuts a binary's code into fragments: one for each function symbol, PLT stub or unnamed unwind entry. */
import { type Section, SHF_ALLOC, SHF_EXECINSTR, SHT_NOBITS } from "../elf/elf_file.ts";
import { lastIndexAtMost } from "../io/search.ts";
import { isPlainlyMangled, preferredAlias } from "./aliases.ts";
import type { NamedAddress, SymbolColumns } from "./code_symbols.ts";
import type { Image } from "./image.ts";
import { findStubs, PLT_SECTION } from "./plt_stubs.ts";

/** A name for an address in code. */
export interface CodeSymbol extends NamedAddress {
  readonly fragment: Fragment;
}

const NO_ADDRESSES: readonly number[] = [];

/** Code that lies in one piece. */
export class Fragment {
  readonly address: number;
  size = 0;
  readonly fileOffset: number;
  readonly origin: "symbol" | "plt" | "unnamed";
  /** The index of the function that it belongs to. */
  owner = -1;
  /** Its symbols are these of the columns, up to `endSymbol`. */
  readonly firstSymbol: number;
  endSymbol: number;
  readonly #columns: SymbolColumns;
  #preferred: number;
  #symbols: CodeSymbol[] | undefined;

  constructor(columns: SymbolColumns, first: number, section: Section, origin: Fragment["origin"]) {
    this.address = columns.addresses[first];
    this.fileOffset = section.offset + this.address - section.address;
    this.origin = origin;
    this.firstSymbol = first;
    this.endSymbol = first + 1;
    this.#columns = columns;
    this.#preferred = first;
  }

  /** Those at its start, then further entry points. */
  get symbols(): readonly CodeSymbol[] {
    return this.#symbols ??= Array.from(
      { length: this.endSymbol - this.firstSymbol },
      (_, n) => Object.assign(this.#columns.at(this.firstSymbol + n), { fragment: this }),
    );
  }

  /** The one that it is known by. */
  get symbol(): CodeSymbol {
    return this.symbols[this.#preferred - this.firstSymbol];
  }

  /** That of `symbol`, without making an object. */
  get nameId(): number {
    return this.#columns.nameIds[this.#preferred];
  }

  /** Where the symbols are that do not stand at its start. */
  get furtherEntries(): readonly number[] {
    const { addresses } = this.#columns;
    if (addresses[this.endSymbol - 1] === this.address) return NO_ADDRESSES;
    return addresses.slice(this.firstSymbol, this.endSymbol).filter((address) => address !== this.address);
  }

  /** Once it has all its symbols. */
  chooseName(): void {
    const { nameIds, names } = this.#columns;
    if (this.endSymbol === this.firstSymbol + 1) return;
    let n = this.firstSymbol;
    while (n < this.endSymbol && isPlainlyMangled(names, nameIds[n])) n++;
    if (n === this.endSymbol) return;
    const aliases = this.symbols.filter(({ address }) => address === this.address);
    this.#preferred = this.firstSymbol + aliases.indexOf(preferredAlias(aliases, names));
  }
}

/** The fragments by address. Stubs and code without a name get symbols, which are added to the columns. */
export function cutCode(image: Image, columns: SymbolColumns): Fragment[] {
  const { elf } = image;
  const { names, addresses, length } = columns;
  const fragments: Fragment[] = [];
  const add = (section: Section, address: number, size: number, origin: Fragment["origin"], name: string) => {
    fragments.push(new Fragment(columns, columns.add(name, address, size), section, origin));
    fragments.at(-1)!.size = size;
  };
  const madeUpName = (address: number) => `sub_${elf.formatAddress(address).slice(2)}`;
  const resolversAt = Map.groupBy(columns.resolvers, ({ address }) => address);
  const resolverName = (address: number) => {
    const aliases = resolversAt.get(address);
    return aliases ? names.name(preferredAlias(aliases, names).nameId) : madeUpName(address);
  };
  const firstFrom = (address: number) => lastIndexAtMost(addresses, address - 1, 0, length) + 1;
  for (const section of elf.sections.filter(isCode).sort((a, b) => a.address - b.address)) {
    const end = section.address + section.size;
    if (PLT_SECTION.test(section.name)) {
      for (const { address, size, name } of findStubs(image, section, resolverName)) {
        add(section, address, size, "plt", name);
      }
      continue;
    }
    const named = cutSection(image, section, columns, firstFrom(section.address), firstFrom(end));
    for (let n = 0; n < named.length; n++) fragments.push(named[n]);
    let next = 0;
    image.frames.forEachBetween(section.address, end, (address, size) => {
      while (next < named.length && named[next].address < address + size) next++;
      if (next > 0 && named[next - 1].address + named[next - 1].size > address) return;
      add(section, address, size, "unnamed", madeUpName(address));
    });
  }
  return fragments.sort((a, b) => a.address - b.address);
}

function isCode({ flags, type, address, size }: Section): boolean {
  // Only in a damaged file is code so far from the image's base that its addresses are not exact.
  if (!Number.isSafeInteger(Math.abs(address) + size)) return false;
  return (flags & (SHF_ALLOC | SHF_EXECINSTR)) === (SHF_ALLOC | SHF_EXECINSTR) && type !== SHT_NOBITS && size > 0;
}

/** A symbol inside another's range is a further entry point. One with no size takes its unwind entry's, or the gap. */
function cutSection(
  { frames }: Image,
  section: Section,
  columns: SymbolColumns,
  first: number,
  last: number,
): Fragment[] {
  const { addresses, sizes } = columns;
  const fragments: Fragment[] = [];
  const sizeless: Fragment[] = [];
  const end = section.address + section.size;
  for (let n = first; n < last;) {
    const fragment = new Fragment(columns, n, section, "symbol");
    const start = fragment.address;
    let isSized = false;
    for (; n < last && (addresses[n] === start || addresses[n] < start + fragment.size); n++) {
      const size = sizes[n] || (fragment.size === 0 ? frames.get(addresses[n])?.size ?? 0 : 0);
      if (size > 0) fragment.size = Math.max(fragment.size, Math.min(addresses[n] + size, end) - start);
      isSized ||= sizes[n] > 0;
    }
    fragment.size ||= (n < last ? addresses[n] : end) - start;
    fragment.endSymbol = n;
    fragment.chooseName();
    fragments.push(fragment);
    if (!isSized && !frames.get(start)) sizeless.push(fragment);
  }
  // In a stripped file the gap after a symbol with no size holds other functions.
  for (const fragment of sizeless) {
    frames.forEachBetween(fragment.address, end, (next) => {
      fragment.size = Math.min(fragment.size, next - fragment.address);
      return "stop";
    });
  }
  return fragments;
}
