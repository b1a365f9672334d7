import { HotlensError } from "../io/error.ts";
import type { Input } from "../io/input.ts";
import { either, FLAG, oneOrMore, type OptionRules, TEXT, wholeFrom } from "../io/options.ts";
import type { Observation } from "../observation/observation.ts";
import type { OpenUnwinder } from "../observation/unwinder.ts";
import { isCallgrind } from "./callgrind/detect.ts";
import { isFolded } from "./folded/detect.ts";
import { isRecording } from "./perf/stream/detect.ts";
import type { TaskChoice } from "./perf/stream/task_filter.ts";
import { isPprof } from "./pprof/detect.ts";

/** What to take from a recording. */
export interface RecordingOptions extends TaskChoice {
  /**
   * The event, such as `cycles`, with or without its modifiers. Different events are never added together. The default is one
   * with branch records, then cycles, a clock, instructions, then the one with the most samples; a warning names it.
   * In a pprof file it is the type of sample.
   */
  event?: string;
  /** Takes the recorded file of the binary's name even if its build-id is another. */
  ignoreBuildId?: boolean;
  /** Whether to use branch records or each sample's own address. By default, branch records if there are any. */
  branches?: boolean;
}

const TASKS = oneOrMore(either(wholeFrom(0), TEXT));

export const RECORDING_OPTIONS: OptionRules<RecordingOptions> = {
  event: TEXT,
  pid: wholeFrom(0),
  process: TASKS,
  thread: TASKS,
  ignoreBuildId: FLAG,
  branches: FLAG,
};

/** A format that names its own modules, and so needs no binary to be read. */
export interface RecordingReader {
  /** From the start of a file, and its name. */
  detect(head: Uint8Array, name: string): boolean;
  read(input: Input, options: RecordingOptions & { openUnwinder?: OpenUnwinder }): Promise<Observation>;
}

/** Each is loaded when a file of its format comes. */
const READERS: readonly RecordingReader[] = [
  {
    detect: isCallgrind,
    read: withoutTasks(async (input, options) => (await import("./callgrind/read.ts")).readCallgrind(input, options)),
  },
  {
    detect: isRecording,
    read: async (input, options) => (await import("./perf/read.ts")).observeRecording(input, options),
  },
  {
    detect: isPprof,
    read: withoutTasks(async (input, options) => (await import("./pprof/reader.ts")).readPprof(input, options)),
  },
  { detect: isFolded, read: withoutTasks(async (input) => (await import("./folded/reader.ts")).readFolded(input)) },
];

/** For a format that is read whole, where a choice would silently do nothing. */
function withoutTasks(read: RecordingReader["read"]): RecordingReader["read"] {
  return (input, options) => {
    if ((options.pid ?? options.process ?? options.thread) === undefined) return read(input, options);
    throw new HotlensError("processes and threads can be chosen only in perf's recordings", { file: input.name });
  };
}

export function readerOf(head: Uint8Array, name: string): RecordingReader | undefined {
  return READERS.find(({ detect }) => detect(head, name));
}
