import { showControlsInLines } from "./control_characters.ts";

/** Where in an input a fault lies. Text has lines, counted from 1; binary formats have byte offsets. */
export interface ErrorPlace {
  /** The input's name, as the user gave it. */
  file?: string;
  /** The line, counted from 1. */
  line?: number;
  /** The distance in bytes from the start of the file. */
  offset?: number;
}

/**
 * The one error that hotlens throws for bad input. Its message starts with the file and the place.
 *
 * @example
 * ```ts
 * import { HotlensError, loadProfile } from "@hotlens/hotlens";
 *
 * try {
 *   await loadProfile("no-such.fdata");
 * } catch (error) {
 *   if (!(error instanceof HotlensError)) throw error;
 *   console.log(error.file, error.reason);
 * }
 * ```
 */
export class HotlensError extends Error {
  /** Always `"HotlensError"`. */
  override readonly name: string = "HotlensError";
  /** The message without the place. */
  readonly reason: string;
  /** The input at fault, where there is one. */
  readonly file: string | undefined;
  /** The line of a text input, counted from 1. */
  readonly line: number | undefined;
  /** The byte offset in a binary input. */
  readonly offset: number | undefined;

  /** `reason` says what was expected and what was found. */
  constructor(reason: string, place: ErrorPlace = {}) {
    // An error that nobody catches is printed as it is.
    super(showControlsInLines(placePrefix(place) + reason));
    this.reason = reason;
    this.file = place.file;
    this.line = place.line;
    this.offset = place.offset;
  }
}

/** For gzip data that lacks its end. What came before has been handed on, though without a checksum to vouch for it. */
export class GzipCutShort extends HotlensError {}

/** `file:12: ` or `file: byte 48: `: how errors and warnings begin. */
export function placePrefix({ file, line, offset }: ErrorPlace): string {
  if (line !== undefined) return file === undefined ? `line ${line}: ` : `${file}:${line}: `;
  return (file === undefined ? "" : `${file}: `) + (offset === undefined ? "" : `byte ${offset}: `);
}

/** Restates an error of the operating system as ours. `action` is a verb, such as "read". */
export function systemError(error: unknown, action: string, file: string): HotlensError {
  if (error instanceof HotlensError) return error;
  let cause = error instanceof Error ? error.message.replace(/ \(os error \d+\).*/s, "") : String(error);
  if (error instanceof Deno.errors.NotFound) cause = "no such file or folder";
  if (error instanceof Deno.errors.IsADirectory) cause = "it is a folder, not a file";
  return new HotlensError(`cannot ${action}: ${cause}`, { file });
}

/** Adds an input's warnings to an error that `work` throws: that the file is cut short, say, may be its cause. */
export function withCauses<Result>(
  { file, warnings }: { file: string; warnings: readonly string[] },
  work: () => Result,
): Result {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof HotlensError) || warnings.length === 0) throw error;
    throw new HotlensError([error.reason, ...warnings].join("\n"), { file });
  }
}

/** A list of names for a message. */
export function firstFew(names: readonly string[]): string {
  return names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
}

/** Shortens a piece of input for a message, and quotes it so that control characters show as escapes. */
export function quoted(text: string): string {
  return JSON.stringify(text.length > 100 ? `${text.slice(0, 100)}…` : text);
}
