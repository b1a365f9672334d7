import { Binary, loadBinary, type LoadBinaryOptions } from "../binary/binary.ts";
import { HotlensError } from "../io/error.ts";
import { wrongContent } from "../io/identify.ts";
import { openInput, type Source } from "../io/input.ts";
import { checkOptions } from "../io/options.ts";
import { FDATA, streamFdata } from "../profile/branch/fdata.ts";
import { eventKind } from "../profile/branch/merger.ts";
import { BaseProfile } from "../profile/contract/base_profile.ts";
import type { Codec } from "../profile/contract/codec.ts";
import { readWithCodec } from "../profile/contract/read.ts";
import type { Profile } from "../profile/profile.ts";
import { isRecording } from "../recording/perf/stream/detect.ts";
import { observeBlocks } from "./block_offsets.ts";
import { Costs, type Measure } from "./costs.ts";
import { firstFew, type Observation } from "./observation.ts";
import { isElsewhere, isMisfit, place, type Placement } from "./placement.ts";
import type { RecordingOptions } from "./recording.ts";
import { Run } from "./run.ts";

/** How counts are weighed and trusted. */
export interface MeasureOptions {
  /** Plain samples weigh their period where the input has one; `"samples"` counts them instead. */
  weight?: "period" | "samples";
  /** Whether branch counts are sampled. By default a recording's are, and fdata's if it has mispredictions. */
  sampled?: boolean;
}

/** Options for `loadRun`. */
export interface LoadRunOptions extends LoadBinaryOptions, RecordingOptions, MeasureOptions {
  /** Formats of your own, tried before the built-in ones. */
  codecs?: readonly Codec[];
  /** Takes a profile of which under half fits the binary, with a warning instead of an error. */
  allowMisfit?: boolean;
}

const OPTION_NAMES: (keyof LoadRunOptions)[] = [
  "weight",
  "sampled",
  "codecs",
  "allowMisfit",
  "debugFile",
  "sourceFolder",
  "event",
  "pid",
  "ignoreBuildId",
  "branches",
  "onProgress",
];
const EXPECTED = "a BOLT profile or a perf recording";

/**
 * Lays profiles on a binary: fdata, BOLT YAML, or a perf recording in any form. Several are repeats of one workload,
 * and are averaged. A profile of which under half fits the binary is an error.
 *
 * @example
 * ```ts
 * import { loadRun } from "@hotlens/hotlens";
 *
 * console.log(await loadRun("examples/demo/v1", "examples/demo/v1.fdata"));
 * ```
 */
export async function loadRun(
  binary: Source | Binary,
  profiles: Source | Profile | readonly (Source | Profile)[],
  options: LoadRunOptions = {},
): Promise<Run> {
  checkOptions(options, OPTION_NAMES, { weight: ["period", "samples"] });
  const sources = [profiles ?? []].flat() as (Source | Profile)[];
  // The binary is read on another thread, so the first profile is parsed meanwhile. The binary's error comes first.
  const loading = binary instanceof Binary ? Promise.resolve(binary) : loadBinary(binary, options);
  const first = sources.length > 0 ? observe(loading, sources[0], options) : undefined;
  await Promise.allSettled([loading, first]);
  const loaded = await loading;
  const placements: Placement[] = [];
  const warnings = [...loaded.warnings];
  let measure: Measure | undefined;
  for (const [index, source] of sources.entries()) {
    const observation = await (index === 0 ? first! : observe(loading, source, options));
    const own = measureOf(observation);
    const placement = place(loaded, observation, options);
    const { file } = placement;
    measure ??= own;
    if (!areComparable(measure, own)) {
      const reason = `expected ${describeMeasure(measure)}, as in ${placements[0].file}, found ${describeMeasure(own)}`;
      throw new HotlensError(reason, { file });
    }
    measure.sampled ||= own.sampled;
    measure.event ??= own.event;
    warnings.push(...observation.warnings, ...checkFit(loaded, placement, options));
    if (own.mode === "branches") warnings.push(...uncountedBranches(placement));
    placements.push(placement);
  }
  if (!measure) throw new HotlensError(`expected ${EXPECTED} beside the binary, found none`, { file: loaded.file });
  if (options.weight === "samples") measure.periodUnit = undefined;
  if (measure.mode === "branches") measure.sampled = options.sampled ?? measure.sampled;
  const costs = new Costs(
    loaded,
    placements,
    measure,
    options.sourceFolder ? loaded.sourcesIn(options.sourceFolder) : loaded.sources,
  );
  return new Run(costs, [...warnings, ...skippedFunctions(costs)]);
}

async function observe(
  binary: Promise<Binary>,
  source: Source | Profile,
  options: LoadRunOptions,
): Promise<Observation> {
  if (source instanceof BaseProfile) return observeProfile(await binary, source);
  await using input = await openInput(source, options);
  const detects = (codec: Codec) => codec.detect(input.head);
  let codec = [options.codecs ?? [], FDATA].flat().find(detects);
  if (codec === FDATA) return { file: input.name, profile: await streamFdata(input), warnings: [] };
  if (!codec && isRecording(input.head)) {
    return await (await import("./recording.ts")).observeRecording(await binary, input, options);
  }
  codec ??= [(await import("../profile/branch/yaml.ts")).BOLT_YAML].find(detects);
  if (!codec) throw wrongContent(EXPECTED, input.head, input.name);
  return observeProfile(await binary, await readWithCodec(input, codec) as Profile);
}

function observeProfile(binary: Binary, profile: Profile): Observation {
  const { file = "<profile>", warnings } = profile;
  if (profile.kind === "branch") return { file, profile, warnings };
  if (profile.kind === "block") return observeBlocks(binary, profile, file);
  throw new HotlensError(
    `expected ${EXPECTED}, found ${(profile as BaseProfile).description}, which has no addresses`,
    { file },
  );
}

function measureOf({ profile: { mode, events, store: { records } }, sampled, periods }: Observation): Measure {
  sampled ||= mode === "samples";
  for (let i = 0; !sampled && i < records.length; i++) sampled = records.mispredicts.approximate(i) > 0;
  const event = [...new Set(events.map(eventKind))].sort().join("+") || null;
  return { mode, sampled, event, periodUnit: periods?.unit };
}

/** Whether costs of the two may be added or subtracted. */
export function areComparable(a: Measure, b: Measure): boolean {
  if (a.mode !== b.mode || a.periodUnit !== b.periodUnit) return false;
  return a.mode === "branches" || a.periodUnit !== undefined || !a.event || !b.event || a.event === b.event;
}

export function describeMeasure({ mode, event, periodUnit }: Measure): string {
  if (mode === "branches") return "branch records (in instructions)";
  return `plain samples${event ? ` of ${event}` : ""} (in ${periodUnit ?? "samples"})`;
}

/** Throws for a profile that is empty or of another build, and warns of a smaller misfit. */
function checkFit(binary: Binary, { file, shares }: Placement, { allowMisfit }: LoadRunOptions): string[] {
  const misfits = shares.filter(isMisfit).sort((a, b) => b.count - a.count);
  const misfit = misfits.reduce((sum, { count }) => sum + count, 0);
  const placed = shares.find(({ kind }) => kind === "placed")!.count;
  if (placed + misfit === 0) {
    throw new HotlensError(`the profile has no counts in the functions of ${binary.file}`, { file });
  }
  if (misfit === 0) return [];
  const percent = (count: number) => formatPercent(count / (placed + misfit));
  const [{ kind, name }] = misfits;
  const example = kind === "unknown function"
    ? `it has no function ${name}`
    : `offsets in ${name} do not start instructions`;
  if (placed >= misfit || (allowMisfit && placed > 0)) {
    return [`${file}: ${percent(misfit)} of the profile's weight does not fit ${binary.file}; for one, ${example}`];
  }
  const remedy = placed > 0 ? " To use it anyway, pass --allow-misfit (allowMisfit)." : "";
  const reason = `expected a profile of ${binary.file}, but only ${percent(placed)} of its weight fits that binary; ` +
    `for one, ${example}. Is it from another build?${remedy}`;
  throw new HotlensError(reason, { file });
}

function formatPercent(share: number): string {
  return share > 0 && share < 0.0001 ? "under 0.01%" : `${Number((100 * share).toPrecision(3))}%`;
}

/** A smaller share of a recording's branches may lie outside the binary without a warning. */
const NOTABLE_OUTSIDE = 0.05;

/** Branches in other objects have no code to be laid on, so their rows have no cost, however much ran there. */
function uncountedBranches({ file, shares }: Placement): string[] {
  const all = shares.reduce((sum, { kind, count }) => kind === "memory" ? sum : sum + count, 0);
  const outside = shares.filter(isElsewhere).sort((a, b) => b.count - a.count);
  const share = outside.reduce((sum, { count }) => sum + count, 0) / all;
  if (share < NOTABLE_OUTSIDE) return [];
  return [
    `${file}: ${formatPercent(share)} of its counts are outside the binary, most of them in ${outside[0].name}; ` +
    "instructions cannot be counted there, so those rows have no cost",
  ];
}

/**
 * BOLT does not instrument functions that it finds hard. Those that take this share of all calls are worth a warning.
 */
const NOTABLE_CALLS = 0.001;

function skippedFunctions({ hot, placements }: Costs): string[] {
  const calls = hot.reduce((sum, { calls }) => sum + (calls ?? 0), 0);
  const skipped = hot.filter((fn) => (fn.calls ?? 0) > calls * NOTABLE_CALLS && fn.lacksEdges).map(({ name }) => name);
  if (skipped.length === 0) return [];
  const names = firstFew(skipped);
  return [`${placements[0].file}: it has calls to ${names} but no edges inside, so that cost is understated`];
}
