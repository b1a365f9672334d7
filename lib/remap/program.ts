import type { ElfFile } from "../elf/elf_file.ts";
import { bestSymbolTable, STB_LOCAL, STT_FILE } from "../elf/symbol_table.ts";
import { BaseProfile } from "../profile/contract/base_profile.ts";
import type { Profile } from "../profile/profile.ts";

/** What a user passes for one version of a program: its symbols, a binary or a profile. */
export type ProgramVersion = Iterable<string> | { symbolNames(): string[]; elf?: ElfFile };

/** What an instrumentation profile tells of a function, beside its name. */
export interface Instrumented {
  /** Equal for equal control flow, which small functions often have by chance. */
  shape: string;
  counters: number;
  /** The sum of the counters. */
  total: number;
}

/** By the profile's name for each function, or `undefined` if the program is no instrumentation profile. */
export function instrumentedFunctions(program: ProgramVersion): Map<string, Instrumented> | undefined {
  const profile = program instanceof BaseProfile ? program as Profile : undefined;
  if (profile?.kind !== "instr") return undefined;
  const { names, records } = profile.contents;
  const functions = new Map<string, Instrumented>();
  for (const record of records.all()) {
    const counters = records.counterCount(record);
    const shape = `${records.hashes.get(record)} ${counters}`;
    functions.getOrInsert(names.name(records.nameId(record)), { shape, counters, total: 0 }).total += records.total(
      record,
    );
  }
  return functions;
}

/** A binary's local functions, with the base names of their source files. Link-time optimisation loses those. */
export function localFunctions(program: ProgramVersion): { symbol: string; file: string }[] {
  const table = "elf" in program && program.elf ? bestSymbolTable(program.elf) : undefined;
  const locals = [];
  let file = "";
  for (let index = 0; table && index < table.length && table.binding(index) === STB_LOCAL; index++) {
    if (table.type(index) === STT_FILE) file = table.name(index).replace(/^.*\//s, "");
    else if (table.isFunction(index) && !/^$|^<|\.o$/.test(file)) locals.push({ symbol: table.name(index), file });
  }
  return locals;
}
