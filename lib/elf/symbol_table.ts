import { wideNumber } from "../io/count.ts";
import { type ElfFile, type Section, SHF_EXECINSTR, SHT_DYNSYM, SHT_SYMTAB, stringAt } from "./elf_file.ts";
import { SymbolVersions } from "./symbol_versions.ts";

export const STT_NOTYPE = 0;
export const STT_OBJECT = 1;
export const STT_FUNC = 2;
export const STT_SECTION = 3;
export const STT_FILE = 4;
export const STT_GNU_IFUNC = 10;
export const STB_LOCAL = 0;
export const STB_GLOBAL = 1;
export const SHN_UNDEF = 0;
const ENTRY_SIZE = 24;

/** A view on `.symtab` or `.dynsym`. Each field is read when it is asked for, by the symbol's index. */
export class SymbolTable {
  readonly length: number;
  readonly strings: Uint8Array;
  /** Whether it is `.dynsym`, which has only what other files may use. */
  readonly isDynamic: boolean;
  /** Whether the file gives versions to its own symbols. */
  readonly definesVersions: boolean;
  #versions: SymbolVersions | undefined;
  readonly #elf: ElfFile;
  readonly #start: number;

  constructor(elf: ElfFile, section: Section) {
    this.#elf = elf;
    this.#start = section.offset;
    this.isDynamic = section.type === SHT_DYNSYM;
    // By name, as a debug file keeps the section's name but not its type.
    this.definesVersions = elf.section(".gnu.version_d") !== undefined;
    this.length = Math.floor(elf.storedBytes(section).length / ENTRY_SIZE);
    this.strings = elf.sections[section.link] ? elf.storedBytes(elf.sections[section.link]) : new Uint8Array(0);
  }

  /** Where the name starts in `strings`. */
  nameOffset(index: number): number {
    return this.#elf.view.getUint32(this.#start + index * ENTRY_SIZE, true);
  }

  /** Where a name that starts there ends. */
  nameEnd(start: number): number {
    return Math.max(start, this.strings.indexOf(0, start));
  }

  name(index: number): string {
    return stringAt(this.strings, this.nameOffset(index));
  }

  /**
   * The name as source code would refer to it: bare for the default version, and `name@VERSION` for an old one. It is
   * the same in both kinds of table.
   */
  linkName(index: number): string {
    const name = this.name(index);
    if (!this.definesVersions) return name;
    const version = this.isDynamic ? this.versions.of(index) : undefined;
    return version?.isOld ? `${name}@${version.name}` : withoutDefaultVersion(name);
  }

  /** Only `.dynsym` has them apart from the names. */
  get versions(): SymbolVersions {
    return this.#versions ??= new SymbolVersions(this.#elf);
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
    return wideNumber(view.getUint32(at + 4, true), view.getUint32(at, true));
  }

  isInCode(index: number): boolean {
    return ((this.#elf.sections[this.sectionIndex(index)]?.flags ?? 0) & SHF_EXECINSTR) !== 0;
  }

  /** Whether the symbol is a function that this file defines. */
  isFunction(index: number): boolean {
    const type = this.type(index);
    return (type === STT_FUNC || type === STT_GNU_IFUNC) && this.sectionIndex(index) !== SHN_UNDEF;
  }
}

/** `name` for `name@@VERSION`. */
export function withoutDefaultVersion(symbol: string): string {
  return symbol.replace(/@@[^@/]*/, "");
}

export function symbolTableOf(elf: ElfFile, type: typeof SHT_SYMTAB | typeof SHT_DYNSYM): SymbolTable | undefined {
  const section = elf.sections.find((section) => section.type === type);
  return section && new SymbolTable(elf, section);
}

/** `.symtab`, or `.dynsym` in a stripped file. */
export function bestSymbolTable(elf: ElfFile): SymbolTable | undefined {
  return symbolTableOf(elf, SHT_SYMTAB) ?? symbolTableOf(elf, SHT_DYNSYM);
}

/** The names of the functions that the tables define, without versions, each once, in the order of the tables. */
export function functionSymbolNames(...tables: readonly (SymbolTable | undefined)[]): string[] {
  const names = new Set<string>();
  for (const table of tables) {
    for (let index = 0; table && index < table.length; index++) {
      if (table.isFunction(index)) {
        names.add(table.definesVersions ? table.name(index).split("@")[0] : table.name(index));
      }
    }
  }
  names.delete("");
  return [...names];
}
