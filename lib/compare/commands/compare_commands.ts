import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { HotlensError, systemError } from "../../io/error.ts";
import { writeOutput } from "../../io/output.ts";
import { compareAsText, compareFiles } from "../files/compare_files.ts";
import { CommandComparison, type CommandMismatch, type CommandRun } from "./command_comparison.ts";
import { type LogFilter, logTail, restoredLog, writeComparableLog } from "./logs.ts";
import { checkRunnable, runProcess } from "./process.ts";
import { type CommandLine, handBack, Workspace } from "./workspace.ts";

/** Options of {@link compareCommands}. */
export interface CompareCommandsOptions extends LogFilter {
  /** Runs the base command and then the other, which gives fairer timings. */
  sequential?: boolean;
  /** The limit for each command, in seconds; 0, the default, is none. Passing it is a mismatch. */
  timeout?: number;
  /** Whether to compare what they print; by default not. */
  compareLogs?: boolean;
  /** Whether to compare the files that they write; true by default. */
  compareOutputs?: boolean;
  /** As for {@link compareFiles}. */
  ignoreSections?: readonly string[];
  /** Where to write the base command's log if the two agree; `-` is standard output. */
  log?: string | URL;
  /** Keeps the temporary folder in every case. Otherwise only a mismatch other than a time-out keeps it. */
  keepFolder?: boolean;
  /** Ends both commands and all that they started, removes the temporary folder, and rejects with the reason. */
  signal?: AbortSignal;
  /** Hears each command line, with its temporary paths, just before it starts. */
  onStart?: (command: readonly string[]) => void;
  /** Hears of both runs when they have ended, before anything is compared or handed back. */
  onFinish?: (base: CommandRun, cmp: CommandRun) => void;
}

/**
 * Runs two commands side by side, and compares their exit statuses, the files that they write and, if asked, their logs.
 *
 * Each writes its outputs to a temporary folder of its own, so that files beside them are found too. Those of `base`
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
  base: CommandLine,
  cmp: CommandLine,
  options: CompareCommandsOptions = {},
): Promise<CommandComparison> {
  if (!((options.timeout ?? 0) >= 0)) throw new HotlensError(`timeout takes seconds, found ${options.timeout}`);
  checkRunnable(base[0]);
  checkRunnable(cmp[0]);
  const folder = makeFolder();
  let keep = options.keepFolder ?? false;
  try {
    const sides = [new Workspace(join(folder, "base"), base), new Workspace(join(folder, "cmp"), cmp)] as const;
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

type Pair<Item> = readonly [base: Item, cmp: Item];

function makeFolder(): string {
  try {
    return resolve(Deno.makeTempDirSync({ prefix: "hotlens-" }));
  } catch (error) {
    throw systemError(error, "create", "a temporary folder");
  }
}

/** Returns or throws only when no process is left. */
async function runBoth(sides: Pair<Workspace>, options: CompareCommandsOptions): Promise<Pair<CommandRun>> {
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

/** Compares what the two left behind, and gives the caller what the base command would have. */
async function settle(
  sides: Pair<Workspace>,
  [base, cmp]: Pair<CommandRun>,
  options: CompareCommandsOptions,
): Promise<CommandMismatch[]> {
  const mismatches: CommandMismatch[] = [];
  if (base.status !== cmp.status) mismatches.push({ kind: "status" });
  if (options.compareLogs) mismatches.push(...await logMismatches(sides, options));
  if (base.status === 0 && cmp.status === 0 && options.compareOutputs !== false) {
    mismatches.push(...await outputMismatches(sides, options));
  }
  for (const file of sides[0].writtenFiles()) {
    options.signal?.throwIfAborted();
    await handBack(file);
  }
  if (mismatches.length === 0 && options.log !== undefined) await writeOutput(options.log, restoredLog(sides[0]));
  return mismatches;
}

async function logMismatches(sides: Pair<Workspace>, filter: LogFilter): Promise<CommandMismatch[]> {
  const [base, cmp] = sides.map(({ logFile }) => `${logFile}.compared`);
  await writeComparableLog(sides[0], filter, base);
  await writeComparableLog(sides[1], filter, cmp);
  const comparison = await compareAsText(base, cmp);
  return comparison.equal ? [] : [{ kind: "log", comparison }];
}

async function outputMismatches(
  sides: Pair<Workspace>,
  { ignoreSections }: CompareCommandsOptions,
): Promise<CommandMismatch[]> {
  const [base, cmp] = sides.map((side) =>
    new Map(side.writtenFiles().filter((file) => file.compared).map((file) => [file.destination, file.temporary]))
  );
  const mismatches: CommandMismatch[] = [];
  for (const path of new Set([...base.keys(), ...cmp.keys()])) {
    const before = base.get(path), after = cmp.get(path);
    if (before === undefined || after === undefined) {
      mismatches.push({ kind: "missing", path, writtenBy: before === undefined ? "cmp" : "base" });
      continue;
    }
    const comparison = await compareFiles(before, after, { ignoreSections });
    if (!comparison.equal) mismatches.push({ kind: "output", path, comparison });
  }
  return mismatches;
}

/** Writing the log to a pipe that nobody reads waits for ever, and Ctrl-C must still work then. */
async function unlessAborted<Result>(work: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  const { promise: aborted, reject } = Promise.withResolvers<never>(), onAbort = () => reject(signal?.reason);
  signal?.addEventListener("abort", onAbort);
  try {
    return await Promise.race([work, aborted]);
  } finally {
    signal?.removeEventListener("abort", onAbort);
  }
}
