import { ByteReader } from "../io/byte_reader.ts";
import { inflateZlib, inflateZstd } from "../io/compression.ts";
import { wideNumber } from "../io/count.ts";
import { HotlensError } from "../io/error.ts";
import { wrongContent } from "../io/identify.ts";
import { decodeText, hasPrefix, hexBytes } from "../io/text.ts";

export const ET_EXEC = 2;
export const ET_DYN = 3;
export const EM_X86_64 = 62;
export const EM_AARCH64 = 183;
export const PT_LOAD = 1;
export const PT_INTERP = 3;
export const PT_NOTE = 4;
export const PF_X = 1;
export const SHT_SYMTAB = 2;
export const SHT_RELA = 4;
export const SHT_NOTE = 7;
export const SHT_NOBITS = 8;
export const SHT_DYNSYM = 11;
export const SHF_WRITE = 1;
export const SHF_ALLOC = 2;
export const SHF_EXECINSTR = 4;
export const SHF_TLS = 0x400;
export const SHF_COMPRESSED = 0x800;
const SHN_XINDEX = 0xffff;
const ELFCOMPRESS_ZLIB = 1;
const ELFCOMPRESS_ZSTD = 2;
const NT_GNU_BUILD_ID = 3;

export interface ElfHeader {
  type: number;
  machine: number;
  osAbi: number;
  flags: number;
  entry: bigint;
  segmentTableOffset: number;
  sectionTableOffset: number;
}

export interface Section {
  index: number;
  name: string;
  type: number;
  flags: number;
  /** Less `ElfFile.base`; 0 for a section that is not loaded. */
  address: number;
  offset: number;
  size: number;
  link: number;
  info: number;
  alignment: number;
  entrySize: number;
}

export interface Segment {
  type: number;
  flags: number;
  offset: number;
  /** Less `ElfFile.base`. */
  address: number;
  fileSize: number;
  memorySize: number;
  alignment: number;
}

export function isElf(head: Uint8Array): boolean {
  return hasPrefix(head, "\x7fELF");
}

/**
 * A little-endian ELF64 file of any type and machine. The tables of sections and segments are read and checked against
 * the file at once, and their contents on demand.
 *
 * Addresses are numbers: the link-time address less `base`. That is 0 unless it lies above 2^53, like a kernel.
 */
export class ElfFile {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly header: ElfHeader;
  readonly base: bigint = 0n;
  readonly segments: readonly Segment[];
  readonly sections: readonly Section[];
  readonly #loads: readonly Segment[];
  #loaded: readonly Section[] | undefined;
  readonly #baseHigh: number = 0;
  readonly #inflated = new Map<Section, Uint8Array>();

  constructor(bytes: Uint8Array, name: string) {
    if (!isElf(bytes) || bytes[4] === 1 || bytes[5] === 2) throw wrongContent("a 64-bit ELF binary", bytes, name);
    this.name = name;
    this.bytes = bytes;
    const file = new ByteReader(bytes, { file: name });
    this.view = file.view;
    const header = file.section(64, "the ELF header").seek(16);
    const type = header.u16();
    const machine = header.u16();
    const entry = header.seek(24).bigU64();
    const segmentTableOffset = Number(header.u64());
    const sectionTableOffset = Number(header.u64());
    const flags = header.u32();
    this.header = { type, machine, osAbi: bytes[7], flags, entry, segmentTableOffset, sectionTableOffset };
    const segmentCount = header.seek(56).u16();
    const table = this.#table(segmentTableOffset, segmentCount * 56, "the table of segments");
    for (let at = segmentTableOffset; at < segmentTableOffset + table.remaining; at += 56) {
      const high = this.view.getUint32(at + 20, true);
      if (this.view.getUint32(at, true) === PT_LOAD && high >= 2 ** 21) this.#baseHigh ||= high;
    }
    this.base = BigInt(this.#baseHigh) << 32n;
    this.segments = Array.from({ length: segmentCount }, () => this.#readSegment(table));
    this.#loads = this.segments.filter((segment) => segment.type === PT_LOAD);
    this.sections = sectionTableOffset === 0 ? [] : this.#readSections(header.seek(60).u16(), header.u16());
  }

  /** Reads the 64-bit address stored at a file offset, and takes `base` from it. */
  addressAt(offset: number): number {
    const high = this.view.getUint32(offset + 4, true) - this.#baseHigh;
    const low = this.view.getUint32(offset, true);
    return wideNumber(high, low);
  }

  /** An address in full, as tables and JSON show it. */
  formatAddress(address: number): string {
    return `0x${(this.base === 0n ? address : BigInt.asUintN(64, this.base + BigInt(address))).toString(16)}`;
  }

  section(name: string): Section | undefined {
    return this.sections.find((section) => section.name === name);
  }

  /** The loaded section that holds an address. */
  sectionAt(address: number): Section | undefined {
    this.#loaded ??= this.sections.filter(({ flags }) => (flags & (SHF_ALLOC | SHF_TLS)) === SHF_ALLOC);
    for (const section of this.#loaded) {
      if (address >= section.address && address < section.address + section.size) return section;
    }
    return undefined;
  }

  /** A section's bytes as stored. */
  storedBytes(section: Section): Uint8Array {
    return this.bytes.subarray(section.offset, section.offset + (section.type === SHT_NOBITS ? 0 : section.size));
  }

  /** A section's content, decompressed where it is compressed. */
  sectionBytes(section: Section): Uint8Array {
    if (!(section.flags & SHF_COMPRESSED) || section.type === SHT_NOBITS) return this.storedBytes(section);
    let plain = this.#inflated.get(section);
    if (!plain) this.#inflated.set(section, plain = this.#inflate(section));
    return plain;
  }

  /** A cursor on a section's content. */
  reader(section: Section): ByteReader {
    const base = section.flags & SHF_COMPRESSED ? 0 : section.offset;
    return new ByteReader(this.sectionBytes(section), { file: this.name, what: `section ${section.name}`, base });
  }

  /** Where in the file the `size` bytes at an address are, or -1 if the file does not hold them all. */
  fileOffset(address: number, size = 1): number {
    for (const load of this.#loads) {
      const distance = address - load.address;
      if (distance >= 0 && distance + size <= load.fileSize) {
        return load.offset + distance + size <= this.bytes.length ? load.offset + distance : -1;
      }
    }
    return -1;
  }

  /** The GNU build-id in hex. */
  get buildId(): string | undefined {
    const areas = this.sections.length > 0
      ? this.sections.filter(({ type }) => type === SHT_NOTE).map(({ offset, size }) => [offset, size])
      : this.segments.filter(({ type }) => type === PT_NOTE).map(({ offset, fileSize }) => [offset, fileSize]);
    for (const [offset, size] of areas) {
      for (let at = offset, end = Math.min(offset + size, this.bytes.length); at + 12 <= end;) {
        const nameSize = this.view.getUint32(at, true);
        const dataSize = this.view.getUint32(at + 4, true);
        const data = at + 12 + Math.ceil(nameSize / 4) * 4;
        if (this.view.getUint32(at + 8, true) === NT_GNU_BUILD_ID && hasPrefix(this.bytes, "GNU\0", at + 12)) {
          return hexBytes(this.bytes.subarray(data, Math.min(data + dataSize, end)));
        }
        at = data + Math.ceil(dataSize / 4) * 4;
      }
    }
    return undefined;
  }

  #table(offset: number, size: number, what: string): ByteReader {
    if (offset + size > this.bytes.length) {
      const reason = `the file is cut short: ${what} ends at byte ${offset + size}, the file at ${this.bytes.length}`;
      throw new HotlensError(reason, { file: this.name, offset: Math.min(offset, this.bytes.length) });
    }
    return new ByteReader(this.bytes.subarray(offset, offset + size), { file: this.name, what, base: offset });
  }

  #readSegment(table: ByteReader): Segment {
    const type = table.u32();
    const flags = table.u32();
    const offset = Number(table.u64());
    const address = this.addressAt(this.header.segmentTableOffset + table.skip(16));
    const fileSize = Number(table.u64());
    const memorySize = Number(table.u64());
    const alignment = Number(table.u64());
    return { type, flags, offset, address, fileSize, memorySize, alignment };
  }

  #readSections(count: number, namesIndex: number): Section[] {
    const start = this.header.sectionTableOffset;
    const what = "the table of sections";
    // With 65,280 sections or more, the first entry holds the two numbers that the header has no room for.
    const first = this.#table(start, 64, what);
    count ||= Number(first.seek(32).u64());
    if (namesIndex === SHN_XINDEX) namesIndex = first.seek(40).u32();
    const table = this.#table(start, count * 64, what);
    const nameOffsets: number[] = [];
    const sections = Array.from({ length: count }, (_, index): Section => {
      nameOffsets.push(table.u32());
      const type = table.u32();
      const flags = table.u32();
      const stored = this.addressAt(start + table.skip(12) + 4);
      const offset = Number(table.u64());
      const size = Number(table.u64());
      const link = table.u32();
      const info = table.u32();
      const alignment = Number(table.u64());
      const entrySize = Number(table.u64());
      const address = flags & SHF_ALLOC ? stored : 0;
      return { index, name: "", type, flags, address, offset, size, link, info, alignment, entrySize };
    });
    const names = sections[namesIndex] ? this.storedBytes(sections[namesIndex]) : new Uint8Array(0);
    for (const section of sections) {
      section.name = stringAt(names, nameOffsets[section.index]);
      if (section.type !== SHT_NOBITS && section.index > 0) {
        this.#table(section.offset, section.size, `section ${section.name || section.index}`);
      }
    }
    return sections;
  }

  #inflate(section: Section): Uint8Array {
    const place = { file: this.name, offset: section.offset };
    const stored = this.#table(section.offset, section.size, `section ${section.name}`);
    const method = stored.u32();
    const size = Number(stored.seek(8).u64());
    const packed = stored.seek(24).take(stored.remaining);
    if (method === ELFCOMPRESS_ZLIB) return inflateZlib(packed, size, place);
    if (method === ELFCOMPRESS_ZSTD) return inflateZstd(packed, size, place);
    throw new HotlensError(`section ${section.name} is compressed by the unknown method ${method}`, place);
  }
}

/** The NUL-terminated string at an offset of a string table; empty if the offset lies outside. */
export function stringAt(table: Uint8Array, offset: number): string {
  const end = table.indexOf(0, offset);
  return end < 0 ? "" : decodeText(table, offset, end);
}
