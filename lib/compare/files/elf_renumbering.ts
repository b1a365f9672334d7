/** Removing a section renumbers those after it and their symbols, which changes the bytes of tables that say the same. */
import { type ElfFile, type Section, SHF_ALLOC, SHT_DYNSYM, SHT_RELA, SHT_SYMTAB } from "../../elf/elf_file.ts";
import { SymbolTable } from "../../elf/symbol_table.ts";
import { equalBytes } from "../bytes/bytes.ts";
import type { ElfPair } from "./elf_pair.ts";
import type { Pair } from "./pairing.ts";

const E_SHSTRNDX = 62;
const SYMBOL_SIZE = 24;
const RELOCATION_SIZE = 24;

export function isSymbolTable({ type }: Section): boolean {
  return type === SHT_SYMTAB || type === SHT_DYNSYM;
}

/** The first file's tables of names, symbols and relocations that mean what the second's do, ignored sections aside. */
export function renumberedTables(files: ElfPair, pairs: readonly Pair<Section>[]): Set<Section> {
  const { before, after } = files;
  const excused = new Set([before.sections[before.view.getUint16(E_SHSTRNDX, true)]]);
  const sameBytes = (a: Section | undefined, b: Section | undefined) =>
    a && b && equalBytes(before.storedBytes(a), after.storedBytes(b));
  for (const [a, b] of pairs) {
    if (!a || !b || a.type !== b.type) continue;
    if (a.type === SHT_RELA && a.size === b.size && !sameBytes(a, b)) {
      if (equalSequences(relocationLines(before, a), relocationLines(after, b))) excused.add(a);
    } else if (isSymbolTable(a)) {
      const strings = before.sections[a.link];
      if (sameBytes(a, b) && sameBytes(strings, after.sections[b.link])) continue;
      if (!equalSequences(symbolLines(before, a, files), symbolLines(after, b, files))) continue;
      excused.add(a);
      // The loaded strings also name libraries and versions, which no symbol vouches for.
      if (strings && !(strings.flags & SHF_ALLOC)) excused.add(strings);
    }
  }
  return excused;
}

function* symbolLines(elf: ElfFile, table: Section, { isIgnored }: ElfPair): Generator<string> {
  const symbols = new SymbolTable(elf, table);
  for (let index = 0; index < symbols.length; index++) {
    const home = elf.sections[symbols.sectionIndex(index)];
    const kindAndVisibility = elf.view.getUint16(table.offset + index * SYMBOL_SIZE + 4, true);
    if (!home || !isIgnored(home)) yield `${describeSymbol(elf, symbols, index)} ${kindAndVisibility}`;
  }
}

function* relocationLines(elf: ElfFile, { offset, size, link }: Section): Generator<string> {
  const { view } = elf;
  const symbols = elf.sections[link] && new SymbolTable(elf, elf.sections[link]);
  for (let at = offset; at + RELOCATION_SIZE <= offset + size; at += RELOCATION_SIZE) {
    const index = view.getUint32(at + 12, true);
    const symbol = index < symbols?.length ? describeSymbol(elf, symbols, index) : index;
    yield `${view.getBigUint64(at, true)} ${view.getUint32(at + 8, true)} ${view.getBigInt64(at + 16, true)} ${symbol}`;
  }
}

function describeSymbol(elf: ElfFile, symbols: SymbolTable, index: number): string {
  const home = elf.sections[symbols.sectionIndex(index)]?.name ?? symbols.sectionIndex(index);
  return `${symbols.name(index)} ${home} ${symbols.address(index)} ${symbols.size(index)}`;
}

function equalSequences(a: Iterable<string>, b: Iterator<string>): boolean {
  for (const item of a) if (item !== b.next().value) return false;
  return b.next().done === true;
}
