import assert from "node:assert/strict";
import { ElfFile } from "../../../lib/elf/elf_file.ts";
import { diff, loadBinary, loadProfile, loadRun, mergeProfiles, type Run } from "../../../mod.ts";
import { built, tracedRun } from "../../support/core.ts";
import { fixture } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const intact = new Map<string, Promise<Run>>();
const read = (name: string) => Deno.readFileSync(built(name));

/** Whatever was loaded can be shown and diffed, and adds up. */
async function useFully(run: Run, name: string) {
  for (const fn of run.binary.all) fn.blocks();
  for (const row of run.functions().top(1)) if (row.address) run.function(row.address).instructions();
  run.functions();
  run.coverage();
  const other = run.mode === "branches" ? await intact.getOrInsertComputed(name, tracedRun) : run;
  const result = diff(other, run, { foldIdentical: true });
  for (const table of [result.functions(), result.blocks()]) {
    assert(Math.abs(table.sum("after") - run.total) <= run.total * 1e-9, "the rows do not add up");
  }
  result.edges();
}

function binary(name: string, ...sections: string[]): FuzzTarget {
  return elf(name, read(name), sections, async (bytes) => {
    await useFully(await loadRun(bytes, read(`${name}.fdata`), { allowMisfit: true }), name);
  });
}

function library(name: string, ...sections: string[]): FuzzTarget {
  return elf(name, Deno.readFileSync(fixture(`binaries/built/${name}`)), sections, async (bytes) => {
    for (const fn of (await loadBinary(bytes)).all) fn.blocks();
  });
}

/** With `sections`, damages only the stretch that holds them, which edits to a whole file seldom leave in place. */
function elf(name: string, original: Uint8Array, sections: string[], use: FuzzTarget["parse"]): FuzzTarget {
  const chosen = new ElfFile(original, name).sections.filter((s) => sections.includes(s.name));
  const start = chosen[0]?.offset ?? 0;
  const end = chosen.reduce((end, { offset, size }) => Math.max(end, offset + size), 0);
  const inPlace = (damaged: Uint8Array) => {
    const bytes = original.slice();
    bytes.set(damaged.subarray(0, end - start), start);
    return bytes;
  };
  return {
    name: `ELF ${[name, ...sections].join(" ")}`,
    seeds: () => [chosen.length > 0 ? original.slice(start, end) : original],
    parse: (damaged) => use(chosen.length > 0 ? inPlace(damaged) : damaged),
  };
}

function profile(format: string, ...names: string[]): FuzzTarget {
  return {
    name: format,
    seeds: () => names.map(read),
    async parse(bytes) {
      const merged = await mergeProfiles([await loadProfile(bytes), bytes]);
      await useFully(await loadRun(built("gcc-pie"), merged, { allowMisfit: true }), "gcc-pie");
    },
  };
}

export const targets: FuzzTarget[] = [
  binary("gcc-pie"),
  binary("arm-clang"),
  binary("clang-fixed", ".rodata", ".text", ".plt"),
  binary("arm-gcc", ".plt", ".text", ".rodata"),
  binary("throws", ".eh_frame", ".gcc_except_table"),
  binary("pair-1", ".symtab", ".strtab"),
  library("libsystem-mini.so", ".gnu_debugdata"),
  library("libsystem-stripped.so", ".gnu.version", ".gnu.version_d"),
  library("libcallers.so", ".gnu.version", ".gnu.version_r"),
  library("pools"),
  profile("fdata", "gcc-pie.fdata", "samples.fdata"),
  profile("BOLT YAML", "gcc-pie.yaml", "cycles.yaml"),
];
