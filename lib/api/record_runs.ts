import { checkedLimit } from "../diff/gate.ts";
import { HotlensError } from "../io/error.ts";
import { sourceName } from "../io/input.ts";
import {
  ANYTHING,
  checkOptions,
  described,
  FLAG,
  having,
  type OptionRules,
  PATH,
  PROGRESS_OPTIONS,
  TEXT,
  wholeFrom,
} from "../io/options.ts";
import type { ProgressOptions } from "../io/progress.ts";
import type { Observation } from "../observation/observation.ts";
import type { RecordedCommand } from "../record/process.ts";
import type { BySide, SideName } from "../stats/sides.ts";
import { type LoadRunOptions, observeFile, runOf } from "./load_run.ts";
import type { Run } from "./run.ts";

/** Options for `recordRuns`. */
export interface RecordRunsOptions extends ProgressOptions {
  /** Counts instructions with callgrind, in the place of sampling time with perf. */
  exact?: boolean;
  /** How often each command is recorded. By default, until the answer is clear; with `exact`, once. */
  runs?: number;
  /** The seconds after which no more runs are begun; 40 by default. Two of each command are always made. */
  maxTime?: number;
  /** A folder to keep the recordings in, under `before` and `after`, for `loadRun`. */
  keep?: string | URL;
  /** The limit that you will give to `gate`, such as `"2%"`. Recording then goes on until its verdict is clear. */
  failAbove?: number | string;
  /** The event that perf samples, such as `cycles`. By default it is time. */
  event?: string;
  /** For commands that run for a fixed time: finds in their output the operations done. Costs are then for one. */
  operations?: RegExp;
  /** The folder that holds the old build's sources. By default they are where the debug information says. */
  beforeSourceFolder?: string | URL;
  /** The same for the new build. */
  afterSourceFolder?: string | URL;
  /** Ends the commands, and removes their recordings. */
  signal?: AbortSignal;
}

const OPTIONS: OptionRules<RecordRunsOptions> = {
  exact: FLAG,
  runs: wholeFrom(1),
  maxTime: { expected: "seconds above 0", accepts: (value) => typeof value === "number" && value > 0 },
  keep: PATH,
  failAbove: ANYTHING,
  event: TEXT,
  operations: having("exec", "a regular expression"),
  beforeSourceFolder: PATH,
  afterSourceFolder: PATH,
  signal: having("aborted", "an AbortSignal"),
  ...PROGRESS_OPTIONS,
};

/**
 * Records two commands in turn, and gives their runs, with costs for one run of each. A command is a line for the
 * shell, or a list of a program and its arguments. Its input is empty and its output is dropped; if it fails, that is an
 * error which shows the end of its output. It needs perf, or valgrind for `exact`.
 *
 * @example
 * ```ts ignore
 * import { diff, recordRuns } from "@hotlens/hotlens";
 *
 * const { before, after } = await recordRuns("./old/app 60", "./new/app 60");
 * console.log(diff(before, after));
 * ```
 */
export async function recordRuns(
  before: string | readonly string[],
  after: string | readonly string[],
  options: RecordRunsOptions = {},
): Promise<{ before: Run; after: Run }> {
  checkOptions("recordRuns", options, OPTIONS);
  const loadOptions = (side: SideName) => ({
    sourceFolder: options[`${side}SourceFolder`],
    onProgress: options.onProgress,
  });
  const [old, current] = await recordAndLoad({ before, after }, options, loadOptions);
  return { before: old, after: current };
}

/** A run for each command that is given, the old one first. */
export async function recordAndLoad(
  commands: Partial<BySide<RecordedCommand>>,
  options: RecordRunsOptions,
  loadOptions: (side: SideName) => LoadRunOptions,
): Promise<Run[]> {
  Object.values(commands).forEach(checkCommand);
  const { exact, event, keep, failAbove } = options;
  if (exact && event !== undefined) throw new HotlensError("exact counts are of instructions, so they take no event");
  const plan = {
    ...options,
    keep: keep === undefined ? undefined : sourceName(keep),
    limit: failAbove === undefined ? undefined : checkedLimit(failAbove),
  };
  const { recordCommands } = await import("../record/record_commands.ts");
  const observe = (file: string) => observeFile(file, { ...loadOptions("before"), event: undefined, onProgress() {} });
  const recorded = await recordCommands(commands, observe, plan);
  const runs: Run[] = [];
  for (const [side, observations] of Object.entries<Observation[]>(recorded)) {
    if (observations.length > 0) runs.push(await runOf(observations, undefined, loadOptions(side as SideName)));
  }
  return runs;
}

function checkCommand(command: unknown): void {
  const words = [command].flat();
  if (words.every((word) => typeof word === "string") && words[0]?.trim()) return;
  throw new HotlensError(`expected a command such as "./app 60" or ["./app", "60"], found ${described(command)}`);
}
