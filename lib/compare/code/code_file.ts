import { binaryOf } from "../../binary/binary.ts";
import { BinaryFunction, type Surroundings } from "../../binary/binary_function.ts";
import type { Fragment } from "../../binary/fragments.ts";
import { Image } from "../../binary/image.ts";
import { openDebugInfo } from "../../dwarf/debug_info.ts";
import { SourceTexts } from "../../dwarf/source_texts.ts";
import { type ElfFile, SHF_ALLOC } from "../../elf/elf_file.ts";
import { bestSymbolTable } from "../../elf/symbol_table.ts";
import { equalBytes } from "../bytes/bytes.ts";

/** What comparing code needs of a binary. */
export interface CodeFile extends Surroundings {
  readonly elf: ElfFile;
}

/** The sections from which functions are found and named. */
const FUNCTION_TABLES = /^\.(symtab|strtab|dynsym|dynstr|eh_frame|rela\.dyn|rela\.plt|i?plt.*)$/;

/** Finding the functions takes most of the time, so two files that must have the same ones share their `symbols`. */
export async function loadCodeFiles(
  before: ElfFile,
  after: ElfFile,
  warnings: string[],
): Promise<[CodeFile, CodeFile]> {
  const first = await binaryOf(before);
  warnings.push(...first.warnings);
  if (!haveSameFunctions(before, after)) {
    const second = await binaryOf(after);
    warnings.push(...second.warnings);
    return [first, second];
  }
  const { symbols, image: { architecture } } = first;
  const debugInfo = openDebugInfo(after);
  const twin: CodeFile = {
    file: after.name,
    debugInfo,
    sources: new SourceTexts(debugInfo, { binaryPath: after.name }),
    elf: after,
    image: new Image(after, [bestSymbolTable(after)!], architecture, (message) => warnings.push(message)),
    symbols,
    functionAt(address) {
      const fragments = first.functionAt(address)?.fragments;
      return fragments && new BinaryFunction(twin, fragments[0], fragments.slice(1));
    },
  };
  return [first, twin];
}

function haveSameFunctions(before: ElfFile, after: ElfFile): boolean {
  if (before.header.machine !== after.header.machine || before.header.type !== after.header.type) return false;
  if (!before.section(".symtab") || before.sections.length !== after.sections.length) return false;
  return before.sections.every((a, index) => {
    const b = after.sections[index];
    if (a.name !== b.name || a.type !== b.type || a.flags !== b.flags || a.link !== b.link) return false;
    if (a.flags & SHF_ALLOC && (a.address !== b.address || a.offset !== b.offset || a.size !== b.size)) return false;
    return !FUNCTION_TABLES.test(a.name) || equalBytes(before.storedBytes(a), after.storedBytes(b));
  });
}

/** A function, or one of its `.cold` parts, taken by itself: BOLT places and changes each separately. */
export function codeOf(file: CodeFile, fragment: Fragment): BinaryFunction {
  return new BinaryFunction(file, fragment);
}

export function bytesOf({ elf }: CodeFile, { fileOffset, size }: Fragment): Uint8Array {
  return elf.bytes.subarray(fileOffset, fileOffset + size);
}
