/** Cuts a binary's code into fragments: one for each function symbol, PLT stub or unnamed unwind entry. */
import { type Section, SHF_ALLOC, SHF_EXECINSTR, SHT_NOBITS } from "../elf/elf_file.ts";
import { STB_GLOBAL } from "../elf/symbol_table.ts";
import type { NameTable } from "../io/name_table.ts";
import { lastAtMost } from "../io/search.ts";
import { preferredAlias } from "./aliases.ts";
import { type CodeSymbol, type CodeSymbols, type Fragment, readCodeSymbols } from "./code_symbols.ts";
import type { Image } from "./image.ts";
import { findStubs, PLT_SECTION } from "./plt_stubs.ts";

export type { CodeSymbol, Fragment };

export interface CodeLayout extends Omit<CodeSymbols, "resolvers"> {
  /** By address. */
  fragments: Fragment[];
}

export function cutCode(image: Image, names: NameTable): CodeLayout {
  const { elf } = image;
  const fragments: Fragment[] = [];
  const sections = elf.sections.filter(isCode).sort((a, b) => a.address - b.address);
  const { symbols, resolvers, namesakes, files } = readCodeSymbols(image.symbolTables, names);
  const made: CodeSymbol[] = [];
  const add = (section: Section, address: number, size: number, origin: Fragment["origin"], name: string) => {
    const nameId = names.intern(name);
    made.push({
      nameId,
      version: "",
      address,
      size,
      binding: STB_GLOBAL,
      isLabel: false,
      file: "",
      unit: 0,
      fragment: undefined,
    });
    return newFragment(section, made.at(-1)!, size, origin);
  };
  const madeUpName = (address: number) => `sub_${elf.formatAddress(address).slice(2)}`;
  const resolversAt = Map.groupBy(resolvers, ({ address }) => address);
  const resolverName = (address: number) => {
    const aliases = resolversAt.get(address);
    return aliases ? names.name(preferredAlias(aliases, names).nameId) : madeUpName(address);
  };
  const firstFrom = (address: number) => lastAtMost(symbols.length, (i) => symbols[i].address, address - 1) + 1;
  for (const section of sections) {
    const end = section.address + section.size;
    const own = symbols.slice(firstFrom(section.address), firstFrom(end));
    if (PLT_SECTION.test(section.name)) {
      for (const { address, size, name } of findStubs(image, section, resolverName)) {
        fragments.push(add(section, address, size, "plt", name));
      }
      continue;
    }
    const named = cutSection(image, section, own);
    const unnamed: Fragment[] = [];
    let next = 0;
    for (const { address, size } of image.frames.between(section.address, end)) {
      while (next < named.length && named[next].address < address + size) next++;
      const previous = named[next - 1];
      if (previous && previous.address + previous.size > address) continue;
      unnamed.push(add(section, address, size, "unnamed", madeUpName(address)));
    }
    for (const fragment of named.concat(unnamed)) fragments.push(fragment);
  }
  for (const fragment of fragments) {
    if (fragment.symbols.length === 1) continue;
    fragment.symbol = preferredAlias(fragment.symbols.filter(({ address }) => address === fragment.address), names);
  }
  fragments.sort((a, b) => a.address - b.address);
  return { fragments, symbols: symbols.filter(({ fragment }) => fragment).concat(made), namesakes, files };
}

function isCode({ flags, type, address, size }: Section): boolean {
  // Only in a damaged file is code so far from the image's base that its addresses are not exact.
  if (!Number.isSafeInteger(Math.abs(address) + size)) return false;
  return (flags & (SHF_ALLOC | SHF_EXECINSTR)) === (SHF_ALLOC | SHF_EXECINSTR) && type !== SHT_NOBITS && size > 0;
}

function newFragment(section: Section, first: CodeSymbol, size: number, origin: Fragment["origin"]): Fragment {
  const { address } = first;
  const fileOffset = section.offset + address - section.address;
  return first.fragment = { address, size, fileOffset, origin, symbol: first, symbols: [first], owner: -1 };
}

/** A symbol inside another's range is a further entry point. One with no size takes its unwind entry's, or the gap. */
function cutSection({ frames }: Image, section: Section, symbols: readonly CodeSymbol[]): Fragment[] {
  const fragments: Fragment[] = [];
  const end = section.address + section.size;
  let current: Fragment | undefined;
  for (const symbol of symbols) {
    const { address } = symbol;
    if (!current || (address > current.address && address >= current.address + current.size)) {
      if (current?.size === 0) current.size = address - current.address;
      fragments.push(current = newFragment(section, symbol, 0, "symbol"));
    } else {
      symbol.fragment = current;
      current.symbols.push(symbol);
    }
    const size = symbol.size || (current.size === 0 ? frames.get(address)?.size ?? 0 : 0);
    if (size > 0) current.size = Math.max(current.size, Math.min(address + size, end) - current.address);
  }
  if (current?.size === 0) current.size = end - current.address;
  // In a stripped file the gap after a symbol with no size holds other functions.
  const guessed = fragments.filter(({ address, symbols }) =>
    symbols.every(({ size }) => size === 0) && !frames.get(address)
  );
  for (const fragment of guessed) {
    const [next] = frames.between(fragment.address, end);
    if (next) fragment.size = Math.min(fragment.size, next.address - fragment.address);
  }
  return fragments;
}
