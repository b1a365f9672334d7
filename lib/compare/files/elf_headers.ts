import type { ElfFile } from "../../elf/elf_file.ts";
import { hex } from "../../io/count.ts";
import type { HeaderDifferenceRow } from "./file_comparison.ts";

type HeaderField = readonly [name: string, offset: number, size: 1 | 2 | 4 | 8];

/** With `SECTION_TABLE_FIELDS`, every byte of the ELF64 header after the magic number. */
const FILE_FIELDS: readonly HeaderField[] = [
  ["class and byte order", 4, 2],
  ["identification version", 6, 1],
  ["OS ABI", 7, 1],
  ["ABI version and padding", 8, 8],
  ["type", 16, 2],
  ["machine", 18, 2],
  ["version", 20, 4],
  ["entry point", 24, 8],
  ["offset of the segment table", 32, 8],
  ["flags", 48, 4],
  ["header size", 52, 2],
  ["segment entry size", 54, 2],
  ["number of segments", 56, 2],
  ["section entry size", 58, 2],
];

/** These change with any section's size or presence, an ignored one's too. */
const SECTION_TABLE_FIELDS: readonly HeaderField[] = [
  ["offset of the section table", 40, 8],
  ["number of sections", 60, 2],
  ["index of the section names", 62, 2],
];

const SEGMENT_FIELDS: readonly HeaderField[] = [
  ["flags", 4, 4],
  ["offset", 8, 8],
  ["address", 16, 8],
  ["physical address", 24, 8],
  ["file size", 32, 8],
  ["memory size", 40, 8],
  ["alignment", 48, 8],
];

export const SEGMENT_ENTRY_SIZE = 56;

const SEGMENT_TYPES = new Map([
  ...["NULL", "LOAD", "DYNAMIC", "INTERP", "NOTE", "SHLIB", "PHDR", "TLS"].entries(),
  [0x6474e550, "GNU_EH_FRAME"],
  [0x6474e551, "GNU_STACK"],
  [0x6474e552, "GNU_RELRO"],
  [0x6474e553, "GNU_PROPERTY"],
]);

/** A row of the report, and the offset in the first file that stands for it. */
export interface Located<Row> {
  row: Row;
  /** `Infinity` for a row that shows no difference. */
  offset: number;
}

/** Segments are paired by their type and their rank within it, so that one more of them shifts no others. */
export function compareHeaders(before: ElfFile, after: ElfFile, ignoreLayout: boolean): Located<HeaderDifferenceRow>[] {
  const differences: Located<HeaderDifferenceRow>[] = [];
  const compare = (label: string, fields: readonly HeaderField[], beforeStart: number, afterStart: number) => {
    for (const [name, offset, size] of fields) {
      const a = readField(before, beforeStart + offset, size);
      const b = readField(after, afterStart + offset, size);
      if (a !== b) {
        differences.push({ row: { field: label + name, before: a, after: b }, offset: beforeStart + offset });
      }
    }
  };
  compare("", ignoreLayout ? FILE_FIELDS : [...FILE_FIELDS, ...SECTION_TABLE_FIELDS], 0, 0);

  const a = segmentEntries(before);
  const b = segmentEntries(after);
  const offset = before.header.segmentTableOffset;
  for (const field of new Set([...a.keys(), ...b.keys()])) {
    const [beforeAt, afterAt] = [a.get(field), b.get(field)];
    if (beforeAt !== undefined && afterAt !== undefined) compare(`${field} `, SEGMENT_FIELDS, beforeAt, afterAt);
    else differences.push({ row: { field, before: extent(before, beforeAt), after: extent(after, afterAt) }, offset });
  }
  const [beforeOrder, afterOrder] = [a, b].map((entries) =>
    [...entries.keys()].filter((key) => a.has(key) && b.has(key))
  );
  const swapped = beforeOrder.findIndex((key, index) => key !== afterOrder[index]);
  if (swapped >= 0) {
    differences.push({
      row: { field: "order of segments", before: beforeOrder[swapped], after: afterOrder[swapped] },
      offset,
    });
  }
  return differences;
}

/** Where each segment's entry lies, under a name such as "LOAD segment 2". */
function segmentEntries(elf: ElfFile): Map<string, number> {
  const seen = new Map<number, number>();
  return new Map(elf.segments.map(({ type }, index) => {
    const rank = (seen.get(type) ?? 0) + 1;
    seen.set(type, rank);
    const name = `${SEGMENT_TYPES.get(type) ?? hex(type)} segment ${rank}`;
    return [name, elf.header.segmentTableOffset + index * SEGMENT_ENTRY_SIZE];
  }));
}

function extent(elf: ElfFile, entry: number | undefined): string | null {
  return entry === undefined ? null : `${readField(elf, entry + 40, 8)} bytes at ${readField(elf, entry + 16, 8)}`;
}

function readField({ bytes }: ElfFile, offset: number, size: number): string {
  return hex(bytes.subarray(offset, offset + size).reduceRight((value, byte) => value << 8n | BigInt(byte), 0n));
}
