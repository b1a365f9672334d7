import type { Count } from "../../io/count.ts";
import type { Names } from "./names.ts";
import type { Records } from "./records.ts";

/** How the program was instrumented: bits of the upper half of the binary formats' version word. */
export const VARIANT_LOOP_ENTRIES = 1 << 23;
export const VARIANT_IR = 1 << 24;
export const VARIANT_CONTEXT_SENSITIVE = 1 << 25;
export const VARIANT_ENTRY_FIRST = 1 << 26;
const VARIANT_DEBUG_INFO_CORRELATED = 1 << 27;
export const VARIANT_BYTE_COVERAGE = 1 << 28;
export const VARIANT_FUNCTION_ENTRY_ONLY = 1 << 29;
export const VARIANT_MEMPROF = 1 << 30;
export const VARIANT_TEMPORAL = 1 << 31;
/** Ours. In a binary file, what is not IR is from the front end; a text without a header says neither. */
export const VARIANT_FRONT_END = 1;
/** How a raw file was tied to its functions says nothing of its counts. */
const KNOWN_VARIANTS = -1 << 23 & ~VARIANT_DEBUG_INFO_CORRELATED;

/** The variant that a binary file states. */
export function variantOfWord(upperHalf: number): number {
  return upperHalf & KNOWN_VARIANTS | (upperHalf & VARIANT_IR ? 0 : VARIANT_FRONT_END);
}

/** The order in which functions were first called in one run, by the MD5s of their names. */
export interface StoredTrace {
  weight: Count;
  functions: readonly bigint[];
}

/** All that an instrumentation profile holds. Nothing in it is changed once it is made, so parts may be shared. */
export interface Contents {
  variant: number;
  /** Of functions, and of any call targets and vtables whose names are known. */
  names: Names;
  /** In the order of the file. */
  records: Records;
  /** The ids of the names of vtables. */
  vtables: readonly number[];
  /** In hex. */
  binaryIds: readonly string[];
  traces: readonly StoredTrace[];
  /** How many traces `traces` is a sample of. */
  tracesSeen: Count;
  /** Of the binary format that it was read from. */
  version?: number;
  /** The newest indexed version that the compiler behind it is sure to read, where its file tells. */
  indexedVersion?: number;
  /** Of the file that it was read from, or is a part of: a hint for making room. */
  fileSize?: number;
  /** Set when no name and hash occur twice, and each site is in order and within the limit. */
  merged?: boolean;
}

/** Whether a record belongs to the second, context-sensitive round of instrumentation. */
export function isContextSensitive({ variant, records }: Contents, record: number): boolean {
  return (variant & VARIANT_IR) !== 0 && records.hasContextSensitiveBit(record);
}

/** The records that LLVM's reports count: those of one round of an IR-level profile, and all of any other. */
export function recordsOfRound({ variant, records }: Contents, contextSensitive: boolean): Uint32Array {
  return records.where((record) =>
    !(variant & VARIANT_IR) || records.hasContextSensitiveBit(record) === contextSensitive
  );
}
