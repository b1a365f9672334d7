import { Buffer } from "node:buffer";
import { basename } from "node:path";
import { openInput } from "../../io/input.ts";
import { writeOutput } from "../../io/output.ts";
import { concatBytes, decodeText, encodeText } from "../../io/text.ts";
import type { Workspace } from "./workspace.ts";

const NEWLINE = 10;
/** A line is held back until it ends, unless it grows past this. */
const LONGEST_HELD_LINE = 1 << 20;
const TAIL_BYTES = 4096;
const TAIL_LINES = 10;

/** The log as the caller would have seen it, with its own paths for the temporary ones. Any bytes, of any length. */
export async function* restoredLog(workspace: Workspace): AsyncGenerator<Uint8Array> {
  await using log = await openInput(workspace.logFile, { raw: true, onProgress: () => {} });
  const replacements = workspace.pathReplacements.map((pair) => pair.map(encodeText));
  const restore = (bytes: Uint8Array) => replacements.reduce((text, [from, to]) => replaceAll(text, from, to), bytes);
  const paths = replacements.map(([from]) => from);
  let held: Uint8Array = new Uint8Array(0);
  for await (const chunk of log.chunks()) {
    const bytes = concatBytes([held, chunk]);
    let end = bytes.lastIndexOf(NEWLINE) + 1;
    if (bytes.length - end > LONGEST_HELD_LINE) end = cutOutside(bytes, paths);
    yield restore(bytes.subarray(0, end));
    held = bytes.slice(end);
  }
  yield restore(held);
}

/** What to leave out when logs are compared. */
export interface LogFilter {
  /** A line that one of these matches is left out. */
  ignoreLines?: readonly RegExp[];
  /** What one of these matches is left out of its line. */
  ignoreText?: readonly RegExp[];
}

/** Writes the log less what the filter names, and less the program's own name at the start of its messages. */
export async function writeComparableLog(workspace: Workspace, filter: LogFilter, path: string): Promise<void> {
  const [program] = workspace.command;
  const signatures = [`${program}: `, `${basename(program)}: `];
  const masks = (filter.ignoreText ?? []).map((pattern) => new RegExp(pattern, `${pattern.flags.replace("g", "")}g`));
  const isKept = (line: string) => (filter.ignoreLines ?? []).every((pattern) => line.search(pattern) < 0);
  const masked = (line: string) => {
    const signature = signatures.find((start) => line.startsWith(start));
    const unsigned = signature ? `PROGRAM: ${line.slice(signature.length)}` : line;
    return masks.reduce((text, mask) => text.replace(mask, ""), unsigned);
  };
  async function* kept(): AsyncGenerator<string> {
    for await (const part of restoredLog(workspace)) {
      const lines = decodeText(part).split("\n");
      const unfinished = lines.pop()!;
      yield lines.filter(isKept).map((line) => `${masked(line)}\n`).join("");
      if (isKept(unfinished)) yield masked(unfinished);
    }
  }
  await writeOutput(path, kept());
}

/** The last lines of a log, which usually say why a program failed. */
export function logTail({ logFile, pathReplacements }: Pick<Workspace, "logFile" | "pathReplacements">): string[] {
  using file = Deno.openSync(logFile);
  const start = Math.max(0, file.statSync().size - TAIL_BYTES);
  const bytes = new Uint8Array(TAIL_BYTES);
  file.seekSync(start, Deno.SeekMode.Start);
  const text = decodeText(bytes, 0, file.readSync(bytes) ?? 0);
  const lines = pathReplacements.reduce((log, [from, to]) => log.replaceAll(from, () => to), text).split("\n");
  return lines.slice(start > 0 ? 1 : 0).filter((line) => line.trim() !== "").slice(-TAIL_LINES);
}

function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

function replaceAll(bytes: Uint8Array, from: Uint8Array, to: Uint8Array): Uint8Array {
  const parts: Uint8Array[] = [];
  const haystack = asBuffer(bytes);
  let done = 0;
  for (let at; (at = haystack.indexOf(from, done)) >= 0; done = at + from.length) {
    parts.push(bytes.subarray(done, at), to);
  }
  return concatBytes([...parts, bytes.subarray(done)]);
}

/** A place near the end of `bytes` that lies within none of the paths, whatever follows. */
function cutOutside(bytes: Uint8Array, paths: readonly Uint8Array[]): number {
  const longest = Math.max(0, ...paths.map(({ length }) => length));
  const cut = bytes.length - longest;
  const starts = paths.map((path) => asBuffer(bytes).indexOf(path, cut - path.length + 1));
  return Math.min(cut, ...starts.filter((start) => start >= 0));
}
