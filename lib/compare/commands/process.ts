import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, existsSync, openSync } from "node:fs";
import { constants } from "node:os";
import { HotlensError, systemError } from "../../io/error.ts";
import { decodeText } from "../../io/text.ts";
import type { CommandRun } from "./command_comparison.ts";

/** How a process ended, and what it cost. */
export type ProcessOutcome = Omit<CommandRun, "command" | "logTail">;

export interface ProcessOptions {
  /** Receives standard output and standard error. A file never fills up as a pipe does, and keeps their order. */
  logFile: string;
  /** In seconds; 0 is no limit. */
  timeout: number;
  signal: AbortSignal;
  /** GNU time's path. Where it is missing, memory is sampled from `/proc`, which can miss a peak just before the end. */
  gnuTime?: string;
  /** For a program that is being profiled: its memory is not watched, and what it leaves running is ended. */
  isMeasured?: boolean;
}

const MEMORY_POLL_MS = 10;
/** A longer delay overflows `setTimeout`, which then fires at once. */
const MAX_DELAY_MS = 2 ** 31 - 1;

/** Runs a program in a process group of its own, so that a time-out or an abort also ends whatever it started. */
export async function runProcess(command: readonly string[], options: ProcessOptions): Promise<ProcessOutcome> {
  const { logFile, timeout, signal, isMeasured, gnuTime = "/usr/bin/time" } = options;
  signal.throwIfAborted();
  const usageFile = !isMeasured && Deno.build.os === "linux" && existsSync(gnuTime) ? `${logFile}.memory` : undefined;
  const start = performance.now();
  const child = spawnLogged(usageFile ? [gnuTime, "-f", "%M", "-o", usageFile, "--", ...command] : command, logFile);
  const kill = () => killGroup(child);
  let timedOut = false;
  let kilobytes = 0;
  const limit = timeout > 0 && timeout * 1000 < MAX_DELAY_MS
    ? setTimeout(() => {
      timedOut = true;
      kill();
    }, timeout * 1000)
    : undefined;
  const poll = usageFile || isMeasured
    ? undefined
    : setInterval(() => kilobytes = peakMemory(child) ?? kilobytes, MEMORY_POLL_MS);
  signal.addEventListener("abort", kill);
  try {
    const status = await new Promise<number>((resolve, reject) => {
      child.on("error", (error) => reject(systemError(error, "run", command[0])));
      child.on("exit", (code, name) => resolve(code ?? 128 + constants.signals[name!]));
    });
    const seconds = (performance.now() - start) / 1000;
    return { status, timedOut, seconds, kilobytes: usageFile ? takeReportedMemory(usageFile) : kilobytes };
  } finally {
    if (isMeasured) kill();
    clearTimeout(limit);
    clearInterval(poll);
    signal.removeEventListener("abort", kill);
  }
}

/** GNU time turns a program that cannot start into an exit status, and two of those would pass for agreement. */
export function checkRunnable(program: string): void {
  if (!program.includes("/")) {
    if (findOnPath(program)) return;
    throw new HotlensError("cannot run: no program of this name is on PATH", { file: program });
  }
  let info: Deno.FileInfo;
  try {
    info = Deno.statSync(program);
  } catch (error) {
    throw systemError(error, "run", program);
  }
  if (info.isDirectory) throw new HotlensError("cannot run: it is a folder, not a program", { file: program });
  if (!((info.mode ?? 0o111) & 0o111)) throw new HotlensError("cannot run: it is not executable", { file: program });
}

/** Where the system finds a program that is named without a folder. */
export function findOnPath(name: string): string | undefined {
  const lookUp = new Deno.Command("/bin/sh", { args: ["-c", 'command -v -- "$0"', name], stderr: "null" }).outputSync();
  return lookUp.success ? decodeText(lookUp.stdout).replace(/\n$/, "") : undefined;
}

function spawnLogged([program, ...args]: readonly string[], logFile: string): ChildProcess {
  // Deno.Command cannot send a child's output to a file.
  const log = openSync(logFile, "a");
  try {
    return spawn(program, args, { stdio: ["ignore", log, log], detached: true });
  } finally {
    closeSync(log);
  }
}

function killGroup({ pid }: ChildProcess): void {
  try {
    if (pid) Deno.kill(-pid, "SIGKILL");
  } catch (error) {
    if (!(error instanceof Deno.errors.NotFound)) throw error;
  }
}

function peakMemory({ pid }: ChildProcess): number | undefined {
  try {
    return Number(/^VmHWM:\s*(\d+)/m.exec(Deno.readTextFileSync(`/proc/${pid}/status`))?.[1]) || undefined;
  } catch {
    return undefined;
  }
}

/** The figure is the last line, after any remark on the exit status. A time that was killed wrote none. */
function takeReportedMemory(usageFile: string): number {
  if (!existsSync(usageFile)) return 0;
  const report = Deno.readTextFileSync(usageFile);
  Deno.removeSync(usageFile);
  return Number(/^(\d+)\s*$/m.exec(report)?.[1] ?? 0);
}
