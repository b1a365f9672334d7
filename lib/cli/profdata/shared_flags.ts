/** llvm-profdata's flags that both kinds of profile have. */
import type { FlagSpecs } from "../framework/flags.ts";

const EVERY_COMMAND = {
  "instr": { type: "boolean", help: "instrumentation profiles (the default)" },
  "sample": { type: "boolean", help: "sample profiles" },
  "output": { type: "string", aliases: ["o"], value: "FILE", default: "-", help: "where to write" },
} as const satisfies FlagSpecs;

export const MERGE_FLAGS = {
  ...EVERY_COMMAND,
  "text": { type: "boolean", help: "write text" },
  "binary": { type: "boolean", help: "write raw binary (sample) or indexed (instr)" },
  "extbinary": { type: "boolean", help: "write ExtBinary (sample) or indexed (instr); the default" },
  "gcc": { type: "boolean", help: "", refused: "GCC's format is only read, as in llvm-profdata" },
  "compbinary": { type: "boolean", help: "", refused: "compact binary is only read; use --extbinary --use-md5" },
  "weighted-input": { type: "string", value: "W,FILE", repeatable: true, help: "an input whose counts count W times" },
  "input-files": {
    type: "string",
    isInput: true,
    aliases: ["f"],
    value: "FILE",
    help: "a list of inputs, one [W,]FILE a line",
  },
  "dump-input-file-list": { type: "boolean", help: "print the inputs and their weights, and stop" },
  "remapping-file": {
    type: "string",
    isInput: true,
    aliases: ["r"],
    value: "FILE",
    help: "renames, one 'old new' a line",
  },
  "function": { type: "string", value: "REGEX", help: "keep only the functions that match" },
  "no-function": { type: "string", value: "REGEX", help: "leave out the functions that match" },
  "failure-mode": {
    type: "string",
    value: "MODE",
    choices: ["any", "all", "warn"],
    default: "any",
    help: "how many unreadable inputs make the merge fail",
  },
  "num-threads": { type: "integer", aliases: ["j"], help: "accepted; inputs are always merged in order" },
} as const satisfies FlagSpecs;

export const SHOW_FLAGS = {
  ...EVERY_COMMAND,
  "memory": { type: "boolean", help: "", refused: "hotlens does not read MemProf profiles" },
  "function": { type: "string", value: "NAME", help: "show this function (instr: those whose names hold NAME)" },
  "all-functions": { type: "boolean", help: "show every function" },
  "detailed-summary": { type: "boolean", help: "show how the counts are distributed" },
  "hot-func-list": { type: "boolean", help: "list the hot functions" },
  "topn": { type: "integer", default: 0, help: "list the N hottest functions" },
  "show-format": {
    type: "string",
    value: "FORMAT",
    choices: ["text", "json", "yaml"],
    default: "text",
    help: "JSON is for sample profiles",
  },
  "json": { type: "boolean", help: "the same as --show-format=json" },
} as const satisfies FlagSpecs;

export const OVERLAP_FLAGS = {
  ...EVERY_COMMAND,
  "function": { type: "string", value: "NAME", help: "give details for the functions whose names hold NAME" },
  "value-cutoff": { type: "integer", help: "give details for the functions of TEST whose largest count reaches N" },
} as const satisfies FlagSpecs;
