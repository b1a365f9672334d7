import { HotlensError, withCauses } from "../../io/error.ts";
import { wrongContent } from "../../io/identify.ts";
import type { Input } from "../../io/input.ts";
import type { Observation } from "../../observation/observation.ts";
import type { Aggregate } from "./aggregate/aggregate.ts";
import { type AggregateOptions, Aggregator } from "./aggregate/aggregator.ts";
import { chooseEvent } from "./aggregate/event_choice.ts";
import { observeEvent } from "./observe.ts";
import type { PerftextSink } from "./perftext/reader.ts";
import { type RecordingFormat, recordingFormat } from "./stream/detect.ts";
import type { RecordingFacts } from "./stream/records.ts";

export interface ReadOptions extends AggregateOptions {
  /** What to read the input as if its content does not say. */
  fallback?: RecordingFormat;
}

/** One event of a recording in any of its forms. */
export async function observeRecording(input: Input, options: ReadOptions & { event?: string }): Promise<Observation> {
  const aggregate = await readRecording(input, options);
  return withCauses(aggregate, () => observeEvent(aggregate, chooseEvent(aggregate, options)));
}

/** Sums a recording in any of its forms. */
export async function readRecording(input: Input, options: ReadOptions = {}): Promise<Aggregate> {
  const format = recordingFormat(input.head) ?? (input.head.length > 0 ? options.fallback : undefined);
  if (format === undefined) throw wrongContent("a perf recording", input.head, input.name);
  if (format === "preaggregated" && (options.pid ?? options.process ?? options.thread) !== undefined) {
    throw new HotlensError("pre-aggregated text has no processes to choose from", { file: input.name });
  }
  if (format === "preaggregated") return await (await import("./preaggregated.ts")).readPreaggregated(input);
  const aggregator = new Aggregator(input.name, options);
  return aggregator.finish(format, await readRecords(input, format, aggregator));
}

/** Streams the samples and task records of a recording into a sink. */
export async function readRecords(
  input: Input,
  format: Exclude<RecordingFormat, "preaggregated">,
  sink: PerftextSink,
): Promise<RecordingFacts> {
  if (format === "perf.data") return await (await import("./data/reader.ts")).readPerfData(input, sink);
  if (format === "script") return await (await import("./script/reader.ts")).readScript(input, sink);
  return await (await import("./perftext/reader.ts")).readPerftext(input, sink);
}
