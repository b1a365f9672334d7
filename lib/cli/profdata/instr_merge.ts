import type { Codec } from "../../profile/contract/codec.ts";
import { writtenInPieces } from "../../profile/contract/pieces.ts";
import { hasNothingToAdd } from "../../profile/instr/accumulator.ts";
import { INSTR_INDEXED, INSTR_TEXT, rawCodec } from "../../profile/instr/codecs.ts";
import { PREVIOUS_INDEXED_VERSION } from "../../profile/instr/indexed_format.ts";
import { InstrProfile } from "../../profile/instr/instr_profile.ts";
import { InstrMerger } from "../../profile/instr/merger.ts";
import { writeText } from "../../profile/instr/text_writer.ts";
import { withoutUnused } from "../../profile/instr/transforms.ts";
import { type Flags, UsageError } from "../framework/flags.ts";
import { printWarnings } from "../framework/terminal.ts";
import {
  filterFunctions,
  type Formats,
  isConversion,
  loadAs,
  mergeInputs,
  type WeightedPath,
  writeProfile,
} from "./inputs.ts";
import type { INSTR_MERGE_FLAGS } from "./instr_flags.ts";
import type { MERGE_FLAGS } from "./shared_flags.ts";

type InstrMergeFlags = Flags<typeof MERGE_FLAGS & typeof INSTR_MERGE_FLAGS>;

const LLVM_TEXT: Codec<InstrProfile> = {
  ...INSTR_TEXT,
  ...writtenInPieces((profile, { warn }) => writeText(profile.contents, warn, { ownNamesOnly: true })),
};

export async function mergeInstr(flags: InstrMergeFlags, inputs: WeightedPath[]): Promise<void> {
  const samplePath = flags["supplement-instr-with-sample"];
  if (samplePath && (inputs.length > 1 || inputs[0].weight !== 1)) {
    throw new UsageError("--supplement-instr-with-sample takes one instrumentation profile, without a weight");
  }
  const merger = new InstrMerger({
    maxTraces: flags["temporal-profile-trace-reservoir-size"],
    maxTraceLength: flags["temporal-profile-max-trace-length"],
  });
  const flag = (["debug-info", "binary-file"] as const).find((flag) => flags[flag]);
  const correlation = flag && await (await import("./correlate.ts")).loadCorrelation(flag, flags[flag]!);
  const formats = [INSTR_INDEXED, rawCodec(correlation), INSTR_TEXT];
  const merged = isConversion(inputs, flags)
    ? await converted(formats, inputs[0].path, merger)
    : await mergeInputs(formats, inputs, flags, merger);
  let { contents } = filterFunctions(merged, flags);
  if (samplePath) {
    const { supplemented } = await import("../../profile/instr/supplement.ts");
    const { SAMPLE_CODECS } = await import("../../profile/sample/codecs.ts");
    contents = supplemented(contents, await loadAs(SAMPLE_CODECS, samplePath), {
      zeroShare: flags["zero-counter-threshold"],
      minCounters: flags["suppl-min-size-threshold"],
      coldThreshold: flags["instr-prof-cold-threshold"] || undefined,
    });
  }
  if (flags.sparse) contents = withoutUnused(contents);
  if (!flags["keep-vtable-symbols"] && contents.vtables.length > 0) {
    printWarnings([`the names of ${contents.vtables.length} vtables are left out; --keep-vtable-symbols keeps them`]);
    contents = { ...contents, vtables: [] };
  }
  const version = flags["indexed-version"] ?? (flags["write-prev-version"] ? PREVIOUS_INDEXED_VERSION : undefined);
  await writeProfile(new InstrProfile(contents), flags.output, flags.text ? LLVM_TEXT : INSTR_INDEXED, { version });
}

/** One profile mostly has nothing to add up, and is then written without a copy. */
async function converted(formats: Formats<InstrProfile>, path: string, merger: InstrMerger): Promise<InstrProfile> {
  const profile = await loadAs(formats, path);
  if (hasNothingToAdd(profile.contents)) return new InstrProfile({ ...profile.contents, merged: true });
  merger.add(profile, 1);
  const merged = merger.finish();
  printWarnings(merged.warnings);
  return merged;
}
