import { ElfFile, type Section } from "../../elf/elf_file.ts";
import { quoted } from "../../io/error.ts";
import { Table } from "../../table/table.ts";
import { firstDifference } from "../bytes/bytes.ts";
import { functionDifferences } from "./elf_functions.ts";
import { compareHeaders } from "./elf_headers.ts";
import type { ElfPair } from "./elf_pair.ts";
import { compareSections } from "./elf_sections.ts";
import type { FileContent, FileDifference } from "./file_comparison.ts";

/** Compares two ELF files whose bytes differ. */
export async function compareElf(
  beforeFile: FileContent,
  afterFile: FileContent,
  ignoreSections: readonly string[],
  warnings: string[],
): Promise<FileDifference> {
  const before = new ElfFile(beforeFile.bytes, beforeFile.name);
  const after = new ElfFile(afterFile.bytes, afterFile.name);
  const ignored = new Set<Section>();
  for (const name of ignoreSections) {
    const pattern = new RegExp(`^${name.split("*").map(RegExp.escape).join(".*")}$`, "s");
    const matches = [before, after].flatMap((elf) => elf.sections.slice(1)).filter((each) => pattern.test(each.name));
    if (matches.length === 0) warnings.push(`neither file has a section ${quoted(name)} to ignore`);
    for (const section of matches) ignored.add(section);
  }
  const ignoreLayout = ignored.size > 0;
  const files: ElfPair = { before, after, isIgnored: (section) => ignored.has(section), ignoreLayout };
  const headers = compareHeaders(before, after, ignoreLayout);
  const sections = compareSections(files);
  const firstOffset = ignoreLayout
    ? [...headers, ...sections].reduce((first, { offset }) => Math.min(first, offset), Infinity)
    : firstDifference(before.bytes, after.bytes);
  return {
    firstOffset: firstOffset === Infinity ? null : firstOffset,
    details: {
      kind: "elf",
      headers: new Table(headers.map(({ row }) => row)),
      sections: new Table(sections.map(({ row }) => row)),
      ...await functionDifferences(files, sections.map(({ row }) => row), warnings),
    },
  };
}
