/** llvm-profdata's flags for sample profiles only. */
import type { FlagSpecs } from "../framework/flags.ts";

const EVERY_COMMAND = {
  "profile-isfs": { type: "boolean", help: "sample: mark the discriminators as flow-sensitive" },
  "fs-discriminator-pass": { type: "string", help: "", refused: "hotlens always keeps every bit of a discriminator" },
} as const satisfies FlagSpecs;

export const SAMPLE_MERGE_FLAGS = {
  "prof-sym-list": {
    type: "string",
    isInput: true,
    value: "FILE",
    help: "sample: add to the symbol list, from text or an ELF binary",
  },
  "drop-profile-symbol-list": { type: "boolean", help: "sample: leave out the inputs' symbol lists" },
  "compress-all-sections": { type: "boolean", help: "sample: compress the whole ExtBinary file" },
  "compress-prof-sym-list": { type: "boolean", help: "sample: compress the symbol list, or with =false do not" },
  "use-md5": { type: "boolean", help: "sample: write hashes in place of names; on if an input has only those" },
  "gen-partial-profile": { type: "boolean", help: "sample: mark the profile as partial; on if every input is" },
  "split-layout": { type: "boolean", help: "sample: set apart the functions without inlinees" },
  "extbinary-write-vtable-type-prof": { type: "boolean", default: false, help: "sample: keep vtables in ExtBinary" },
  "convert-sample-profile-layout": {
    type: "string",
    value: "LAYOUT",
    choices: ["nest", "flat"],
    help: "sample: turn contexts into inlinees, or both into plain functions",
  },
  "generate-merged-base-profiles": {
    type: "boolean",
    help: "sample: when nesting, count inlinees in their own functions too",
  },
  "profile-summary-cold-count": { type: "integer", help: "sample: contexts with totals below N are cold" },
  "output-size-limit": { type: "integer", help: "sample: leave out cold functions until the file has at most N bytes" },
  "sample-merge-cold-context": { type: "boolean", default: false, help: "sample: shorten and add up cold contexts" },
  "sample-trim-cold-context": { type: "boolean", default: false, help: "sample: leave out cold contexts" },
  "sample-frame-depth-for-cold-context": { type: "integer", default: 1, help: "sample: frames that those keep" },
  ...EVERY_COMMAND,
} as const satisfies FlagSpecs;

export const SAMPLE_SHOW_FLAGS = {
  "show-prof-sym-list": { type: "boolean", help: "sample: show the symbol list" },
  "show-sec-info-only": { type: "boolean", help: "sample: show only the sections of an ExtBinary file" },
  ...EVERY_COMMAND,
} as const satisfies FlagSpecs;

export const SAMPLE_OVERLAP_FLAGS = {
  "similarity-cutoff": {
    type: "integer",
    default: 0,
    help: "sample: give details for the functions less alike than N parts per million",
  },
  ...EVERY_COMMAND,
} as const satisfies FlagSpecs;
