import { SHF_EXECINSTR } from "../../elf/elf_file.ts";
import { HotlensError } from "../../io/error.ts";
import { Table } from "../../table/table.ts";
import type { FunctionComparisonRow, FunctionDifferences } from "../code/compare_functions.ts";
import type { ElfPair } from "./elf_pair.ts";
import type { SectionComparisonRow } from "./file_comparison.ts";

const SYMBOL_SECTIONS = [".symtab", ".strtab", ".dynsym", ".dynstr"];

/** The function level, for the files that have one. The decoders are loaded only if code or symbols differ. */
export async function functionDifferences(
  { before, after, isIgnored }: ElfPair,
  sections: readonly SectionComparisonRow[],
  warnings: string[],
): Promise<FunctionDifferences> {
  const code = [...before.sections, ...after.sections].filter(({ flags }) => flags & SHF_EXECINSTR);
  const relevant = new Set([...SYMBOL_SECTIONS, ...code.map(({ name }) => name)]);
  if (!sections.some(({ name, status }) => relevant.has(name) && status !== "same" && status !== "ignored")) {
    return none();
  }
  const { loadCodeFiles } = await import("../code/code_file.ts");
  const { compareFunctions } = await import("../code/compare_functions.ts");
  try {
    return compareFunctions(...await loadCodeFiles(before, after, warnings), ({ elf }, { address }) => {
      const section = elf.sectionAt(address);
      return !section || !isIgnored(section);
    });
  } catch (error) {
    if (!(error instanceof HotlensError)) throw error;
    return none(`Functions are not compared: ${error.message}`);
  }
}

function none(note?: string): FunctionDifferences {
  return { functions: new Table<FunctionComparisonRow>([], { note }), instructions: () => [] };
}
