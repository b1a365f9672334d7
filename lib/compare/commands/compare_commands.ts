import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { HotlensError, systemError } from "../../io/error.ts";
import { CALLBACK, checkOptions, FLAG, having, listOf, type OptionRules, PATH, TEXT } from "../../io/options.ts";
import { writeOutput } from "../../io/output.ts";
import { compareAsText, compareFiles } from "../files/compare_files.ts";
import { CommandComparison, type CommandMismatch, type CommandRun } from "./command_comparison.ts";
import { type LogFilter, logTail, restoredLog, writeComparableLog } from "./logs.ts";
import { checkRunnable, runProcess } from "./process.ts";
import { type CommandLine, handBack, Workspace } from "./workspace.ts";

/** Options of {@link compareCommands}. */
export interface CompareCommandsOptions {
  /** Runs the first command and then the other, which gives fairer timings. */
  sequential?: boolean;
  /** The limit for each command, in seconds; 0, the default, is none. Passing it is a mismatch. */
  timeout?: number;
  /** Whether to compare what they print; by default not. */
  compareLogs?: boolean;
  /** When logs are compared, a line that one of these matches is left out. */
  ignoreLines?: readonly RegExp[];
  /** When logs are compared, what one of these matches is left out of its line. */
  ignoreText?: readonly RegExp[];
  /** Whether to compare the files that they write; true by default. */
  compareOutputs?: boolean;
  /** As for {@link compareFiles}. */
  ignoreSections?: readonly string[];
  /** Where to write the first command's log if the two agree; `-` is standard output. */
  log?: string | URL;
  /** Keeps the temporary folder in every case. Otherwise only a mismatch other than a time-out keeps it. */
  keepFolder?: boolean;
  /** Ends both commands and all that they started, removes the temporary folder, and rejects with the reason. */
  signal?: AbortSignal;
  /** Hears each command line, with its temporary paths, just before it starts. */
  onStart?: (command: readonly string[]) => void;
  /** @internal Hears of both runs when they have ended, before anything is compared or handed back. */
  onFinish?: (before: CommandRun, after: CommandRun) => void;
}

const PATTERNS = listOf({ expected: "a regular expression", accepts: (value) => value instanceof RegExp });
const OPTIONS: OptionRules<CompareCommandsOptions> = {
  sequential: FLAG,
  timeout: { expected: "seconds", accepts: (value) => typeof value === "number" && value >= 0 },
  compareLogs: FLAG,
  ignoreLines: PATTERNS,
  ignoreText: PATTERNS,
  compareOutputs: FLAG,
  ignoreSections: listOf(TEXT),
  log: PATH,
  keepFolder: FLAG,
  signal: having("aborted", "an AbortSignal"),
  onStart: CALLBACK,
  onFinish: CALLBACK,
};

/**
 * Runs two commands side by side, and compares their exit statuses, the files that they write and, if asked, their logs.
 *
 * Each writes its outputs to a temporary folder of its own, so that files beside them are found too. Those of `before`
 * are then copied to the places that its arguments name, whether or not the two agree, unless time ran out. Files are
 * compared as by {@link compareFiles}, and not when both commands failed alike. Standard input is empty.
 *
 * @example
 * ```ts
 * import { compareCommands } from "@hotlens/hotlens";
 *
 * const output = `${await Deno.makeTempDir()}/sorted.fdata`;
 * const result = await compareCommands(
 *   ["sort", "examples/demo/v1.fdata", "-o", { output }],
 *   ["sort", "-r", "examples/demo/v1.fdata", "-o", { output }],
 * );
 * console.log(result.equal); // true: the same records in another order
 * ```
 */
export async function compareCommands(
  before: CommandLine,
  after: CommandLine,
  options: CompareCommandsOptions = {},
): Promise<CommandComparison> {
  checkOptions("compareCommands", options, OPTIONS);
  if (![before, after].every((command) => Array.isArray(command) && typeof command[0] === "string")) {
    throw new HotlensError('each command is a list of a program and its arguments, such as ["sort", "-r"]');
  }
  checkRunnable(before[0]);
  checkRunnable(after[0]);
  const folder = makeFolder();
  let keep = options.keepFolder ?? false;
  try {
    const sides = [new Workspace(join(folder, "base"), before), new Workspace(join(folder, "cmp"), after)] as const;
    const runs = await runBoth(sides, options);
    options.signal?.throwIfAborted();
    options.onFinish?.(...runs);
    if (runs.some((run) => run.timedOut)) {
      return new CommandComparison(...runs, [{ kind: "timeout" }], keep ? folder : null);
    }
    const mismatches = await unlessAborted(settle(sides, runs, options), options.signal);
    keep ||= mismatches.length > 0;
    return new CommandComparison(...runs, mismatches, keep ? folder : null);
  } finally {
    // A process that was just killed may finish creating a file while its folder is being emptied.
    if (!keep) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

type BothCommands<Item> = readonly [before: Item, after: Item];

function makeFolder(): string {
  try {
    return resolve(Deno.makeTempDirSync({ prefix: "hotlens-" }));
  } catch (error) {
    throw systemError(error, "create", "a temporary folder");
  }
}

/** Returns or throws only when no process is left. */
async function runBoth(
  sides: BothCommands<Workspace>,
  options: CompareCommandsOptions,
): Promise<BothCommands<CommandRun>> {
  const failure = new AbortController();
  const signal = AbortSignal.any(options.signal ? [options.signal, failure.signal] : [failure.signal]);
  const run = async (side: Workspace): Promise<CommandRun> => {
    options.onStart?.(side.command);
    const outcome = await runProcess(side.command, { logFile: side.logFile, timeout: options.timeout ?? 0, signal });
    return { command: side.command, ...outcome, logTail: logTail(side) };
  };
  if (options.sequential) return [await run(sides[0]), await run(sides[1])];
  const running = [run(sides[0]), run(sides[1])] as const;
  try {
    return await Promise.all(running);
  } catch (error) {
    failure.abort();
    await Promise.allSettled(running);
    throw error;
  }
}

/** Compares what the two left behind, and gives the caller what the first command would have. */
async function settle(
  sides: BothCommands<Workspace>,
  [before, after]: BothCommands<CommandRun>,
  options: CompareCommandsOptions,
): Promise<CommandMismatch[]> {
  const mismatches: CommandMismatch[] = [];
  if (before.status !== after.status) mismatches.push({ kind: "status" });
  if (options.compareLogs) mismatches.push(...await logMismatches(sides, options));
  if (before.status === 0 && after.status === 0 && options.compareOutputs !== false) {
    mismatches.push(...await outputMismatches(sides, options));
  }
  for (const file of sides[0].writtenFiles()) {
    options.signal?.throwIfAborted();
    await handBack(file);
  }
  if (mismatches.length === 0 && options.log !== undefined) await writeOutput(options.log, restoredLog(sides[0]));
  return mismatches;
}

async function logMismatches(sides: BothCommands<Workspace>, filter: LogFilter): Promise<CommandMismatch[]> {
  const [before, after] = sides.map(({ logFile }) => `${logFile}.compared`);
  await writeComparableLog(sides[0], filter, before);
  await writeComparableLog(sides[1], filter, after);
  const comparison = await compareAsText(before, after);
  return comparison.equal ? [] : [{ kind: "log", comparison }];
}

async function outputMismatches(
  sides: BothCommands<Workspace>,
  { ignoreSections }: CompareCommandsOptions,
): Promise<CommandMismatch[]> {
  const [before, after] = sides.map((side) =>
    new Map(side.writtenFiles().filter((file) => file.compared).map((file) => [file.destination, file.temporary]))
  );
  const mismatches: CommandMismatch[] = [];
  for (const path of new Set([...before.keys(), ...after.keys()])) {
    const first = before.get(path);
    const second = after.get(path);
    if (first === undefined || second === undefined) {
      mismatches.push({ kind: "missing", path, writtenBy: first === undefined ? "after" : "before" });
      continue;
    }
    const comparison = await compareFiles(first, second, { ignoreSections });
    if (!comparison.equal) mismatches.push({ kind: "output", path, comparison });
  }
  return mismatches;
}

/** Writing the log to a pipe that nobody reads waits for ever, and Ctrl-C must still work then. */
async function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  const { promise: aborted, reject } = Promise.withResolvers<never>();
  const onAbort = () => reject(signal?.reason);
  signal?.addEventListener("abort", onAbort);
  try {
    return await Promise.race([work, aborted]);
  } finally {
    signal?.removeEventListener("abort", onAbort);
  }
}
