import type { FileComparison } from "../files/file_comparison.ts";

/** One of the two commands, after it ran. */
export interface CommandRun {
  /** The program and its arguments as they were run, with the temporary paths. */
  command: readonly string[];
  /** As a shell gives it: 128 plus the signal's number for a process that a signal ended. */
  status: number;
  /** Whether it was stopped for passing the time limit. */
  timedOut: boolean;
  /** Wall time. */
  seconds: number;
  /** Peak resident memory; 0 on a system that has neither GNU time nor `/proc`. */
  kilobytes: number;
  /** The last lines that it printed. */
  logTail: readonly string[];
}

/** One way in which two commands disagreed. `path` is the output's place as the caller named it. */
export type CommandMismatch =
  | { kind: "timeout" }
  | { kind: "status" }
  | { kind: "log"; comparison: FileComparison }
  | { kind: "missing"; path: string; writtenBy: "before" | "after" }
  | { kind: "output"; path: string; comparison: FileComparison };

/**
 * What {@link compareCommands} found.
 *
 * @example
 * ```ts
 * import { compareCommands } from "@hotlens/hotlens";
 *
 * const result = await compareCommands(["true"], ["false"]);
 * console.log(result.equal, result.mismatches, result.after.status); // false [ { kind: "status" } ] 1
 * await Deno.remove(result.folder!, { recursive: true });
 * ```
 */
export class CommandComparison {
  /** Whether the two agree in all that was compared. */
  readonly equal: boolean;
  /** The first command, whose files are handed back. */
  readonly before: CommandRun;
  /** The second command. */
  readonly after: CommandRun;
  /** Empty when they agree. */
  readonly mismatches: readonly CommandMismatch[];
  /** Holds both commands' logs and outputs, and is the caller's to remove. `null` when nothing was kept. */
  readonly folder: string | null;

  /** @internal */
  constructor(before: CommandRun, after: CommandRun, mismatches: readonly CommandMismatch[], folder: string | null) {
    this.equal = mismatches.length === 0;
    this.before = before;
    this.after = after;
    this.mismatches = mismatches;
    this.folder = folder;
  }
}
