import { lastAtMost } from "../io/search.ts";
import { type ElfFile, SHF_ALLOC, SHT_RELA } from "./elf_file.ts";
import { SHN_UNDEF, SymbolTable } from "./symbol_table.ts";

const ENTRY_SIZE = 24;
const R_X86_64_IRELATIVE = 37;
const R_AARCH64_IRELATIVE = 1032;

/** What the dynamic linker will store in the image. lld leaves these places zero in the file. */
export class DynamicRelocations {
  readonly #elf: ElfFile;
  /**
   * Entries are found by bisection, since linkers sort the many relative ones. These are the sorted starts of the
   * tables.
   */
  readonly #stretches: { offset: number; count: number }[] = [];
  /** From the address of a place to the file offset of its relocation, for the rest. */
  readonly #others = new Map<number, number>();
  #symbols: SymbolTable | undefined;

  constructor(elf: ElfFile) {
    this.#elf = elf;
    for (const { type, flags, offset, size, link } of elf.sections) {
      if (type !== SHT_RELA || !(flags & SHF_ALLOC)) continue;
      if (link > 0 && elf.sections[link]) this.#symbols ??= new SymbolTable(elf, elf.sections[link]);
      const end = offset + size - size % ENTRY_SIZE;
      let at = Math.min(offset + ENTRY_SIZE, end);
      while (at < end && elf.addressAt(at) > elf.addressAt(at - ENTRY_SIZE)) at += ENTRY_SIZE;
      this.#stretches.push({ offset, count: (at - offset) / ENTRY_SIZE });
      for (; at < end; at += ENTRY_SIZE) this.#others.set(elf.addressAt(at), at);
    }
  }

  /** The symbol whose address a place receives, as a slot of the global offset table does. */
  symbolAt(address: number): string | undefined {
    const index = this.#symbolIndex(this.#entry(address));
    return index > 0 ? this.#symbols!.name(index) : undefined;
  }

  /** Whether the loader writes to a place. */
  has(address: number): boolean {
    return this.#entry(address) !== undefined;
  }

  /** Whether a place receives what a resolver returns. `pointerAt` then gives the resolver. */
  isIndirect(address: number): boolean {
    const entry = this.#entry(address);
    const type = entry === undefined ? 0 : this.#elf.view.getUint32(entry + 8, true);
    return type === R_X86_64_IRELATIVE || type === R_AARCH64_IRELATIVE;
  }

  /** Whether the symbol that a place receives may be the C library's. glibc gives each of its own a version. */
  mayBeFromCLibrary(address: number): boolean {
    const index = this.#symbolIndex(this.#entry(address));
    if (index === 0 || this.#symbols!.sectionIndex(index) !== SHN_UNDEF) return false;
    const { versions } = this.#symbols!;
    return versions.of(index)?.name.startsWith("GLIBC_") ?? !versions.has("GLIBC_");
  }

  /** The link-time address that the pointer at a place will hold, or -1 if it leads out of this file. */
  pointerAt(address: number): number {
    const entry = this.#entry(address);
    if (entry === undefined) {
      const offset = this.#elf.fileOffset(address, 8);
      return offset < 0 ? -1 : this.#elf.addressAt(offset);
    }
    const index = this.#symbolIndex(entry);
    const addend = this.#elf.addressAt(entry + 16);
    if (index === 0) return addend;
    return this.#symbols!.sectionIndex(index) === SHN_UNDEF ? -1 : this.#symbols!.address(index) + addend;
  }

  #entry(address: number): number | undefined {
    for (const { offset, count } of this.#stretches) {
      const at = offset + ENTRY_SIZE * lastAtMost(count, (i) => this.#elf.addressAt(offset + i * ENTRY_SIZE), address);
      if (at >= offset && this.#elf.addressAt(at) === address) return at;
    }
    return this.#others.get(address);
  }

  #symbolIndex(entry: number | undefined): number {
    const index = entry === undefined ? 0 : this.#elf.view.getUint32(entry + 12, true);
    return index < (this.#symbols?.length ?? 0) ? index : 0;
  }
}
