import { type ElfFile, type Section, SHT_NOBITS } from "../../elf/elf_file.ts";
import { hex } from "../../io/count.ts";
import { countDifferences, firstDifference } from "../bytes/bytes.ts";
import { type Located, SEGMENT_ENTRY_SIZE } from "./elf_headers.ts";
import type { ElfPair } from "./elf_pair.ts";
import { isSymbolTable, renumberedTables } from "./elf_renumbering.ts";
import type { SectionComparisonRow } from "./file_comparison.ts";
import { type Pair, pairByKey } from "./pairing.ts";

const ELF_HEADER_SIZE = 64;
const SECTION_ENTRY_SIZE = 64;
const SHF_INFO_LINK = 0x40;

/** A row for every section, and one for the bytes outside them if those differ. */
export function compareSections(files: ElfPair): Located<SectionComparisonRow>[] {
  const { before, after } = files;
  const pairs = pairByKey(before.sections.slice(1), after.sections.slice(1), ({ name }) => name);
  const excused = files.ignoreLayout ? renumberedTables(files, pairs) : new Set<Section>();
  const rows = pairs.map((pair) => compareSection(files, pair, excused));
  const outside = compareOutside(files);
  return outside ? [...rows, outside] : rows;
}

function compareSection(files: ElfPair, [a, b]: Pair<Section>, excused: Set<Section>): Located<SectionComparisonRow> {
  const { before, after } = files;
  const section = (a ?? b)!;
  const entry = before.header.sectionTableOffset + (a?.index ?? 0) * SECTION_ENTRY_SIZE;
  const result = (status: SectionComparisonRow["status"], offset = Infinity, difference = "") => ({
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
  const x = before.storedBytes(a);
  const y = after.storedBytes(b);
  const first = excused.has(a) ? -1 : firstDifference(x, y);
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

/** Padding, data appended to the file, and all the content of a file without a section table. */
function compareOutside({ before, after }: ElfPair): Located<SectionComparisonRow> | undefined {
  let a = gaps(before);
  let b = gaps(after);
  const aligned = a.length === b.length && a.every((gap, i) => gap.start === b[i].start && gap.end === b[i].end);
  // Where sections have shifted, so has the padding between them, and only what is not zero can be compared.
  if (!aligned) [a, b] = [withoutZeros(a, before), withoutZeros(b, after)];
  const content = (elf: ElfFile, gap?: Range) => elf.bytes.subarray(gap?.start ?? 0, gap?.end ?? 0);
  for (let i = 0; i < Math.max(a.length, b.length); i++) {
    const first = firstDifference(content(before, a[i]), content(after, b[i]));
    if (first < 0) continue;
    const [beforeOffset, offset] = [a[i], b[i]].map((gap) => gap ? hex(gap.start + first) : null);
    const row: SectionComparisonRow = {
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
