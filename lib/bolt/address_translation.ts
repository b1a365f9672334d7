/** The tables by which `llvm-bolt --enable-bat` leads from its output back to its input: the section .note.bolt_bat. */
import type { ElfFile } from "../elf/elf_file.ts";
import type { ByteReader } from "../io/byte_reader.ts";
import { lastAtMost } from "../io/search.ts";

export const TRANSLATION_SECTION = ".note.bolt_bat";
const HASH_BYTES = 8;

/** Where a block, or else a jump, call or return, lies now and where it lay. Both are offsets. */
interface TranslationEntry {
  offset: number;
  original: number;
  isBranch: boolean;
}

/** Of one fragment of a rewritten function. */
export class TranslationTable {
  /** `parent` is where the function's main fragment starts. The entries are in the order of their offsets. */
  constructor(readonly parent: number, readonly entries: readonly TranslationEntry[]) {}

  /** A jump that BOLT added has no entry, and so comes from the entry before it. */
  source(offset: number): number {
    return this.entries[this.#indexAt(offset)]?.original ?? offset;
  }

  target(offset: number): number {
    const entry = this.entries[this.#indexAt(offset)];
    return entry ? entry.original + offset - entry.offset : offset;
  }

  /** The original starts of each two blocks that straight code runs from the one into the other. */
  crossings(start: number, end: number): [from: number, to: number][] {
    const { entries } = this;
    let first = this.#indexAt(start);
    while (first >= 0 && entries[first].isBranch) first--;
    if (first < 0 || start >= end) return [];
    const blocks = entries.slice(first, this.#indexAt(end) + 1).filter(({ isBranch }) => !isBranch)
      .map(({ original }) => original);
    return blocks.slice(1).map((to, i) => [blocks[i], to]);
  }

  #indexAt(offset: number): number {
    return lastAtMost(this.entries.length, (index) => this.entries[index].offset, offset);
  }
}

/** By the address of each fragment. Functions that BOLT left alone have none. */
export type AddressTranslation = ReadonlyMap<number, TranslationTable>;

export function addressTranslationOf(elf: ElfFile): AddressTranslation | undefined {
  const section = elf.section(TRANSLATION_SECTION);
  return section && readAddressTranslation(elf.reader(section));
}

export function readAddressTranslation(note: ByteReader): AddressTranslation {
  const nameSize = note.u32();
  const size = note.u32();
  note.skip(4 + Math.ceil(nameSize / 4) * 4);
  const reader = note.section(size, "BOLT's address translation");
  const tables = new Map<number, TranslationTable>();
  const mains: number[] = [];
  const running = { address: 0 };
  for (let count = readCount(reader, "functions"); count > 0; count--) {
    const address = running.address += readStep(reader);
    reader.skip(HASH_BYTES);
    reader.uleb();
    const furtherEntries = readCount(reader, "entry points");
    tables.set(address, new TranslationTable(address, readEntries(reader, running, 0)));
    mains.push(address);
    for (let i = 0; i < furtherEntries; i++) reader.uleb();
  }
  for (let count = readCount(reader, "cold fragments"), parent = 0; count > 0; count--) {
    const address = running.address += readStep(reader);
    parent += readStep(reader);
    if (!(parent in mains)) {
      throw reader.error(`a cold fragment is of function ${parent}, but there are ${mains.length}`);
    }
    const skew = Number(reader.uleb());
    tables.set(address, new TranslationTable(mains[parent], readEntries(reader, running, skew)));
  }
  return tables;
}

/** One address runs through all tables and entries. The first entries have not moved, but for `skew`. */
function readEntries(reader: ByteReader, running: { address: number }, skew: number): TranslationEntry[] {
  const start = running.address;
  const count = readCount(reader, "entries");
  const unmoved = Number(reader.uleb());
  const branchBits = reader.take(Math.ceil(unmoved / 8));
  let value = 0;
  return Array.from({ length: count }, (_, i) => {
    const offset = (running.address += readStep(reader)) - start;
    value = i < unmoved ? 2 * (offset + skew) + (branchBits[i >> 3] >> (i & 7) & 1) : value + reader.sleb();
    if (value < 0) throw reader.error(`an entry has the original offset ${Math.floor(value / 2)}`);
    const isBranch = value % 2 === 1;
    if (!isBranch) {
      reader.skip(HASH_BYTES);
      reader.uleb();
    }
    return { offset, original: Math.floor(value / 2), isBranch };
  });
}

function readCount(reader: ByteReader, what: string): number {
  return reader.checkedCount(reader.uleb(), 1, what);
}

/** A step back is stored modulo 2^64. */
function readStep(reader: ByteReader): number {
  const step = reader.uleb();
  return typeof step === "bigint" ? Number(BigInt.asIntN(64, step)) : step;
}
