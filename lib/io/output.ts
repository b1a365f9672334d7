import { showControlsInLines } from "./control_characters.ts";
import { systemError } from "./error.ts";
import { sourceName } from "./input.ts";
import { checkNotInput, noteOutput } from "./input_files.ts";
import { decodeText, encodeText } from "./text.ts";

/** Where output goes: a path (`-` is standard output) or a `file:` URL. */
export type Destination = string | URL;

export type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Told of a temporary file before it is made. What it returns is disposed of once that file is renamed or removed. */
export type TemporaryFileGuard = (path: string) => Disposable;

export interface OutputOptions {
  /** The kind of profile that is written. It may replace an input of its own kind, and no other. */
  updates?: string;
  /** For another program's output: it gets that file's mode, and replaces whatever the program would have. */
  copyOf?: Deno.FileInfo;
}

/** Large buffers are written in pieces, so that a copy of one stays small. */
const PIECE_BYTES = 1 << 22;

let guard: TemporaryFileGuard | undefined;
let keepsColors = false;

/** For a front that colours what it prints, and has escaped the names in that itself. */
export function allowColors(): void {
  keepsColors = true;
}

/** For a front that wants to remove the temporary file when a signal ends the process in the middle of a write. */
export function guardTemporaryFiles(callback: TemporaryFileGuard | undefined): void {
  guard = callback;
}

/**
 * Writes all of `content` or nothing: a regular file is written beside its place and renamed, so that a failure
 * leaves the previous one whole. Standard output, pipes and devices are written directly. A reader that closes
 * standard output early, as `head` does, is no error. A file that this process has read is not replaced, and a
 * terminal gets no control characters.
 */
export async function writeOutput(
  destination: Destination,
  content: Content,
  { updates, copyOf }: OutputOptions = {},
): Promise<void> {
  const path = destination === "-" ? "<stdout>" : sourceName(destination);
  try {
    if (destination === "-") return await writeAll(Deno.stdout, content);
    const check = () => copyOf ?? checkNotInput(path, updates);
    check();
    const existing = await Deno.stat(path).catch(() => undefined);
    if (existing && (!existing.isFile || isDescriptorPath(path))) {
      using file = await Deno.open(path, { write: true, append: existing.isFile });
      return await writeAll(file, content);
    }
    await replaceFile(await followLinks(path), content, copyOf ?? existing, check);
  } catch (error) {
    if (destination === "-" && error instanceof Deno.errors.BrokenPipe) return;
    throw error instanceof ContentFailure ? error.cause : systemError(error, "write", path);
  }
}

/** Whether two outputs would be written to one place, though it may not exist yet. */
export async function isSameDestination(a: string, b: string): Promise<boolean> {
  const { basename, dirname } = await import("node:path");
  const place = async (path: string) => {
    const target = await followLinks(path);
    return `${await Deno.realPath(dirname(target)).catch(() => dirname(target))}/${basename(target)}`;
  };
  return await place(a) === await place(b);
}

/** `/dev/stdout` may lead to a regular file that the shell holds open, which a rename would take from it. */
function isDescriptorPath(path: string): boolean {
  return /^\/(dev\/(stdout|stderr|fd\/)|proc\/self\/fd\/)/.test(path);
}

async function followLinks(path: string): Promise<string> {
  const MAX_LINKS = 40;
  for (let links = 0, target; links < MAX_LINKS && (target = await Deno.readLink(path).catch(() => ""));) {
    const { dirname, resolve } = await import("node:path");
    path = resolve(await Deno.realPath(dirname(path)), target);
    links++;
  }
  return path;
}

/** The new file gets the permissions of `model`. `check` runs last of all, since making the content may read files. */
async function replaceFile(
  path: string,
  content: Content,
  model: Deno.FileInfo | undefined,
  check: () => void,
): Promise<void> {
  // Loading node:path for this would take 30 ms.
  const temporary = path.replace(/[^/\\]*$/, (name) => `.${name.slice(0, 60)}.${crypto.randomUUID().slice(0, 8)}.tmp`);
  using _guarded = guard?.(temporary);
  try {
    {
      using file = await Deno.open(temporary, { write: true, createNew: true, mode: model ? 0o600 : 0o666 });
      await writeBehind(file, content);
    }
    if (model && Deno.build.os !== "windows") await copyPermissions(model, temporary);
    check();
    noteOutput(await Deno.stat(temporary));
    await Deno.rename(temporary, path);
  } catch (error) {
    await Deno.remove(temporary).catch(() => {});
    throw error;
  }
}

async function copyPermissions({ mode, gid }: Deno.FileInfo, path: string): Promise<void> {
  const GROUP_BITS = 0o070;
  const hasGroup = (await Deno.stat(path)).gid === gid ||
    await Deno.chown(path, null, gid).then(() => true, () => false);
  // What was granted to one group must not pass to another, which gets no more than everybody had.
  const withheld = hasGroup ? 0 : GROUP_BITS & ~(mode! << 3);
  await Deno.chmod(path, mode! & 0o7777 & ~withheld);
}

/** Marks an error of whatever produces the content, which is not to be reported as a failure to write. */
class ContentFailure extends Error {}

async function* partsOf(content: Content): AsyncGenerator<string | Uint8Array> {
  try {
    yield* typeof content === "string" || content instanceof Uint8Array ? [content] : content;
  } catch (cause) {
    throw new ContentFailure("", { cause });
  }
}

type Sink = Pick<Deno.FsFile, "write" | "isTerminal">;

async function writeAll(sink: Sink, content: Content): Promise<void> {
  const isTerminal = sink.isTerminal();
  for await (let part of partsOf(content)) {
    if (isTerminal) part = showControlsInLines(typeof part === "string" ? part : decodeText(part), keepsColors);
    await writeBytes(sink, typeof part === "string" ? encodeText(part) : part);
  }
}

/** Makes each piece while another thread writes a copy of the one before. */
async function writeBehind(sink: Sink, content: Content): Promise<void> {
  const copy = new Uint8Array(PIECE_BYTES);
  let writing = Promise.resolve();
  try {
    for await (const part of partsOf(content)) {
      const bytes = typeof part === "string" ? encodeText(part) : part;
      for (let at = 0; at < bytes.length; at += PIECE_BYTES) {
        const piece = bytes.subarray(at, at + PIECE_BYTES);
        await writing;
        copy.set(piece);
        writing = writeBytes(sink, copy.subarray(0, piece.length));
        // Its failure is taken up by the next `await`.
        writing.catch(() => {});
      }
    }
  } finally {
    await writing;
  }
}

async function writeBytes(sink: Sink, bytes: Uint8Array): Promise<void> {
  for (let at = 0; at < bytes.length;) at += await sink.write(bytes.subarray(at, at + PIECE_BYTES));
}
