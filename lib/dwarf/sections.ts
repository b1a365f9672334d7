import { type ElfFile, SHF_COMPRESSED, SHF_EXECINSTR, SHT_NOBITS } from "../elf/elf_file.ts";
import { ByteReader } from "../io/byte_reader.ts";
import { inflateZlib } from "../io/compression.ts";
import { HotlensError } from "../io/error.ts";
import { hasPrefix } from "../io/text.ts";
import { readUnsigned } from "./forms.ts";

export type DebugSectionName =
  | "abbrev"
  | "addr"
  | "aranges"
  | "cu_index"
  | "info"
  | "line"
  | "line_str"
  | "ranges"
  | "rnglists"
  | "str"
  | "str_offsets"
  | "sup";

/** The DWARF sections of one ELF file. Each is decompressed when it is first read. */
export class DebugSections {
  readonly elf: ElfFile;
  /** What `readAddress` makes of a stored zero. */
  readonly zero: number;
  readonly #contents = new Map<DebugSectionName, SectionContent | HotlensError>();
  readonly #cursors = new Map<DebugSectionName, ByteReader>();
  readonly #codeStart: number;
  readonly #codeEnd: number;

  constructor(elf: ElfFile) {
    this.elf = elf;
    this.zero = Number(-elf.base);
    const code = elf.sections.filter(({ flags }) => flags & SHF_EXECINSTR);
    this.#codeStart = code.reduce((start, { address }) => Math.min(start, address), Infinity);
    this.#codeEnd = code.reduce((end, { address, size }) => Math.max(end, address + size), -Infinity);
  }

  has(name: DebugSectionName): boolean {
    return this.#find(name) !== undefined;
  }

  /** A new cursor at an offset. A missing or damaged section is an error. */
  reader(name: DebugSectionName, offset = 0): ByteReader {
    let content = this.#contents.get(name);
    if (!content) this.#contents.set(name, content = this.#load(name));
    if (content instanceof HotlensError) throw content;
    return new ByteReader(content.bytes, content.place).seek(offset);
  }

  /** The section's one shared cursor, for a short read: making a reader costs more than that. */
  cursor(name: DebugSectionName, offset: number): ByteReader {
    let cursor = this.#cursors.get(name);
    if (!cursor) this.#cursors.set(name, cursor = this.reader(name));
    return cursor.seek(offset);
  }

  /** Reads a stored address as `ElfFile` counts them. */
  readAddress(reader: ByteReader, size: number): number {
    if (size !== 8) return readUnsigned(reader, size) + this.zero;
    const low = reader.u32();
    return reader.u32() * 2 ** 32 + this.zero + low;
  }

  /**
   * Linkers keep the debug information of functions that they discard, with an address of 0, 1 or -1. In a
   * position-independent binary, a long one would cover real code unless it is left out.
   */
  isCode(address: number): boolean {
    return address >= this.#codeStart && address < this.#codeEnd;
  }

  #find(name: DebugSectionName) {
    const names = [`.debug_${name}`, `.debug_${name}.dwo`, `.zdebug_${name}`];
    const found = this.elf.sections.filter((section) => names.includes(section.name) && section.type !== SHT_NOBITS);
    // In a .dwo file, GCC gives each type unit a section of its own, before that of the unit with the code.
    return found.findLast(({ size }) => size > 0);
  }

  #load(name: DebugSectionName): SectionContent | HotlensError {
    const section = this.#find(name);
    const file = this.elf.name;
    if (!section) return new HotlensError(`section .debug_${name} is missing`, { file });
    try {
      const stored = this.elf.sectionBytes(section);
      const what = `section ${section.name}`;
      if (section.name.startsWith(".zdebug") && hasPrefix(stored, "ZLIB")) {
        const packed = new ByteReader(stored, { file, what, base: section.offset, bigEndian: true }).seek(4);
        const size = Number(packed.u64());
        const bytes = inflateZlib(packed.take(packed.remaining), size, { file, offset: section.offset });
        return { bytes, place: { file, what, base: 0 } };
      }
      return { bytes: stored, place: { file, what, base: section.flags & SHF_COMPRESSED ? 0 : section.offset } };
    } catch (error) {
      if (error instanceof HotlensError) return error;
      throw error;
    }
  }
}

interface SectionContent {
  bytes: Uint8Array;
  place: { file: string; what: string; base: number };
}
