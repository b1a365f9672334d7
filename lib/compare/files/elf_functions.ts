import { Table } from "../../table/table.ts";
import type { ElfPair } from "./elf_sections.ts";
import type { ElfDetails } from "./file_comparison.ts";

export function compareFunctions(_: ElfPair): Promise<Pick<ElfDetails, "functions" | "instructions">> {
  return Promise.resolve({
    functions: new Table([], { note: "Functions are not compared yet." }),
    instructions: () => [],
  });
}
