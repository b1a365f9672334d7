/**
 * A program built with `-profile-correlate` writes only its counters. Whose they are is told by its debug information,
 * or by sections of its unstripped binary that are not loaded.
 */
import { DW_AT_name } from "../../dwarf/constants.ts";
import { readUleb } from "../../dwarf/forms.ts";
import { DebugSections } from "../../dwarf/sections.ts";
import { SplitUnits } from "../../dwarf/split_units.ts";
import { DwarfFile, Entry, type Unit } from "../../dwarf/unit.ts";
import type { ElfFile, Section } from "../../elf/elf_file.ts";
import { HotlensError } from "../../io/error.ts";
import { NameTable } from "../../io/name_table.ts";
import { Names } from "./names.ts";
import { sharedNames } from "./raw_names.ts";

/** What a binary says of the counters that it writes. */
export interface Correlation {
  file: string;
  buildId: string | undefined;
  /** The size of all counters, in bytes. */
  size: number;
  names: Names;
  functions: CorrelatedFunction[];
}

interface CorrelatedFunction {
  nameId: number;
  hash: bigint;
  /** Of its first counter, in bytes from the first of all. */
  offset: number;
  counters: number;
}

const DW_TAG_variable = 0x34;
const DW_TAG_LLVM_annotation = 0x6000;
const DW_AT_location = 0x02;
const DW_AT_const_value = 0x1c;
const DW_OP_addr = 0x03;
const DW_OP_addrx = 0xa1;
const DW_OP_GNU_addr_index = 0xfb;
/** A function's record in raw versions 9 and 10, for 64-bit pointers. */
const RECORD = { size: 64, counterCount: 48 };

/** For `-profile-correlate=debug-info`. */
export function correlationByDebugInfo(elf: ElfFile): Correlation {
  const counters = requiredSection(elf, "__llvm_prf_cnts");
  const dwarf = new DwarfFile(new DebugSections(elf));
  const splitUnits = new SplitUnits(elf);
  const table = new NameTable();
  const functions = [];
  for (const offset of dwarf.unitOffsets()) {
    for (const { variable, notes } of annotatedVariables(splitUnits.resolve(dwarf.unitAt(offset)))) {
      const name = notes.get("Function Name")?.string(DW_AT_const_value);
      const hash = notes.get("CFG Hash")?.exactNumber(DW_AT_const_value);
      const count = notes.get("Num Counters")?.number(DW_AT_const_value);
      const address = addressOf(variable);
      if (!name || hash === undefined || count === undefined || address === undefined) continue;
      functions.push({ nameId: table.intern(name), hash, offset: address - counters.address, counters: count });
    }
  }
  if (splitUnits.warnings.length > 0) {
    throw new HotlensError("its split debug information is missing or from another build", { file: elf.name });
  }
  return correlation(elf, counters, Names.of(table), functions, "-g -mllvm -profile-correlate=debug-info");
}

/** For `-profile-correlate=binary`. */
export function correlationByBinary(elf: ElfFile): Correlation {
  const counters = requiredSection(elf, "__llvm_prf_cnts");
  const reader = elf.reader(requiredSection(elf, "__llvm_covdata"));
  const names = sharedNames(elf.reader(requiredSection(elf, "__llvm_covnames")));
  const functions = [];
  for (let start = 0; start < reader.bytes.length; start += RECORD.size) {
    const nameId = names.index.find(reader.seek(start).u32(), reader.u32());
    if (nameId < 0) throw reader.error("a function's name is not among the names", start);
    const hash = reader.bigU64();
    const offset = Number(reader.bigU64() - elf.base) - counters.address;
    functions.push({ nameId, hash, offset, counters: reader.seek(start + RECORD.counterCount).u32() });
  }
  return correlation(elf, counters, names, functions, "-mllvm -profile-correlate=binary");
}

function requiredSection(elf: ElfFile, name: string): Section {
  const section = elf.section(name);
  if (section) return section;
  throw new HotlensError(`it has no section ${name}: it was stripped, or not instrumented in that way`, {
    file: elf.name,
  });
}

/** Each object file describes its copy of an inline function. The linker points the others at the kept one, or nowhere. */
function correlation(
  elf: ElfFile,
  { size }: Section,
  names: Names,
  all: CorrelatedFunction[],
  flags: string,
): Correlation {
  const byOffset = Map.groupBy(all.filter(({ offset }) => offset >= 0 && offset < size), ({ offset }) => offset);
  const functions = Array.from(byOffset.values(), ([first]) => first);
  if (functions.length > 0) return { file: elf.name, buildId: elf.buildId, size, names, functions };
  throw new HotlensError(`it describes no counters; build it with ${flags}`, { file: elf.name });
}

/** The variables that have annotations, with those by name. */
function* annotatedVariables(unit: Unit): Generator<{ variable: Entry; notes: Map<string | undefined, Entry> }> {
  const reader = unit.file.sections.reader("info", unit.root.end);
  let open: { variable: Entry; notes: Map<string | undefined, Entry> } | undefined;
  while (reader.position < unit.end) {
    const offset = reader.position;
    const abbreviation = unit.readAbbreviation(reader);
    if (!abbreviation) {
      if (open) yield open;
      open = undefined;
    } else if (abbreviation.tag === DW_TAG_variable && abbreviation.hasChildren) {
      open = { variable: new Entry(unit, offset, abbreviation, reader), notes: new Map() };
    } else if (abbreviation.tag === DW_TAG_LLVM_annotation && open) {
      const note = new Entry(unit, offset, abbreviation, reader);
      open.notes.set(note.string(DW_AT_name), note);
    } else abbreviation.skip(reader);
  }
}

function addressOf(variable: Entry): number | undefined {
  const { unit } = variable;
  const expression = variable.number(DW_AT_location);
  if (expression === undefined) return undefined;
  const reader = unit.cursor.seek(expression);
  const operation = reader.u8();
  if (operation === DW_OP_addr) return unit.file.sections.readAddress(reader, unit.addressSize);
  const isIndexed = operation === DW_OP_addrx || operation === DW_OP_GNU_addr_index;
  return isIndexed ? unit.indexedAddress(readUleb(reader)) : undefined;
}
