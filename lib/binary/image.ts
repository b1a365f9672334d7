import type { Architecture, CodeImage } from "../arch/architecture.ts";
import { DynamicRelocations } from "../elf/dynamic_relocations.ts";
import { readFrames, type UnwindEntries } from "../elf/eh_frame.ts";
import { type ElfFile, ET_EXEC, SHF_ALLOC, SHF_EXECINSTR, SHF_WRITE, SHT_NOBITS } from "../elf/elf_file.ts";
import { SHN_UNDEF, STT_NOTYPE, STT_OBJECT, type SymbolTable } from "../elf/symbol_table.ts";
import { lastAtMost } from "../io/search.ts";
import { decodeText } from "../io/text.ts";

/** A linked ELF file as the analysis of code needs it: what is stored at an address, and what it is called. */
export class Image implements CodeImage {
  readonly elf: ElfFile;
  readonly architecture: Architecture;
  readonly bytes: Uint8Array;
  readonly view: DataView;
  readonly symbolTables: readonly SymbolTable[];
  /** The table that has the variables. */
  readonly symbols: SymbolTable | undefined;
  readonly globalOffsetTable: number | undefined;
  readonly isFixed: boolean;
  readonly frames: UnwindEntries;
  readonly relocations: DynamicRelocations;
  /** The bounds of a fixed-address image; an empty range for one that can be loaded anywhere. */
  readonly #low: number = 1;
  readonly #high: number = 0;
  #objects: number[] | undefined;
  #mappings: { address: number; isData: boolean }[] | undefined;

  constructor(
    elf: ElfFile,
    symbolTables: readonly SymbolTable[],
    architecture: Architecture,
    warn: (message: string) => void,
  ) {
    this.elf = elf;
    this.architecture = architecture;
    this.bytes = elf.bytes;
    this.view = elf.view;
    this.symbolTables = symbolTables;
    this.symbols = symbolTables[0];
    this.globalOffsetTable = (elf.section(".got.plt") ?? elf.section(".got"))?.address;
    this.frames = readFrames(elf, warn);
    this.relocations = new DynamicRelocations(elf);
    const loaded = elf.sections.filter(({ flags, address }) => flags & SHF_ALLOC && address > 0);
    this.isFixed = elf.header.type === ET_EXEC;
    if (!this.isFixed) return;
    this.#low = loaded.reduce((low, { address }) => Math.min(low, address), Infinity);
    this.#high = loaded.reduce((high, { address, size }) => Math.max(high, address + size), 0);
  }

  absoluteAddress(value: number): number {
    const address = value >>> 0;
    if (address < this.#low || address > this.#high) return -1;
    // One past the end of an array is an address too.
    return this.elf.sectionAt(address) ?? this.elf.sectionAt(address - 1) ? address : -1;
  }

  isMarkedAsData(address: number): boolean {
    const mappings = this.#mappings ??= this.symbolTables.flatMap(mappingSymbols)
      .sort((a, b) => a.address - b.address || Number(b.isData) - Number(a.isData));
    return mappings[lastAtMost(mappings.length, (i) => mappings[i].address, address)]?.isData ?? false;
  }

  /** The text at an address, if read-only data there is a printable C string. */
  stringAt(address: number, maxLength = 200): string | undefined {
    const section = this.elf.sectionAt(address);
    if (!section || section.flags & (SHF_WRITE | SHF_EXECINSTR) || section.type === SHT_NOBITS) return undefined;
    const start = section.offset + address - section.address;
    const { bytes } = this;
    let end = start;
    while (
      end < start + maxLength && ((bytes[end] >= 32 && bytes[end] < 127) || bytes[end] === 9 || bytes[end] === 10)
    ) end++;
    return end - start >= 2 && (bytes[end] === 0 || end === start + maxLength)
      ? decodeText(bytes, start, end)
      : undefined;
  }

  /** The variable that holds an address. */
  objectAt(address: number): { symbol: string; offset: number; size: number } | undefined {
    const { symbols } = this;
    if (!symbols) return undefined;
    const objects = this.#objects ??= Array.from({ length: symbols.length }, (_, index) => index)
      .filter((index) => symbols.type(index) === STT_OBJECT && symbols.sectionIndex(index) !== SHN_UNDEF)
      .sort((a, b) => symbols.address(a) - symbols.address(b));
    const index = objects[lastAtMost(objects.length, (i) => symbols.address(objects[i]), address)];
    const offset = index === undefined ? Infinity : address - symbols.address(index);
    const size = symbols.size(index ?? 0);
    return offset === 0 || offset < size ? { symbol: symbols.name(index), offset, size } : undefined;
  }
}

/** `$d` starts data among code, and `$x` code again ("Mapping symbols" in ELF for the Arm 64-bit Architecture). */
function mappingSymbols(table: SymbolTable): { address: number; isData: boolean }[] {
  const mappings = [];
  for (let index = 1; index < table.length; index++) {
    if (table.type(index) !== STT_NOTYPE || !table.isInCode(index)) continue;
    const kind = /^\$([dx])(\.|$)/.exec(table.name(index))?.[1];
    if (kind) mappings.push({ address: table.address(index), isData: kind === "d" });
  }
  return mappings;
}
