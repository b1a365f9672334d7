import { type ElfFile, joinHalves, type Section, SHT_DYNSYM, SHT_SYMTAB, stringAt } from "./elf_file.ts";

export const STT_NOTYPE = 0;
export const STT_OBJECT = 1;
export const STT_FUNC = 2;
export const STT_SECTION = 3;
export const STT_FILE = 4;
export const STT_TLS = 6;
export const STT_GNU_IFUNC = 10;
export const STB_LOCAL = 0;
export const STB_GLOBAL = 1;
export const STB_WEAK = 2;
export const SHN_UNDEF = 0;
const ENTRY_SIZE = 24;

/** A view on `.symtab` or `.dynsym`. Each field is read when it is asked for, by the symbol's index. */
export class SymbolTable {
  readonly length: number;
  readonly strings: Uint8Array;
  readonly #elf: ElfFile;
  readonly #start: number;

  constructor(elf: ElfFile, section: Section) {
    this.#elf = elf;
    this.#start = section.offset;
    this.length = Math.floor(elf.storedBytes(section).length / ENTRY_SIZE);
    this.strings = elf.sections[section.link] ? elf.storedBytes(elf.sections[section.link]) : new Uint8Array(0);
  }

  /** Where the name starts in `strings`. */
  nameOffset(index: number): number {
    return this.#elf.view.getUint32(this.#start + index * ENTRY_SIZE, true);
  }

  name(index: number): string {
    return stringAt(this.strings, this.nameOffset(index));
  }

  type(index: number): number {
    return this.#elf.bytes[this.#start + index * ENTRY_SIZE + 4] & 15;
  }

  binding(index: number): number {
    return this.#elf.bytes[this.#start + index * ENTRY_SIZE + 4] >> 4;
  }

  sectionIndex(index: number): number {
    return this.#elf.view.getUint16(this.#start + index * ENTRY_SIZE + 6, true);
  }

  address(index: number): number {
    return this.#elf.addressAt(this.#start + index * ENTRY_SIZE + 8);
  }

  size(index: number): number {
    const at = this.#start + index * ENTRY_SIZE + 16;
    const { view } = this.#elf;
    return joinHalves(view.getUint32(at + 4, true), view.getUint32(at, true));
  }

  /** Whether the symbol is a function that this file defines. */
  isFunction(index: number): boolean {
    const type = this.type(index);
    return (type === STT_FUNC || type === STT_GNU_IFUNC) && this.sectionIndex(index) !== SHN_UNDEF;
  }
}

/** `.symtab`, or `.dynsym` in a stripped file. */
export function bestSymbolTable(elf: ElfFile): SymbolTable | undefined {
  const section = elf.sections.find(({ type }) => type === SHT_SYMTAB) ??
    elf.sections.find(({ type }) => type === SHT_DYNSYM);
  return section && new SymbolTable(elf, section);
}

/** The names of the functions that a file defines, each once, in the order of its symbol table. */
export function functionSymbolNames(elf: ElfFile): string[] {
  const symbols = bestSymbolTable(elf);
  const names = new Set<string>();
  for (let index = 0; symbols && index < symbols.length; index++) {
    if (symbols.isFunction(index)) names.add(symbols.name(index));
  }
  names.delete("");
  return [...names];
}
