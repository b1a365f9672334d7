import { HotlensError, quoted } from "../../io/error.ts";
import { readInput } from "../../io/input.ts";
import { hasPrefix } from "../../io/text.ts";
import { CUTOFF_SCALE } from "../../profile/contract/summary.ts";
import { MAGICS } from "../../profile/sample/binary_reader.ts";
import { SAMPLE_CODECS } from "../../profile/sample/codecs.ts";
import { SampleMerger } from "../../profile/sample/merger.ts";
import type { SampleProfile } from "../../profile/sample/sample_profile.ts";
import { readSectionTable } from "../../profile/sample/sections.ts";
import { sampleOverlap } from "../../profile_diff/sample_overlap.ts";
import { overlapText } from "../../view/llvm/profdata/sample_overlap_report.ts";
import { sectionsText } from "../../view/llvm/profdata/sample_sections.ts";
import * as show from "../../view/llvm/profdata/sample_show.ts";
import { type Flags, UsageError } from "../framework/flags.ts";
import { printWarnings } from "../framework/terminal.ts";
import {
  filterFunctions,
  isConversion,
  loadAs,
  mergeInputs,
  type WeightedPath,
  writeProfile,
  writeReport,
} from "./inputs.ts";
import type { SAMPLE_MERGE_FLAGS, SAMPLE_OVERLAP_FLAGS, SAMPLE_SHOW_FLAGS } from "./sample_flags.ts";
import type { MERGE_FLAGS, OVERLAP_FLAGS, SHOW_FLAGS } from "./shared_flags.ts";

type SampleMergeFlags = Flags<typeof MERGE_FLAGS & typeof SAMPLE_MERGE_FLAGS>;
type ShowFlags = Flags<typeof SHOW_FLAGS & typeof SAMPLE_SHOW_FLAGS>;
type OverlapFlags = Flags<typeof OVERLAP_FLAGS & typeof SAMPLE_OVERLAP_FLAGS>;

export async function mergeSample(flags: SampleMergeFlags, inputs: readonly WeightedPath[]): Promise<void> {
  const format = flags.text ? "text" : flags.binary ? "binary" : "extbinary";
  const added = flags["prof-sym-list"] ? await listedFunctions(flags["prof-sym-list"]) : [];
  const merged =
    await (isConversion(inputs, flags)
      ? loadAs(SAMPLE_CODECS, inputs[0].path)
      : mergeInputs(SAMPLE_CODECS, inputs, flags, new SampleMerger()));
  let profile = marked(filterFunctions(reshaped(merged, flags), flags), flags);
  if (flags["drop-profile-symbol-list"]) profile = profile.withSymbolList(added);
  else if (added.length > 0) profile = profile.withSymbolList([...profile.symbolList(), ...added]);
  await writeProfile(profile, flags.output, SAMPLE_CODECS.find(({ name }) => name === format)!, {
    compress: flags["compress-all-sections"],
    compressSymbolList: flags["compress-prof-sym-list"],
    md5: flags["use-md5"],
    splitLayout: flags["split-layout"],
    vtables: flags["extbinary-write-vtable-type-prof"],
    sizeLimit: flags["output-size-limit"],
  });
}

async function listedFunctions(path: string): Promise<string[]> {
  const { loadFunctionNames } = await import("../../remap/symbol_file.ts");
  return await loadFunctionNames(path, printWarnings);
}

function reshaped(profile: SampleProfile, flags: SampleMergeFlags): SampleProfile {
  const apply = (next: SampleProfile) => {
    if (next !== profile) printWarnings(next.warnings);
    profile = next;
  };
  const merge = flags["sample-merge-cold-context"];
  const trim = flags["sample-trim-cold-context"];
  const depth = flags["sample-frame-depth-for-cold-context"];
  const threshold = flags["profile-summary-cold-count"];
  if (merge || trim) apply(profile.foldColdContexts({ merge, trim, depth, threshold }));
  const layout = flags["convert-sample-profile-layout"];
  if (layout) {
    apply(layout === "flat" ? profile.flatten() : profile.nest({ duplicate: flags["generate-merged-base-profiles"] }));
  }
  return profile;
}

function marked(profile: SampleProfile, flags: SampleMergeFlags): SampleProfile {
  const { traits } = profile;
  const partial = flags["gen-partial-profile"] ?? traits.partial;
  const flowSensitive = flags["profile-isfs"] ?? traits.flowSensitive;
  const isSame = partial === traits.partial && flowSensitive === traits.flowSensitive;
  return isSame ? profile : profile.withTraits({ partial, flowSensitive });
}

export async function showSample(flags: ShowFlags, path: string): Promise<void> {
  const format = flags["show-format"];
  const name = flags["all-functions"] ? undefined : flags.function;
  if (format === "yaml") throw new HotlensError("YAML output is not supported for sample profiles");
  if (format === "json" && name) throw new UsageError("JSON is for all functions; leave out --function");
  if (flags["show-sec-info-only"]) return await showSections(path, flags.output);
  const profile = await loadAs(SAMPLE_CODECS, path);
  await writeReport(
    flags.output,
    format === "json" ? show.functionsJson(profile) : name ? oneFunction(profile, name) : show.functionsText(profile),
    flags["show-prof-sym-list"] ? show.symbolListText(profile) : [],
    flags["detailed-summary"] ? show.summaryText(profile) : [],
    flags["hot-func-list"] || flags.topn > 0 ? show.hotFunctionsText(profile, flags.topn) : [],
  );
}

function oneFunction(profile: SampleProfile, name: string): Iterable<string> {
  const { contextSensitive } = profile.traits;
  const context = /^\[(.*)\]$/s.exec(name)?.[1];
  const found = !contextSensitive ? profile.find(name) : context === undefined ? [] : profile.find(context);
  if (found.length > 0) return show.functionsText(profile, found);
  const hint = contextSensitive ? "; write a context in brackets, as in '[main:3 @ parse]'" : "";
  printWarnings([`${profile.file}: ${quoted(name)} has no profile of its own${hint}`]);
  return [show.NO_FUNCTION];
}

async function showSections(path: string, output: string): Promise<void> {
  const { name, bytes } = await readInput(path);
  if (hasPrefix(bytes, MAGICS.extbinary)) return await writeReport(output, sectionsText(readSectionTable(bytes, name)));
  printWarnings([`${name}: --show-sec-info-only is ignored: only ExtBinary has sections`]);
}

export async function overlapSample(flags: OverlapFlags, basePath: string, testPath: string): Promise<void> {
  const base = await loadAs(SAMPLE_CODECS, basePath);
  const test = await loadAs(SAMPLE_CODECS, testPath);
  await writeReport(
    flags.output,
    overlapText(base, test, sampleOverlap(base, test), {
      minCount: flags["value-cutoff"] ?? Infinity,
      maxSimilarity: flags["similarity-cutoff"] / CUTOFF_SCALE,
      name: flags.function,
    }),
  );
}
