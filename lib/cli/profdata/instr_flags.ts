/** llvm-profdata's flags that only instrumentation profiles have. */
import type { FlagSpecs } from "../framework/flags.ts";

const CORRELATION = "binaries are not looked up by build-id; name the file with --debug-info or --binary-file";
const MEMPROF = "hotlens does not read MemProf profiles";

const NEEDING_A_BINARY = {
  "profiled-binary": { type: "string", help: "", refused: MEMPROF },
} as const satisfies FlagSpecs;

export const INSTR_MERGE_FLAGS = {
  ...NEEDING_A_BINARY,
  "sparse": { type: "boolean", help: "instr: leave out the functions that never ran" },
  "keep-vtable-symbols": { type: "boolean", help: "instr: keep the names of vtables" },
  "indexed-version": {
    type: "integer",
    help: "instr: the version to write, from 4 to 13; by default, that of the inputs",
  },
  "write-prev-version": { type: "boolean", help: "instr: the same as --indexed-version=11" },
  "temporal-profile-trace-reservoir-size": { type: "integer", default: 100, help: "instr: the most traces to keep" },
  "temporal-profile-max-trace-length": { type: "integer", default: 10000, help: "instr: the longest trace to keep" },
  "supplement-instr-with-sample": {
    type: "string",
    isInput: true,
    value: "FILE",
    help: "instr: mark the functions that are cold here and hot in this sample profile",
  },
  "zero-counter-threshold": {
    type: "number",
    default: 0.7,
    help: "instr: when supplementing, mark a function with a larger share of zeros, and scale up any other",
  },
  "suppl-min-size-threshold": {
    type: "integer",
    default: 10,
    help: "instr: when supplementing, leave alone a function with fewer counters",
  },
  "instr-prof-cold-threshold": { type: "integer", help: "instr: when supplementing, the largest count that is cold" },
  "debug-info": {
    type: "string",
    isInput: true,
    value: "FILE",
    help: "instr: the program built with -profile-correlate=debug-info",
  },
  "binary-file": {
    type: "string",
    isInput: true,
    value: "FILE",
    help: "instr: the program built with -profile-correlate=binary",
  },
  "max-debug-info-correlation-warnings": { type: "integer", hidden: true, help: "ignored" },
  "correlate": { type: "string", help: "", refused: CORRELATION },
  "debug-file-directory": { type: "string", help: "", refused: CORRELATION },
  "debuginfod": { type: "boolean", help: "", refused: CORRELATION },
  "memprof-version": { type: "string", help: "", refused: MEMPROF },
  "memprof-full-schema": { type: "boolean", help: "", refused: MEMPROF },
  "memprof-random-hotness": { type: "boolean", help: "", refused: MEMPROF },
  "memprof-random-hotness-seed": { type: "integer", help: "", refused: MEMPROF },
} as const satisfies FlagSpecs;

export const INSTR_SHOW_FLAGS = {
  ...NEEDING_A_BINARY,
  "debug-info": {
    type: "string",
    isInput: true,
    value: "FILE",
    help: "instr: count the functions that this program describes",
  },
  "counts": { type: "boolean", help: "instr: show the counters of the shown functions" },
  "text": { type: "boolean", help: "instr: show the functions in the text format" },
  "ic-targets": { type: "boolean", help: "instr: show the targets of indirect calls" },
  "memop-sizes": { type: "boolean", help: "instr: show the sizes of memory operations" },
  "show-vtables": { type: "boolean", help: "instr: show the vtables" },
  "showcs": { type: "boolean", help: "instr: show the context-sensitive records instead of the others" },
  "covered": { type: "boolean", help: "instr: list only the functions that ran" },
  "value-cutoff": { type: "integer", help: "instr: leave out the functions whose largest count is below N" },
  "list-below-cutoff": { type: "boolean", help: "instr: list those functions instead" },
  "detailed-summary-cutoffs": {
    type: "string",
    value: "N,...",
    repeatable: true,
    help: "instr: the cutoffs of the detailed summary, in parts per million",
  },
  "binary-ids": { type: "boolean", help: "instr: show the build-ids of the instrumented binaries" },
  "profile-version": { type: "boolean", help: "instr: show the version of the file's format" },
  "temporal-profile-traces": { type: "boolean", help: "instr: show the temporal traces" },
} as const satisfies FlagSpecs;

export const INSTR_OVERLAP_FLAGS = {
  "cs": { type: "boolean", help: "instr: compare the context-sensitive counts" },
} as const satisfies FlagSpecs;

export const ORDER_FLAGS = {
  "output": { type: "string", aliases: ["o"], value: "FILE", default: "-", help: "where to write" },
  "num-test-traces": { type: "integer", default: 0, help: "keep the last N traces aside, and judge the order by them" },
} as const satisfies FlagSpecs;
