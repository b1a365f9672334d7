import type { DebugInfo } from "../dwarf/debug_info.ts";
import { type ElfFile, SHT_DYNSYM, SHT_SYMTAB } from "../elf/elf_file.ts";
import { readEmbeddedSymbols } from "../elf/embedded_symbols.ts";
import { type SymbolTable, symbolTableOf } from "../elf/symbol_table.ts";
import { HotlensError } from "../io/error.ts";

/**
 * The tables that name a binary's code: its own `.symtab`, or its debug file's, or else `.dynsym` together with the
 * table in `.gnu_debugdata`.
 */
export async function findSymbolTables(
  elf: ElfFile,
  debugInfo: DebugInfo,
  warn: (message: string) => void,
): Promise<SymbolTable[]> {
  const whole = wholeTable(elf, debugInfo);
  if (whole) return [whole];
  const embedded = await readEmbeddedSymbols(elf).catch((error) => {
    if (!(error instanceof HotlensError)) throw error;
    warn(`${error.message}; its names are ignored`);
  });
  return [symbolTableOf(elf, SHT_DYNSYM), embedded && symbolTableOf(embedded, SHT_SYMTAB)].filter((table) => !!table);
}

/** The same without `.gnu_debugdata`, whose decoder must be waited for. */
export function storedSymbolTables(elf: ElfFile, debugInfo: DebugInfo): SymbolTable[] {
  return [wholeTable(elf, debugInfo) ?? symbolTableOf(elf, SHT_DYNSYM)].filter((table) => !!table);
}

function wholeTable(elf: ElfFile, debugInfo: DebugInfo): SymbolTable | undefined {
  return symbolTableOf(elf, SHT_SYMTAB) ?? (debugInfo.file && symbolTableOf(debugInfo.file, SHT_SYMTAB));
}
