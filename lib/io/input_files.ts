/** Remembers the files that were read, so that no output takes the place of one by a slip. */
import { HotlensError } from "./error.ts";

interface InputFile {
  path: string;
  /** What it was read as, where a later output of the same kind may update it. */
  kind?: string;
}

/** By device and inode, which every path to a file shares. */
const inputs = new Map<string, InputFile>();
/** What this process wrote it may write again, as when a notebook's cell runs twice. */
const outputs = new Map<string, number | undefined>();

/** Every reader of a file calls this, with what `stat` gave. */
export function noteInput(path: string, info: Deno.FileInfo): void {
  const isKnown = inputs.get(identity(info))?.path === path;
  if (info.isFile && info.size > 0 && !isKnown) inputs.set(identity(info), { path });
}

/** Lets an output of this kind replace the input: a profile may be loaded, changed and saved to the same place. */
export function noteInputKind(path: string, kind: string): void {
  const input = inputs.get(identityAt(path) ?? "");
  if (input) input.kind = kind;
}

export function noteOutput(info: Deno.FileInfo): void {
  outputs.set(identity(info), info.mtime?.getTime());
}

/** Throws if `path` leads to a file that was read, unless that was read as the kind that the output `updates`. */
export function checkNotInput(path: string, updates?: string): void {
  const info = statAt(path);
  if (!info) return;
  const id = identity(info);
  const input = inputs.get(id);
  if (!input || (updates !== undefined && input.kind === updates)) return;
  // The inode of a deleted file is soon given to another.
  if (identityAt(input.path) !== id || (outputs.has(id) && outputs.get(id) === info.mtime?.getTime())) return;
  const which = input.path === path ? "an input" : `the input ${input.path}`;
  throw new HotlensError(`cannot write: it is ${which}, which would be lost; choose another name`, { file: path });
}

function identity({ dev, ino }: Deno.FileInfo): string {
  return `${dev}:${ino}`;
}

function identityAt(path: string): string | undefined {
  const info = statAt(path);
  return info && identity(info);
}

function statAt(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}
