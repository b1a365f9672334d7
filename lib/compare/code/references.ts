import { type ElfFile, type Section, SHF_ALLOC, SHF_EXECINSTR, SHT_SYMTAB } from "../../elf/elf_file.ts";
import { equalBytes } from "../bytes/bytes.ts";
import type { CodeFile } from "./code_file.ts";
import type { FragmentPairs } from "./fragment_pairs.ts";

/** The start of a jump table can pass for a string of up to three characters. */
const SHORTEST_SURE_STRING = 4;

/** Tells an address that changed because its target moved from one that now leads to something else. */
export class References {
  /** Whether every section and symbol has the same address and size in both files. Then nothing can have moved. */
  readonly layoutIsFixed: boolean;
  readonly #before: CodeFile;
  readonly #after: CodeFile;
  readonly #fragments: FragmentPairs;
  readonly #unchanged = new Map<Section, boolean>();

  constructor(before: CodeFile, after: CodeFile, fragments: FragmentPairs) {
    this.#before = before;
    this.#after = after;
    this.#fragments = fragments;
    this.layoutIsFixed = loadedLayout(before.elf) === loadedLayout(after.elf) &&
      equalBytes(symbolBytes(before.elf), symbolBytes(after.elf));
  }

  /**
   * Whether an address in the first file and one in the second stand for the same thing. Data without a name, in a
   * section that changed, gets the benefit of the doubt. `mayBeTable` is set for code that has a switch.
   */
  same(before: number, after: number, mayBeTable: boolean): boolean {
    const a = this.#before.symbols.fragmentAt(before);
    const b = this.#after.symbols.fragmentAt(after);
    if (!a || !b) return a === b && this.#sameData(before, after, mayBeTable);
    if (!this.#fragments.correspond(a, b)) return false;
    // A place within a function that grew or shrank has moved with it.
    return before - a.address === after - b.address || (a.size !== b.size && before > a.address && after > b.address);
  }

  #sameData(before: number, after: number, mayBeTable: boolean): boolean {
    const a = sectionAround(this.#before.elf, before);
    const b = sectionAround(this.#after.elf, after);
    if (this.layoutIsFixed && (!a || a.flags & SHF_EXECINSTR || this.#isUnchanged(a))) return before === after;
    const names = [nameAt(this.#before, before), nameAt(this.#after, after)];
    if (names[0] !== undefined && names[1] !== undefined) return names[0] === names[1];
    const [x = "", y = ""] = [this.#before.image.stringAt(before), this.#after.image.stringAt(after)];
    if (Math.max(x.length, y.length) >= (mayBeTable ? SHORTEST_SURE_STRING : 1)) return x === y;
    if (!a || !b || a.name !== b.name) return true;
    return !this.#isUnchanged(a) || before - a.address === after - b.address;
  }

  #isUnchanged(section: Section): boolean {
    return this.#unchanged.getOrInsertComputed(section, () => {
      const before = this.#before.elf;
      const after = this.#after.elf;
      const other = after.section(section.name);
      return other?.size === section.size && equalBytes(before.storedBytes(section), after.storedBytes(other));
    });
  }
}

function nameAt({ image }: CodeFile, address: number): string | undefined {
  const object = image.objectAt(address);
  // Compilers number static locals and their own tables in order of appearance: `count.2`, `CSWTCH.31`.
  return object ? `${object.symbol.replace(/\.\d+$/, "")}+${object.offset}` : image.relocations.symbolAt(address);
}

/** One past the end of an array is an address too. */
function sectionAround(elf: ElfFile, address: number): Section | undefined {
  return elf.sectionAt(address) ?? elf.sectionAt(address - 1);
}

function loadedLayout({ sections }: ElfFile): string {
  return sections.filter(({ flags }) => flags & SHF_ALLOC).map(({ address, size }) => `${address}+${size}`).join();
}

function symbolBytes(elf: ElfFile): Uint8Array {
  const table = elf.sections.find(({ type }) => type === SHT_SYMTAB);
  return table ? elf.storedBytes(table) : new Uint8Array(0);
}
