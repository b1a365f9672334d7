import { Binary, loadBinary } from "../binary/binary.ts";
import { HotlensError } from "../io/error.ts";
import { type Input, openInput, type Source, sourceName } from "../io/input.ts";
import { checkOptions } from "../io/options.ts";
import { type Destination, writeOutput } from "../io/output.ts";
import type { ProgressOptions } from "../io/progress.ts";
import { FDATA } from "../profile/branch/fdata.ts";
import { readRecords } from "../recording/perf/read.ts";
import type { RecordingFormat } from "../recording/perf/stream/detect.ts";
import { Replayable } from "../recording/perf/stream/spool.ts";
import { observePlaced } from "../run/recording.ts";
import { placeRecording, type RecordingOptions } from "../run/recording_placement.ts";
import { BoltPlaces } from "../run/recording_places.ts";

/** Options for `convertRecording`. */
export interface ConvertRecordingOptions extends RecordingOptions, ProgressOptions {
  /** What to write: BOLT's fdata (the default), pre-aggregated text, or the PERFTEXT container. */
  format?: "fdata" | "preaggregated" | "perftext";
  /** @internal What to read the recording as if its content does not say, so that an error can name the faulty line. */
  expect?: RecordingFormat;
}

/**
 * Writes one event of a perf recording, in any of its forms, as a profile of one binary or as text that can be read
 * without perf. If nothing of it lies in the binary, this throws and writes nothing.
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
  checkOptions(options, ["format", "event", "pid", "ignoreBuildId", "branches", "onProgress"]);
  const { format = "fdata" } = options;
  const loaded = binary instanceof Binary ? binary : await loadBinary(binary, options);
  if (!["fdata", "preaggregated", "perftext"].includes(format)) {
    throw new HotlensError(`a recording cannot be written as ${format}; choose from fdata, preaggregated, perftext`);
  }
  await using input = await openInput(recording, options);
  const warnings = [...loaded.warnings];
  if (format === "perftext") {
    return { warnings: [...warnings, ...await writePerftext(loaded, input, destination, options)] };
  }
  const placed = await placeRecording(loaded.elf, input, options, options.expect);
  if (format === "preaggregated") {
    const { formatPreaggregated } = await import("../recording/perf/preaggregated.ts");
    await writeOutput(destination, formatPreaggregated(placed.aggregate, placed, placed.placement));
    return { warnings: [...warnings, ...placed.warnings] };
  }
  const observation = observePlaced(new BoltPlaces(loaded, true), placed);
  const warn = (message: string) => void warnings.push(message);
  if (loaded.elf.section(".note.bolt_bat")) {
    warn(`${loaded.file}: the profile is of this output of BOLT; it is not translated back to the original binary`);
  }
  await writeOutput(destination, FDATA.write!(observation.profile, { file: sourceName(destination), warn }, {}));
  return { warnings: [...warnings, ...observation.warnings] };
}

/** Reads the recording twice: the events' names and the build-ids, which decide what is written, come last in it. */
async function writePerftext(binary: Binary, input: Input, destination: Destination, options: ConvertRecordingOptions) {
  using replayable = new Replayable(input);
  const { aggregate, event, branches, warnings } = await placeRecording(
    binary.elf,
    replayable.first,
    options,
    options.expect,
  );
  const { format, file } = aggregate;
  if (format === "preaggregated") {
    throw new HotlensError("pre-aggregated text has no samples to write as PERFTEXT", { file });
  }
  if (
    !aggregate.hasMappings ||
    (!branches && aggregate.locations.objects.some(({ addressing }) => addressing === "frame"))
  ) {
    throw new HotlensError("PERFTEXT needs mappings and plain addresses; add --show-mmap-events -G to perf script", {
      file,
    });
  }
  const { PerftextWriter } = await import("../recording/perf/perftext/writer.ts");
  using writer = new PerftextWriter(aggregate, event, branches, options.pid);
  await readRecords(replayable.again(), format, writer);
  await writeOutput(destination, writer.content());
  if (branches || event.total.period === 0) return warnings;
  return [...warnings, `${file}: PERFTEXT keeps no periods, so its samples will all weigh the same`];
}
