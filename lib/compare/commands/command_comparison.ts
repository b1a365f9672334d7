import type { FileComparison } from "../files/file_comparison.ts";
import type { ProcessOutcome } from "./process.ts";

/** One of the two commands, after it ran. */
export interface CommandRun extends ProcessOutcome {
  /** The program and its arguments as they were run, with the temporary paths. */
  command: readonly string[];
  /** The last lines that it printed. */
  logTail: readonly string[];
}

/** One way in which two commands disagreed. `path` is the output's place as the caller named it. */
export type CommandMismatch =
  | { kind: "timeout" }
  | { kind: "status" }
  | { kind: "log"; comparison: FileComparison }
  | { kind: "missing"; path: string; writtenBy: "base" | "cmp" }
  | { kind: "output"; path: string; comparison: FileComparison };

/**
 * What {@link compareCommands} found.
 *
 * @example
 * ```ts
 * import { compareCommands } from "@hotlens/hotlens";
 *
 * const result = await compareCommands(["true"], ["false"]);
 * console.log(result.equal, result.mismatches, result.cmp.status); // false [ { kind: "status" } ] 1
 * await Deno.remove(result.folder!, { recursive: true });
 * ```
 */
export class CommandComparison {
  /** Whether the two agree in all that was compared. */
  readonly equal: boolean;
  /** The first command, whose files are handed back. */
  readonly base: CommandRun;
  /** The second command. */
  readonly cmp: CommandRun;
  /** Empty when they agree. */
  readonly mismatches: readonly CommandMismatch[];
  /** Holds both commands' logs and outputs, and is the caller's to remove. `null` when nothing was kept. */
  readonly folder: string | null;

  /** @internal */
  constructor(base: CommandRun, cmp: CommandRun, mismatches: readonly CommandMismatch[], folder: string | null) {
    this.equal = mismatches.length === 0;
    this.base = base;
    this.cmp = cmp;
    this.mismatches = mismatches;
    this.folder = folder;
  }
}
