import { openDebugInfo } from "../../../lib/dwarf/debug_info.ts";
import { ElfFile } from "../../../lib/elf/elf_file.ts";
import { HotlensError } from "../../../lib/io/error.ts";
import { fixture, scratch } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const built = (name: string) => fixture(`dwarf/built/${name}`);

/** Not even a `HotlensError` may come out of a lookup. */
function lookUpAll(elf: ElfFile) {
  const debugInfo = openDebugInfo(elf, { debugFolders: [] }), start = elf.section(".text")?.address ?? 0;
  try {
    for (let offset = 0; offset < 256; offset += 3) debugInfo.frames(start + offset);
  } catch (error) {
    throw error instanceof HotlensError ? new Error(`a lookup threw: ${error}`, { cause: error }) : error;
  }
  return debugInfo.warnings;
}

/** Damages only the debug sections, which random edits to a whole file would seldom get past its ELF tables to reach. */
function debugSections(name: string): FuzzTarget {
  const original = new ElfFile(Deno.readFileSync(built(name)), built(name));
  const sections = original.sections.filter((section) => /debug/.test(section.name));
  const start = sections[0].offset, end = sections.at(-1)!.offset + sections.at(-1)!.size;
  return {
    name: `DWARF of ${name}`,
    seeds: () => [original.bytes.slice(start, end)],
    parse(damaged) {
      const bytes = original.bytes.slice();
      bytes.set(damaged.subarray(0, end - start), start);
      return lookUpAll(new ElfFile(bytes, original.name));
    },
  };
}

const BINARIES = ["gcc4", "gcc-lto", "clang5", "dwarf64", "gcc5-zlib-gnu", "dwz", "dwz5", "linked", "split-gcc5"];

export const targets: FuzzTarget[] = [...BINARIES.map(debugSections), {
  name: "DWARF package",
  seeds: () => [Deno.readFileSync(built("clang5.dwp"))],
  parse(bytes) {
    using folder = scratch();
    folder.file("app.dwp", bytes);
    return lookUpAll(new ElfFile(Deno.readFileSync(built("split-clang5")), folder.file("app")));
  },
}];
