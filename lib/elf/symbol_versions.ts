/** The versions of dynamic symbols (Linux Standard Base, "Symbol Versioning"). */
import { type ElfFile, type Section, stringAt } from "./elf_file.ts";

const SHT_GNU_verdef = 0x6ffffffd;
const SHT_GNU_verneed = 0x6ffffffe;
const SHT_GNU_versym = 0x6fffffff;
const VER_NDX_GLOBAL = 1;
const VERSYM_HIDDEN = 0x8000;

export interface SymbolVersion {
  name: string;
  /** Whether it is kept only for programs that were linked against an older release. */
  isOld: boolean;
}

/** By the index of a symbol in `.dynsym`. What is damaged has no version. */
export class SymbolVersions {
  readonly #indexes: DataView;
  readonly #names = new Map<number, string>();

  constructor(elf: ElfFile) {
    const view = (section: Section | undefined) =>
      new DataView(elf.view.buffer, elf.view.byteOffset + (section?.offset ?? 0), section?.size ?? 0);
    const [indexes, defined, needed] = [SHT_GNU_versym, SHT_GNU_verdef, SHT_GNU_verneed]
      .map((wanted) => elf.sections.find(({ type, index }) => type === wanted && index > 0));
    const strings = elf.sections[(defined ?? needed)?.link ?? -1];
    const name = (offset: number) => strings ? stringAt(elf.storedBytes(strings), offset) : "";
    this.#indexes = view(indexes);
    const definitions = view(defined);
    for (const at of chain(definitions, 0, 20)) {
      const [first] = chain(definitions, at + definitions.getUint32(at + 12, true), 8);
      if (first) this.#names.set(definitions.getUint16(at + 4, true), name(definitions.getUint32(first, true)));
    }
    const needs = view(needed);
    for (const library of chain(needs, 0, 16)) {
      for (const at of chain(needs, library + needs.getUint32(library + 8, true), 16)) {
        const index = needs.getUint16(at + 6, true);
        if (this.#names.has(index)) break;
        this.#names.set(index, name(needs.getUint32(at + 8, true)));
      }
    }
  }

  of(symbol: number): SymbolVersion | undefined {
    const entry = 2 * symbol + 2 <= this.#indexes.byteLength ? this.#indexes.getUint16(2 * symbol, true) : 0;
    const index = entry & ~VERSYM_HIDDEN;
    const name = index > VER_NDX_GLOBAL ? this.#names.get(index) : undefined;
    return name ? { name, isOld: entry !== index } : undefined;
  }

  /** Whether the file defines or needs a version whose name starts so. */
  has(prefix: string): boolean {
    return this.#names.values().some((name) => name.startsWith(prefix));
  }
}

/** The offsets of a list of entries, each of which ends in the distance to the next. */
function* chain(view: DataView, start: number, size: number): Generator<number> {
  for (let at = start, step = 1; step > 0 && at + size <= view.byteLength; at += step) {
    yield at;
    step = view.getUint32(at + size - 4, true);
  }
}
