/** Runs the commands that are measured, and the tools that measure them. */
import { logTail } from "../compare/commands/logs.ts";
import { checkRunnable, findOnPath, runProcess } from "../compare/commands/process.ts";
import { HotlensError } from "../io/error.ts";
import { decodeText } from "../io/text.ts";

/** Words that mean the same with and without a shell. */
const PLAIN = /^ *[\w@%+:,./-]+( +[\w@%+:,./=-]+)* *$/;

const SIGRTMAX = 64;

/** A line for the shell, or a program and its arguments. */
export type RecordedCommand = string | readonly string[];

/** A plain line is run without a shell, whose start would be measured too. */
export function wordsOf(command: RecordedCommand): readonly string[] {
  if (typeof command === "string" && !PLAIN.test(command)) return ["/bin/sh", "-c", command];
  const words = typeof command === "string" ? command.trim().split(/ +/) : command;
  // The shell's own commands have no path.
  if (typeof command === "string" && findOnPath(words[0])?.includes("/") === false) return ["/bin/sh", "-c", command];
  checkRunnable(words[0]);
  return words;
}

export function textOf(command: RecordedCommand): string {
  return typeof command === "string" ? command : command.join(" ");
}

export function requireTool(name: string, remedy: string): void {
  if (!findOnPath(name)) throw new HotlensError(`${name} is not installed; ${remedy}`);
}

/** How a program ended. */
export interface Ending {
  status: number;
  nanoseconds: number;
  /** The last lines that it wrote. */
  tail: string[];
}

/** Runs programs one after another. Their input is empty, and nothing that they start outlives them. */
export class Runner {
  readonly #logFile: string;
  readonly #signal: AbortSignal;

  constructor(logFile: string, signal: AbortSignal) {
    this.#logFile = logFile;
    this.#signal = signal;
  }

  async attempt(words: readonly string[]): Promise<Ending> {
    const logFile = this.#logFile;
    Deno.writeFileSync(logFile, new Uint8Array(0));
    const { status, seconds } = await runProcess(words, {
      logFile,
      timeout: 0,
      signal: this.#signal,
      isMeasured: true,
    });
    this.#signal.throwIfAborted();
    return { status, nanoseconds: Math.round(seconds * 1e9), tail: logTail({ logFile, pathReplacements: [] }) };
  }

  /** All that the last program wrote. */
  output(): string {
    return decodeText(Deno.readFileSync(this.#logFile));
  }

  /** `subject` names the command in the error if it fails. */
  async run(words: readonly string[], subject: string): Promise<Ending> {
    const ending = await this.attempt(words);
    if (ending.status !== 0) throw failure(subject, ending);
    return ending;
  }
}

export function failure(subject: string, { status, tail }: Ending, remedy = ""): HotlensError {
  const isSignal = status > 128 && status <= 128 + SIGRTMAX;
  const how = isSignal ? `was ended by signal ${status - 128}` : `failed with exit status ${status}`;
  const output = tail.length > 0 ? ` Its output ends:\n${tail.map((line) => `  ${line}`).join("\n")}` : "";
  return new HotlensError(`${subject} ${how}${remedy}.${output}`);
}
