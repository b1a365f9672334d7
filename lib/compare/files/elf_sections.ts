import { type ElfFile, type Section, SHF_ALLOC, SHT_DYNSYM, SHT_NOBITS, SHT_SYMTAB } from "../../elf/elf_file.ts";
import { SymbolTable } from "../../elf/symbol_table.ts";
import { hex } from "../../io/count.ts";
import { countDifferences, equalBytes, firstDifference } from "../bytes/bytes.ts";
import { type Located, SEGMENT_ENTRY_SIZE } from "./elf_headers.ts";
import type { SectionComparison } from "./file_comparison.ts";
import { type Pair, pairByKey } from "./pairing.ts";

const ELF_HEADER_SIZE = 64, SECTION_ENTRY_SIZE = 64, SYMBOL_SIZE = 24;
const SHF_INFO_LINK = 0x40;
const E_SHSTRNDX = 62;

/** Two files, and what to leave out of their comparison. */
export interface ElfPair {
  before: ElfFile;
  after: ElfFile;
  isIgnored(section: Section): boolean;
  /** Set when some section is ignored. Its size or absence shifts offsets and indexes, which then cannot count. */
  ignoreLayout: boolean;
}

/** A row for every section, and one for the bytes outside them if those differ. */
export function compareSections(files: ElfPair): Located<SectionComparison>[] {
  const { before, after } = files;
  const pairs = pairByKey(before.sections.slice(1), after.sections.slice(1), ({ name }) => name);
  const excused = files.ignoreLayout ? renumberedTables(files, pairs) : new Set<Section>();
  const rows = pairs.map((pair) => compareSection(files, pair, excused));
  const outside = compareOutside(files);
  return outside ? [...rows, outside] : rows;
}

function compareSection(files: ElfPair, [a, b]: Pair<Section>, excused: Set<Section>): Located<SectionComparison> {
  const { before, after } = files, section = (a ?? b)!;
  const entry = before.header.sectionTableOffset + (a?.index ?? 0) * SECTION_ENTRY_SIZE;
  const result = (status: SectionComparison["status"], offset = Infinity, difference = "") => ({
    row: {
      name: section.name,
      status,
      beforeAddress: a ? before.formatAddress(a.address) : null,
      address: b ? after.formatAddress(b.address) : null,
      beforeOffset: a ? hex(a.offset) : null,
      offset: b ? hex(b.offset) : null,
      beforeSize: a?.size ?? null,
      size: b?.size ?? null,
      difference,
    },
    offset,
  });
  if (files.isIgnored(section)) return result("ignored");
  if (!a || !b) return result(a ? "removed" : "added", entry);

  const changes = changedAttributes(files, a, b);
  const x = before.storedBytes(a), y = after.storedBytes(b), first = excused.has(a) ? -1 : firstDifference(x, y);
  if (a.size !== b.size && !excused.has(a)) {
    changes.push(`${Math.abs(b.size - a.size)} ${b.size > a.size ? "more" : "fewer"} bytes`.replace(/^(1 .*)s$/, "$1"));
  } else if (first >= 0) {
    const count = countDifferences(x, y);
    changes.push(count === 1 ? "1 byte differs" : `${count} bytes differ`);
  }
  if (first >= 0) return result("changed", a.offset + first, `${changes.join(", ")}, first at +${hex(first)}`);
  if (changes.length > 0) return result("changed", entry, changes.join(", "));
  const moved = a.address !== b.address || (a.offset !== b.offset && !files.ignoreLayout);
  return moved ? result("moved", entry) : result("same");
}

function changedAttributes({ before, after }: ElfPair, a: Section, b: Section): string[] {
  const attributes = (elf: ElfFile, { type, flags, alignment, entrySize, link, info }: Section) => {
    const nameOf = (index: number) => elf.sections[index]?.name || String(index);
    // A symbol table's `info` counts its local symbols, which its content already shows.
    const meaning = flags & SHF_INFO_LINK ? nameOf(info) : isSymbolTable(a) ? "" : info;
    return {
      type: hex(type),
      flags: hex(flags),
      alignment,
      "entry size": entrySize,
      link: nameOf(link),
      info: meaning,
    };
  };
  const others: Record<string, unknown> = attributes(after, b);
  return Object.entries(attributes(before, a)).filter(([name, value]) => value !== others[name])
    .map(([name, value]) => `${name} ${value} -> ${others[name]}`);
}

function isSymbolTable({ type }: Section): boolean {
  return type === SHT_SYMTAB || type === SHT_DYNSYM;
}

/** The first file's tables of names and symbols that say the same as the second's once ignored sections are left out. */
function renumberedTables(files: ElfPair, pairs: readonly Pair<Section>[]): Set<Section> {
  const { before, after } = files, excused = new Set([before.sections[before.view.getUint16(E_SHSTRNDX, true)]]);
  const withStrings = (elf: ElfFile, table: Section) => [table, elf.sections[table.link] ?? table];
  for (const [a, b] of pairs) {
    if (!a || !b || !isSymbolTable(a) || !isSymbolTable(b)) continue;
    const tables = withStrings(before, a), others = withStrings(after, b);
    if (tables.every((table, i) => equalBytes(before.storedBytes(table), after.storedBytes(others[i])))) continue;
    if (!equalSequences(symbolLines(before, a, files), symbolLines(after, b, files))) continue;
    // The loaded strings also name libraries and versions, which no symbol vouches for.
    for (const table of tables) if (table === a || !(table.flags & SHF_ALLOC)) excused.add(table);
  }
  return excused;
}

function* symbolLines(elf: ElfFile, table: Section, { isIgnored }: ElfPair): Generator<string> {
  const symbols = new SymbolTable(elf, table);
  for (let index = 0; index < symbols.length; index++) {
    const number = symbols.sectionIndex(index), home = number > 0 ? elf.sections[number] : undefined;
    if (home && isIgnored(home)) continue;
    const kindAndVisibility = elf.view.getUint16(table.offset + index * SYMBOL_SIZE + 4, true);
    yield [symbols.name(index), kindAndVisibility, home?.name ?? number, symbols.address(index), symbols.size(index)]
      .join();
  }
}

function equalSequences(a: Iterable<string>, b: Iterator<string>): boolean {
  for (const item of a) if (item !== b.next().value) return false;
  return b.next().done === true;
}

/** Padding, data appended to the file, and all the content of a file without a section table. */
function compareOutside({ before, after }: ElfPair): Located<SectionComparison> | undefined {
  let a = gaps(before), b = gaps(after);
  const aligned = a.length === b.length && a.every((gap, i) => gap.start === b[i].start && gap.end === b[i].end);
  // Where sections have shifted, so has the padding between them, and only what is not zero can be compared.
  if (!aligned) [a, b] = [withoutZeros(a, before), withoutZeros(b, after)];
  const content = (elf: ElfFile, gap?: Range) => elf.bytes.subarray(gap?.start ?? 0, gap?.end ?? 0);
  for (let i = 0; i < Math.max(a.length, b.length); i++) {
    const first = firstDifference(content(before, a[i]), content(after, b[i]));
    if (first < 0) continue;
    const [beforeOffset, offset] = [a[i], b[i]].map((gap) => gap ? hex(gap.start + first) : null);
    const row: SectionComparison = {
      name: "(outside sections)",
      status: "changed",
      beforeAddress: null,
      address: null,
      beforeOffset,
      offset,
      beforeSize: null,
      size: null,
      difference: `first at offset ${beforeOffset ?? offset}`,
    };
    return { row, offset: a[i] ? a[i].start + first : before.bytes.length };
  }
  return undefined;
}

interface Range {
  start: number;
  end: number;
}

function gaps({ header, segments, sections, bytes }: ElfFile): Range[] {
  const covered = [
    [0, ELF_HEADER_SIZE],
    [header.segmentTableOffset, segments.length * SEGMENT_ENTRY_SIZE],
    [header.sectionTableOffset, sections.length * SECTION_ENTRY_SIZE],
    ...sections.slice(1).filter(({ type }) => type !== SHT_NOBITS).map(({ offset, size }) => [offset, size]),
    [bytes.length, 0],
  ].sort(([a], [b]) => a - b);
  const found: Range[] = [];
  let start = 0;
  for (const [offset, size] of covered) {
    if (offset > start) found.push({ start, end: offset });
    start = Math.max(start, offset + size);
  }
  return found;
}

function withoutZeros(ranges: readonly Range[], { bytes }: ElfFile): Range[] {
  return ranges.map(({ start, end }) => {
    while (start < end && bytes[start] === 0) start++;
    while (end > start && bytes[end - 1] === 0) end--;
    return { start, end };
  }).filter(({ start, end }) => start < end);
}
