/** Cuts a binary's code into fragments: one for each function symbol, PLT stub or unnamed unwind entry. */
import { Flow, Operand } from "../arch/instructions.ts";
import { type Section, SHF_ALLOC, SHF_EXECINSTR, SHT_NOBITS } from "../elf/elf_file.ts";
import { STB_GLOBAL, STB_LOCAL, STT_FILE, STT_GNU_IFUNC, STT_NOTYPE, STT_SECTION } from "../elf/symbol_table.ts";
import type { NameTable } from "../io/name_table.ts";
import { lastAtMost } from "../io/search.ts";
import type { Image } from "./image.ts";

/** A name for an address in code. */
export interface CodeSymbol {
  readonly nameId: number;
  readonly address: number;
  readonly size: number;
  readonly binding: number;
  /** A label, as opposed to a symbol that is typed as a function. */
  readonly isLabel: boolean;
  /** The source file of a local symbol; otherwise empty. */
  readonly file: string;
  /** Set once the code is cut. */
  fragment: Fragment | undefined;
}

/** Code that lies in one piece. */
export interface Fragment {
  readonly address: number;
  size: number;
  readonly fileOffset: number;
  readonly origin: "symbol" | "plt" | "unnamed";
  /** The preferred name first, then aliases, then further entry points. */
  symbols: readonly CodeSymbol[];
  /** The index of the function that it belongs to. */
  owner: number;
}

export interface CodeLayout {
  /** By address. */
  fragments: Fragment[];
  /** By address. */
  symbols: CodeSymbol[];
  /** Local symbols that are not code but have a function's name. BOLT counts them when it numbers locals. */
  namesakes: CodeSymbol[];
  /** The source files that the symbol table names. */
  files: Set<string>;
}

const PLT_SECTION = /^\.(plt|plt\.sec|plt\.got|iplt)$/;
const NO_SYMBOLS: readonly CodeSymbol[] = [];
const DOLLAR = 36;
const DOT = 46;
const LETTER_L = 76;

export function cutCode(image: Image, names: NameTable): CodeLayout {
  const { elf } = image;
  const fragments: Fragment[] = [];
  const sections = elf.sections.filter(isCode).sort((a, b) => a.address - b.address);
  const { symbols, namesakes, files } = readSymbols(image, names);
  const made: CodeSymbol[] = [];
  const add = (section: Section, address: number, size: number, origin: Fragment["origin"], name: string) => {
    const symbol = { nameId: names.intern(name), address, size, binding: STB_GLOBAL, isLabel: false, file: "" };
    const fragment = newFragment(section, address, size, origin);
    made.push(attach(fragment, { ...symbol, fragment: undefined }));
    return fragment;
  };
  const firstFrom = (address: number) => lastAtMost(symbols.length, (i) => symbols[i].address, address - 1) + 1;
  for (const section of sections) {
    const end = section.address + section.size;
    const own = symbols.slice(firstFrom(section.address), firstFrom(end));
    if (PLT_SECTION.test(section.name)) {
      for (const { address, size, name } of pltStubs(image, section)) {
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
      unnamed.push(add(section, address, size, "unnamed", `sub_${elf.formatAddress(address).slice(2)}`));
    }
    for (const fragment of named.concat(unnamed)) fragments.push(fragment);
  }
  fragments.sort((a, b) => a.address - b.address);
  return { fragments, symbols: symbols.filter(({ fragment }) => fragment).concat(made), namesakes, files };
}

function isCode({ flags, type, address, size }: Section): boolean {
  // Only in a damaged file is code so far from the image's base that its addresses are not exact.
  if (!Number.isSafeInteger(Math.abs(address) + size)) return false;
  return (flags & (SHF_ALLOC | SHF_EXECINSTR)) === (SHF_ALLOC | SHF_EXECINSTR) && type !== SHT_NOBITS && size > 0;
}

function newFragment(section: Section, address: number, size: number, origin: Fragment["origin"]): Fragment {
  return {
    address,
    size,
    fileOffset: section.offset + address - section.address,
    origin,
    symbols: NO_SYMBOLS,
    owner: -1,
  };
}

function attach(fragment: Fragment, symbol: CodeSymbol): CodeSymbol {
  symbol.fragment = fragment;
  // Nearly all have one symbol, and `push` would make room for sixteen.
  if (fragment.symbols.length === 0) fragment.symbols = [symbol];
  else (fragment.symbols as CodeSymbol[]).push(symbol);
  return symbol;
}

function readSymbols({ elf, symbols: table }: Image, names: NameTable): Omit<CodeLayout, "fragments"> {
  const symbols: CodeSymbol[] = [];
  const namesakes: CodeSymbol[] = [];
  const otherLocals: [index: number, file: string][] = [];
  const files = new Set<string>();
  if (!table) return { symbols, namesakes, files };
  names.reserve(table.strings.length);
  const { strings } = table;
  const inCode = elf.sections.map(isCode);
  const read = (index: number, nameId: number, file: string): CodeSymbol => ({
    nameId,
    address: table.address(index),
    size: table.size(index),
    binding: table.binding(index),
    isLabel: table.type(index) === STT_NOTYPE,
    file: table.binding(index) === STB_LOCAL ? file : "",
    fragment: undefined,
  });
  const found: number[] = [];
  const fileOf: string[] = [];
  let file = "";
  for (let index = 1; index < table.length; index++) {
    const type = table.type(index);
    const start = table.nameOffset(index);
    if (type === STT_FILE) files.add(file = table.name(index));
    // `$x` and `$d` mark code and data on AArch64, and `.L` labels are the assembler's own.
    const isMarker = strings[start] === DOLLAR || (strings[start] === DOT && strings[start + 1] === LETTER_L);
    if (type === STT_FILE || type === STT_SECTION || !strings[start] || (isMarker && !table.isFunction(index))) {
      continue;
    }
    if (table.isFunction(index) || (type === STT_NOTYPE && inCode[table.sectionIndex(index)])) {
      found.push(index);
      fileOf.push(file);
    } else if (table.binding(index) === STB_LOCAL) otherLocals.push([index, file]);
  }
  // Everything later walks them by address. Making them in that order lays them out so, which halves those walks.
  for (const n of orderBy(found.length, (n) => table.address(found[n]))) {
    const start = table.nameOffset(found[n]);
    const end = Math.max(start, strings.indexOf(0, start));
    symbols.push(read(found[n], names.internBytes(strings, start, end), fileOf[n]));
  }
  for (const [index, file] of otherLocals) {
    const start = table.nameOffset(index);
    const nameId = names.findBytes(strings, start, Math.max(start, strings.indexOf(0, start)));
    if (nameId >= 0) namesakes.push(read(index, nameId, file));
  }
  const rank = ({ isLabel, binding }: CodeSymbol) =>
    Number(isLabel) * 3 + (binding === STB_LOCAL ? 2 : binding === STB_GLOBAL ? 0 : 1);
  return { symbols: symbols.sort((a, b) => a.address - b.address || rank(a) - rank(b)), namesakes, files };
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

/** A symbol inside another's range is a further entry point. One with no size takes its unwind entry's, or the gap. */
function cutSection({ frames }: Image, section: Section, symbols: readonly CodeSymbol[]): Fragment[] {
  const fragments: Fragment[] = [];
  const end = section.address + section.size;
  let current: Fragment | undefined;
  for (const symbol of symbols) {
    const { address } = symbol;
    if (!current || (address > current.address && address >= current.address + current.size)) {
      if (current?.size === 0) current.size = address - current.address;
      fragments.push(current = newFragment(section, address, 0, "symbol"));
    }
    attach(current, symbol);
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

interface Stub {
  address: number;
  size: number;
  name: string;
}

/** A stub is named after the slot that it jumps through. */
function pltStubs(image: Image, section: Section): Stub[] {
  const code = image.architecture.scan(image, [{ ...section, fileOffset: section.offset }]);
  const { relocations } = image;
  const stubs: Stub[] = [];
  const end = section.address + section.size;
  const isX86 = image.architecture.name === "x86-64";
  // A stub with no path for lazy binding is a jump and a nop, in eight bytes.
  const isShort = code.length > 1 && code.flow(1) === Flow.Nop && code.size(0) + code.size(1) === 8;
  const stride = isShort ? 8 : 16;
  for (let i = 0, previous = -1, slot = -1; i < code.length; i++) {
    if (code.operand(i) === Operand.Address && code.flow(i) !== Flow.Nop) slot = code.value(i);
    if (code.flow(i) !== Flow.IndirectJump) continue;
    let first = previous + 1;
    while (code.flow(first) === Flow.Nop) first++;
    previous = i;
    const address = isX86 ? code.address(i) - (code.address(i) - section.address) % stride : code.address(first);
    const size = Math.min(isX86 ? stride : code.address(i) + code.size(i) - address, end - address);
    const name = relocations.symbolAt(slot) ?? resolverName(image, relocations.pointerAt(slot));
    if (name && address !== stubs.at(-1)?.address) stubs.push({ address, size, name: `${name}@PLT` });
  }
  return stubs;
}

/** A slot without a symbol belongs to an indirect function, which is named like its resolver. */
function resolverName({ symbols }: Image, address: number): string | undefined {
  for (let index = 1; symbols && address > 0 && index < symbols.length; index++) {
    if (symbols.type(index) === STT_GNU_IFUNC && symbols.address(index) === address) return symbols.name(index);
  }
}
