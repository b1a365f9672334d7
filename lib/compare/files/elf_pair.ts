import type { ElfFile, Section } from "../../elf/elf_file.ts";

/** Two files, and what to leave out of their comparison. */
export interface ElfPair {
  before: ElfFile;
  after: ElfFile;
  isIgnored(section: Section): boolean;
  /** Set when some section is ignored. Its size or absence shifts offsets and indexes, which then cannot count. */
  ignoreLayout: boolean;
}
