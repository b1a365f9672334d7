/** Facts of the indexed format that its reader and its writer share. */

export const INDEXED_MAGIC = "\xfflprofi\x81";
export const NEWEST_INDEXED_VERSION = 13;
/** The version of `llvm-profdata merge --write-prev-version`, which keeps all that a record holds. */
export const PREVIOUS_INDEXED_VERSION = 11;

/** The version that brought each part. The others changed only how Clang hashes or counts. */
export const INDEXED_SINCE = {
  counterCounts: 2,
  values: 3,
  summary: 4,
  memProf: 8,
  binaryIds: 9,
  traces: 10,
  bitmaps: 11,
  vtables: 12,
} as const;

/** The sections whose offsets follow that of the hash table in the header, in this order. */
export const OPTIONAL_SECTIONS = ["memProf", "binaryIds", "traces", "vtables"] as const;
export type OptionalSection = typeof OPTIONAL_SECTIONS[number];

/** The MD5 of the name, the size of the name, and that of the records. */
export const ENTRY_HEADER_BYTES = 24;

export const MEMPROF_REFUSAL = "it holds a MemProf profile, which is not supported";
