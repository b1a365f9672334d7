import { type ElfFile, PT_LOAD } from "../elf/elf_file.ts";
import { HotlensError } from "../io/error.ts";
import type { Input } from "../io/input.ts";
import type { Aggregate } from "../recording/perf/aggregate/aggregate.ts";
import { chooseEvent, type EventChoice } from "../recording/perf/aggregate/event_choice.ts";
import { BinaryLocations } from "../recording/perf/placement.ts";
import { readRecording } from "../recording/perf/read.ts";
import type { RecordingFormat } from "../recording/perf/stream/detect.ts";

/** What to take from a perf recording. */
export interface RecordingOptions {
  /**
   * The event, such as `cycles`, with or without its modifiers. Events are never added together. The default is one
   * with branch records, then cycles, a clock, instructions, then the one with the most samples; a warning names it.
   */
  event?: string;
  /** Only the samples of this process. */
  pid?: number;
  /** Takes the recorded file of the binary's name even if its build-id is another. */
  ignoreBuildId?: boolean;
  /** Whether to use branch records or each sample's own address. By default, branch records if there are any. */
  branches?: boolean;
}

/** A recording with one event chosen and the binary found in it. */
export interface PlacedRecording extends EventChoice {
  aggregate: Aggregate;
  placement: BinaryLocations;
}

/** Throws unless some of the event fell in the binary's code. */
export async function placeRecording(
  elf: ElfFile,
  input: Input,
  options: RecordingOptions,
  fallback?: RecordingFormat,
): Promise<PlacedRecording> {
  const { pid, branches } = options;
  const file = input.name;
  if (elf.base !== 0n) {
    throw new HotlensError(`recordings cannot be laid on a kernel image, as ${elf.name} is`, { file });
  }
  const aggregate = await readRecording(input, { pid, branches, fallback, dataReach: imageSize(elf) });
  try {
    if (pid !== undefined && aggregate.format === "preaggregated") {
      throw new HotlensError("pre-aggregated text has no processes to choose from", { file });
    }
    const choice = chooseEvent(aggregate, options);
    const placement = new BinaryLocations(aggregate, elf, options);
    const warnings = [...aggregate.warnings, ...choice.warnings, ...placement.warnings];
    const recording = { ...choice, aggregate, placement, warnings };
    if (touchesBinary(recording)) return recording;
    const what = `${choice.branches ? "branch" : "sample"}${choice.event.name && ` of ${choice.event.name}`}`;
    throw new HotlensError(`no ${what} is in the code of ${elf.name}: ${placement.describeContent()}`, { file });
  } catch (error) {
    // That the recording is cut short, say, may be the cause.
    if (!(error instanceof HotlensError) || aggregate.warnings.length === 0) throw error;
    throw new HotlensError([error.reason, ...aggregate.warnings].join("\n"), { file });
  }
}

function imageSize({ segments }: ElfFile): number {
  const loads = segments.filter(({ type }) => type === PT_LOAD);
  return loads.reduce((size, { address, memorySize }) => Math.max(size, address + memorySize - loads[0].address), 0);
}

function touchesBinary({ event, branches, placement }: PlacedRecording): boolean {
  for (const { a, b } of branches ? event.traces : event.samples) {
    if (placement.holds(a) || placement.holds(b)) return true;
  }
  return false;
}
