import { Binary, loadBinary } from "../binary/binary.ts";
import { addressTranslationOf, TRANSLATION_SECTION } from "../bolt/address_translation.ts";
import { type MemoryAccess, toBoltProfile } from "../bolt/write.ts";
import { type ElfFile, EM_X86_64, PT_LOAD } from "../elf/elf_file.ts";
import { HotlensError, withCauses } from "../io/error.ts";
import { type Input, openInput, type Source, sourceName } from "../io/input.ts";
import { checkOptions, COUNT, PROGRESS_OPTIONS, TEXT } from "../io/options.ts";
import { type Destination, writeOutput } from "../io/output.ts";
import type { ProgressOptions } from "../io/progress.ts";
import { NamedBinary } from "../module/named_binary.ts";
import type { Observation } from "../observation/observation.ts";
import { FDATA } from "../profile/branch/fdata.ts";
import type { Aggregate } from "../recording/perf/aggregate/aggregate.ts";
import {
  boltEventName,
  chooseEvent,
  type EventChoice,
  isMemoryEvent,
} from "../recording/perf/aggregate/event_choice.ts";
import { observeRecords } from "../recording/perf/observe.ts";
import { readRecording, readRecords } from "../recording/perf/read.ts";
import type { RecordingFormat } from "../recording/perf/stream/detect.ts";
import { Replayable } from "../recording/perf/stream/spool.ts";
import { RECORDING_OPTIONS, type RecordingOptions } from "../recording/readers.ts";

/** Options for `convertRecording`. */
export interface ConvertRecordingOptions extends RecordingOptions, ProgressOptions {
  /** What to write: BOLT's fdata (the default), pre-aggregated text, or the PERFTEXT container. */
  format?: "fdata" | "preaggregated" | "perftext";
  /** Takes only the first so many samples of the recording. */
  maxSamples?: number;
  /** @internal What to read the recording as if its content does not say, so that an error can name the faulty line. */
  expect?: RecordingFormat;
}

/**
 * Writes one event of a perf recording, in any of its forms, as a profile of one binary or as text that can be read
 * without perf. The fdata of a binary that `llvm-bolt --enable-bat` wrote is for the original. If nothing of it lies in the binary, this throws and writes nothing.
 *
 * @example
 * ```ts
 * import { convertRecording } from "@hotlens/hotlens";
 *
 * const output = `${await Deno.makeTempDir()}/v1.fdata`;
 * await convertRecording("examples/demo/v1", "examples/recordings/v1.branches.data.gz", output);
 * ```
 */
export async function convertRecording(
  binary: Source | Binary,
  recording: Source,
  destination: Destination,
  options: ConvertRecordingOptions = {},
): Promise<{ warnings: string[] }> {
  checkOptions("convertRecording", options, {
    format: TEXT,
    expect: TEXT,
    maxSamples: COUNT,
    ...RECORDING_OPTIONS,
    ...PROGRESS_OPTIONS,
  });
  const { format = "fdata" } = options;
  const loaded = binary instanceof Binary ? binary : await loadBinary(binary, { onProgress: options.onProgress });
  if (!["fdata", "preaggregated", "perftext"].includes(format)) {
    throw new HotlensError(`a recording cannot be written as ${format}; choose from fdata, preaggregated, perftext`);
  }
  await using input = await openInput(recording, options);
  const warnings = [...loaded.warnings];
  if (format === "perftext") {
    if (options.maxSamples !== undefined) throw new HotlensError("PERFTEXT is written whole, without maxSamples");
    return { warnings: [...warnings, ...await writePerftext(loaded, input, destination, options)] };
  }
  const { aggregate, event, branches, observation, named } = await readFor(loaded.elf, input, options);
  warnings.push(...observation.warnings, ...named.warnings);
  const eventName = boltEventName(aggregate, event);
  if (format === "preaggregated") {
    const { formatPreaggregated } = await import("./preaggregated.ts");
    await writeOutput(destination, formatPreaggregated(observation, loaded.elf, named, eventName));
    return { warnings };
  }
  const converted = toBoltProfile({
    observation,
    binary: loaded,
    addressOf: (place) => named.address(place),
    events: branches || eventName === "" ? [] : [eventName],
    accesses: accessesOf(aggregate, named),
    translation: addressTranslationOf(loaded.elf),
  });
  const warn = (message: string) => void warnings.push(message);
  if (loaded.elf.section(".note.bolt_info") && !converted.profile.boltedCollection) {
    warn(`${loaded.file}: BOLT wrote it without --enable-bat, so the profile does not fit the original binary`);
  }
  await writeOutput(destination, FDATA.writePieces!(converted.profile, { file: sourceName(destination), warn }, {}), {
    updates: converted.profile.kind,
  });
  return { warnings: [...warnings, ...converted.warnings] };
}

/** A recording with one event chosen and the binary found in it. */
interface RecordingOfBinary extends EventChoice {
  aggregate: Aggregate;
  observation: Observation;
  named: NamedBinary;
}

async function readFor(elf: ElfFile, input: Input, options: ConvertRecordingOptions): Promise<RecordingOfBinary> {
  const aggregate = await readRecording(input, {
    ...options,
    fallback: options.expect,
    dataReach: imageSize(elf),
    sharesPeriods: false,
    distrustsNewest: elf.header.machine === EM_X86_64 && elf.section(TRANSLATION_SECTION) !== undefined,
  });
  const choice = withCauses(aggregate, () => chooseEvent(aggregate, options));
  const observation = observeRecords(aggregate, choice);
  return { ...choice, aggregate, observation, named: new NamedBinary(observation, elf, options.ignoreBuildId) };
}

function imageSize({ segments }: ElfFile): number {
  const loads = segments.filter(({ type }) => type === PT_LOAD);
  return loads.reduce((size, { address, memorySize }) => Math.max(size, address + memorySize - loads[0].address), 0);
}

function accessesOf({ events, groups }: Aggregate, named: NamedBinary): MemoryAccess[] {
  return events.filter(({ name }) => isMemoryEvent(name))
    .flatMap(({ index }) => groups.flatMap((group) => [...group.events[index]?.accesses ?? []]))
    .map(({ a, b, count }) => ({ address: named.address(a), distance: b, count }));
}

/** Reads the recording twice: the events' names and the build-ids, which decide what is written, come last in it. */
async function writePerftext(binary: Binary, input: Input, destination: Destination, options: ConvertRecordingOptions) {
  using replayable = new Replayable(input);
  const read = await readFor(binary.elf, replayable.first, options);
  const { aggregate, event, branches, observation, named } = read;
  const warnings = [...observation.warnings, ...named.warnings];
  const { format, file } = aggregate;
  if (format === "preaggregated") {
    throw new HotlensError("pre-aggregated text has no samples to write as PERFTEXT", { file });
  }
  if (
    !aggregate.hasMappings ||
    (!branches && aggregate.places.modules.some(({ addressing }) => addressing === "frame"))
  ) {
    throw new HotlensError("PERFTEXT needs mappings and plain addresses; add --show-mmap-events -G to perf script", {
      file,
    });
  }
  const { PerftextWriter } = await import("../recording/perf/perftext/writer.ts");
  using writer = new PerftextWriter(aggregate, read, options);
  await readRecords(replayable.again(), format, writer);
  await writeOutput(destination, writer.content());
  if (branches || event.total.period === 0) return warnings;
  return [...warnings, `${file}: PERFTEXT keeps no periods, so its samples will all weigh the same`];
}
