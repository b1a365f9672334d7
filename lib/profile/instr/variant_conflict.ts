import {
  type Contents,
  VARIANT_BYTE_COVERAGE,
  VARIANT_ENTRY_FIRST,
  VARIANT_FRONT_END,
  VARIANT_FUNCTION_ENTRY_ONLY,
  VARIANT_IR,
  VARIANT_LOOP_ENTRIES,
} from "./contents.ts";

/** The ways to instrument that give a counter another meaning, each with what a profile is with and without it. */
const MEANINGS: readonly (readonly [bit: number, set: string, clear: string])[] = [
  [VARIANT_IR, "IR-level", "front-end"],
  [VARIANT_FUNCTION_ENTRY_ONLY, "function-entry", "block-level"],
  [VARIANT_BYTE_COVERAGE, "single-byte coverage", "counting"],
  [VARIANT_ENTRY_FIRST, "entry-first", "not entry-first"],
  [VARIANT_LOOP_ENTRIES, "loop-entry", "not loop-entry"],
];

/**
 * The variant that decides what a profile's counters mean, or 0 for an empty text. LLVM writes no header in the text of
 * a front-end profile, so records without one are the front end's.
 */
export function effectiveVariant({ variant, records }: Contents): number {
  return variant === 0 && records.length > 0 ? VARIANT_FRONT_END : variant;
}

/** Why profiles of two variants can be neither added nor compared, if so. The variant 0 goes with any. */
export function variantConflict(first: number, second: number): string | undefined {
  const meaning = first !== 0 && second !== 0 && MEANINGS.find(([bit]) => (first ^ second) & bit);
  if (!meaning) return undefined;
  const [bit, set, clear] = meaning;
  return `${first & bit ? `${set} and ${clear}` : `${clear} and ${set}`} instrumentation profiles`;
}
