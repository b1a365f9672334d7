/** The profile symbol list: the functions that the profiled binary had, by which cold code is told from new code. */
import { ElfFile, isElf } from "../../elf/elf_file.ts";
import { functionSymbolNames } from "../../elf/symbol_table.ts";
import type { ByteReader } from "../../io/byte_reader.ts";
import { ByteWriter } from "../../io/byte_writer.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { textKind, wrongContent } from "../../io/identify.ts";
import { openInput, type Source, textOf } from "../../io/input.ts";
import { LineReader } from "../../io/line_reader.ts";
import { NameTable } from "../../io/name_table.ts";
import { sortedByName } from "../contract/name_order.ts";

/**
 * Reads the names for a profile symbol list: from a text with one on each line, or the functions of an ELF binary.
 *
 * @example
 * ```ts
 * import { loadProfile, loadSymbolList } from "@hotlens/hotlens";
 *
 * const profile = await loadProfile("examples/profiles/before.prof");
 * if (profile.kind === "sample") console.log(profile.withSymbolList(await loadSymbolList("examples/demo/v1")));
 * ```
 */
export async function loadSymbolList(source: Source): Promise<string[]> {
  await using input = await openInput(source);
  const file = input.name;
  if (isElf(input.head)) {
    const names = functionSymbolNames(new ElfFile(await input.bytes(), file));
    if (names.length === 0) throw new HotlensError("the binary has no function symbols; was it stripped?", { file });
    return names;
  }
  const EXPECTED = "a list of symbols or an ELF binary";
  if ((textKind(input.head) ?? "symbols") !== "symbols") throw wrongContent(EXPECTED, input.head, file);
  const bytes = await textOf(input, EXPECTED), names = new Set<string>();
  for (const lines = new LineReader(bytes, file); lines.next();) names.add(lines.text().replace(/^[ \t]+/, ""));
  return [...names];
}

export function symbolListOf(names: Iterable<string>): NameTable {
  if (typeof names === "string") {
    throw new HotlensError("expected a list of names; loadSymbolList reads one from a file");
  }
  const list = new NameTable();
  for (const name of names) {
    if (typeof name !== "string" || name.includes("\0")) {
      throw new HotlensError(`a symbol must be a string without NUL bytes, found ${quoted(String(name))}`);
    }
    list.intern(name);
  }
  return list;
}

export function addSymbols(list: NameTable, more: NameTable): void {
  for (let id = 0; id < more.size; id++) list.internBytes(more.pool, more.start(id), more.end(id));
  list.releaseSource();
}

export function sortedSymbols(list: NameTable): Uint32Array {
  return sortedByName(list, Uint32Array.from({ length: list.size }, (_, id) => id));
}

/** Reads NUL-terminated names to the end. */
export function readSymbols(reader: ByteReader, list: NameTable): void {
  while (reader.remaining > 0) list.internBytes(reader.bytes, reader.position, reader.skipString());
  list.releaseSource();
}

export function writeSymbols(list: NameTable): Uint8Array {
  const out = new ByteWriter();
  for (const id of sortedSymbols(list)) out.bytes(list.bytes(id)).u8(0);
  return out.finish();
}

/** Which suffixes the compiler drops from a function's name before it looks for a profile. */
export type SuffixPolicy = "all" | "selected" | "none";

/** `keepUnique`: the profile has `.__uniq.` names of its own, so that suffix is part of the name. */
export function canonicalName(name: string, policy: SuffixPolicy, keepUnique: boolean): string {
  if (policy === "none") return name;
  if (policy === "all") return name.split(".", 1)[0];
  const stem = name.replace(/\.llvm\.[^.]*$/, "").replace(/\.part\.[^.]*$/, "");
  return keepUnique ? stem : stem.replace(/\.__uniq\.[^.]*$/, "");
}
