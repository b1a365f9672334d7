/** The container of ExtBinary: a table of sections, each with a type and flags. */
import { ByteReader } from "../../io/byte_reader.ts";
import type { Count } from "../../io/count.ts";
import { MAGICS, readHeader } from "./binary_reader.ts";

export const SUMMARY = 1;
export const NAME_TABLE = 2;
export const SYMBOL_LIST = 3;
export const OFFSET_TABLE = 4;
export const METADATA = 5;
export const CONTEXT_TABLE = 6;
export const FUNCTIONS = 32;

/** Flags that any section may have. */
export const COMPRESSED = 1;
export const FLAT = 2;
/** The flags of each type of section, which lie in the upper half of the word. */
export const SUMMARY_FLAGS = { partial: 1, contextSensitive: 2, flowSensitive: 4, preInlined: 16 } as const;
export const HAS_VTABLES = 32;
export const MD5_NAMES = 1;
export const FIXED_LENGTH_MD5 = 2;
export const UNIQUE_SUFFIXES = 4;
export const ORDERED = 1;
export const HAS_CHECKSUMS = 1;
export const HAS_ATTRIBUTES = 2;

export const SECTION_ENTRY_BYTES = 32;

export interface ProfileSection {
  type: Count;
  commonFlags: number;
  ownFlags: number;
  offset: number;
  size: number;
}

export function readSectionTable(bytes: Uint8Array, file: string): ProfileSection[] {
  const reader = new ByteReader(bytes, { file });
  readHeader(reader, MAGICS.extbinary);
  const length = reader.checkedCount(reader.u64(), SECTION_ENTRY_BYTES, "sections");
  let claimed = 0;
  return Array.from({ length }, (_, index) => {
    const at = reader.position;
    const type = reader.u64();
    const commonFlags = reader.u32();
    const ownFlags = reader.u32();
    const offset = Number(reader.u64());
    const size = Number(reader.u64());
    if (size > 0 && offset + size > bytes.length) {
      throw reader.error(
        `the file is cut short: section ${index} ends at ${offset + size} of ${bytes.length} bytes`,
        at,
      );
    }
    if ((claimed += size) > bytes.length) throw reader.error("the sections overlap", at);
    return { type, commonFlags, ownFlags, offset, size };
  });
}
