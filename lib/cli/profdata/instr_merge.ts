import type { Codec } from "../../profile/contract/codec.ts";
import { INSTR_INDEXED, INSTR_TEXT, rawCodec } from "../../profile/instr/codecs.ts";
import { PREVIOUS_INDEXED_VERSION } from "../../profile/instr/indexed_writer.ts";
import { InstrProfile } from "../../profile/instr/instr_profile.ts";
import { InstrMerger } from "../../profile/instr/merger.ts";
import { writeText } from "../../profile/instr/text_writer.ts";
import { withoutUnused } from "../../profile/instr/transforms.ts";
import { type Flags, UsageError } from "../framework/flags.ts";
import { printWarnings } from "../framework/terminal.ts";
import { filterFunctions, loadAs, mergeInputs, type WeightedPath, writeProfile } from "./inputs.ts";
import type { INSTR_MERGE_FLAGS } from "./instr_flags.ts";
import type { MERGE_FLAGS } from "./shared_flags.ts";

type InstrMergeFlags = Flags<typeof MERGE_FLAGS & typeof INSTR_MERGE_FLAGS>;

const LLVM_TEXT: Codec<InstrProfile> = {
  ...INSTR_TEXT,
  write: (profile, { warn }) => writeText(profile.contents, warn, { ownNamesOnly: true }),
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
  let { contents } = filterFunctions(await mergeInputs(formats, inputs, flags, merger), flags);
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
