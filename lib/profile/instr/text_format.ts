/** Facts of the text format that its reader and its writer share. */
import {
  VARIANT_BYTE_COVERAGE,
  VARIANT_CONTEXT_SENSITIVE,
  VARIANT_ENTRY_FIRST,
  VARIANT_FRONT_END,
  VARIANT_IR,
  VARIANT_LOOP_ENTRIES,
  VARIANT_TEMPORAL,
} from "./contents.ts";

/** Stands for a call target or a vtable whose name is not known. It is read as the value 0. */
export const EXTERNAL_SYMBOL = "** External Symbol **";

/** The header lines, each with the variant that it states. */
export const DIRECTIVES: ReadonlyMap<string, number> = new Map([
  [":fe", VARIANT_FRONT_END],
  [":ir", VARIANT_IR],
  [":csir", VARIANT_IR | VARIANT_CONTEXT_SENSITIVE],
  [":entry_first", VARIANT_ENTRY_FIRST],
  [":not_entry_first", 0],
  [":instrument_loop_entries", VARIANT_LOOP_ENTRIES],
  [":single_byte_coverage", VARIANT_BYTE_COVERAGE],
  [":temporal_prof_traces", VARIANT_TEMPORAL],
]);
