/** The profile symbol list: the functions that the profiled binary had, by which cold code is told from new code. */
import type { ByteReader } from "../../io/byte_reader.ts";
import { ByteWriter } from "../../io/byte_writer.ts";
import { HotlensError, quoted } from "../../io/error.ts";
import { NameTable } from "../../io/name_table.ts";
import { sortedByName } from "../contract/name_order.ts";

export function symbolListOf(names: Iterable<string>): NameTable {
  if (typeof names === "string" || !names?.[Symbol.iterator]) {
    throw new HotlensError("expected a list of names; `await loadSymbols(file)` reads one");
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
