import assert from "node:assert/strict";
import { diff } from "../../../lib/api/diff.ts";
import { loadRun } from "../../../lib/api/load_run.ts";
import { openDebugInfo } from "../../../lib/dwarf/debug_info.ts";
import { ElfFile } from "../../../lib/elf/elf_file.ts";
import { HotlensError } from "../../../lib/io/error.ts";
import { fixture, scratch } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const built = (name: string) => fixture(`dwarf/built/${name}`);

/** Not even a `HotlensError` may come of damaged debug information. */
function mustNotThrow<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof HotlensError ? new Error(`damage was not survived: ${error}`, { cause: error }) : error;
  }
}

function lookUpAll(elf: ElfFile) {
  const debugInfo = openDebugInfo(elf, { debugFolders: [] });
  const start = elf.section(".text")?.address ?? 0;
  mustNotThrow(() => {
    for (let offset = 0; offset < 256; offset += 3) debugInfo.frames(start + offset);
    debugInfo.functionsAt(start);
  });
}

/** Damages only the debug sections, which random edits to a whole file would seldom get past its ELF tables to reach. */
function debugSections(name: string, use: (elf: ElfFile) => unknown = lookUpAll): FuzzTarget {
  const original = new ElfFile(Deno.readFileSync(built(name)), built(name));
  const sections = original.sections.filter((section) => /debug/.test(section.name));
  const start = sections[0].offset;
  const end = sections.at(-1)!.offset + sections.at(-1)!.size;
  return {
    name: `DWARF of ${name}`,
    seeds: () => [original.bytes.slice(start, end)],
    parse(damaged) {
      const bytes = original.bytes.slice();
      bytes.set(damaged.subarray(0, end - start), start);
      return use(new ElfFile(bytes, original.name));
    },
  };
}

/** Whatever the damage, a diff by line or by source function comes out, and adds up. */
async function diffAddsUp(elf: ElfFile) {
  const profile = (...names: string[]) =>
    new TextEncoder().encode(`no_lbr\n${names.map((name) => `1 ${name} 0 5\n`).join("")}`);
  const before = await loadRun(elf.bytes, profile("total", "largest", "scale"), { sourceFolder: fixture("dwarf/old") });
  const result = diff(before, await loadRun(built("new-gcc"), profile("tally", "scale")));
  for (const table of mustNotThrow(() => [result.lines(), result.sourceFunctions()])) {
    assert.deepEqual([table.sum("before"), table.sum("after")], [15, 10]);
  }
}

const BINARIES = ["gcc4", "gcc-lto", "clang5", "dwarf64", "gcc5-zlib-gnu", "dwz", "dwz5", "linked", "split-gcc5"];

export const targets: FuzzTarget[] = [
  ...BINARIES.map((name) => debugSections(name)),
  debugSections("old-gcc", diffAddsUp),
  {
    name: "DWARF package",
    seeds: () => [Deno.readFileSync(built("clang5.dwp"))],
    parse(bytes) {
      using folder = scratch();
      folder.file("app.dwp", bytes);
      return lookUpAll(new ElfFile(Deno.readFileSync(built("split-clang5")), folder.file("app")));
    },
  },
];
