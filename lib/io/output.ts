import { systemError } from "./error.ts";
import { sourceName } from "./input.ts";
import { encodeText } from "./text.ts";

/** Where output goes: a path (`-` is standard output) or a `file:` URL. */
export type Destination = string | URL;

export type Content = string | Uint8Array | Iterable<string | Uint8Array> | AsyncIterable<string | Uint8Array>;

/** Told of a temporary file before it is made. What it returns is disposed of once that file is renamed or removed. */
export type TemporaryFileGuard = (path: string) => Disposable;

let guard: TemporaryFileGuard | undefined;

/** For a front that wants to remove the temporary file when a signal ends the process in the middle of a write. */
export function guardTemporaryFiles(callback: TemporaryFileGuard | undefined): void {
  guard = callback;
}

/**
 * Writes all of `content` or nothing: a regular file is written beside its place and renamed, so that a failure
 * leaves the previous one whole. Standard output, pipes and devices are written directly. A reader that closes
 * standard output early, as `head` does, is no error.
 */
export async function writeOutput(destination: Destination, content: Content): Promise<void> {
  const path = destination === "-" ? "<stdout>" : sourceName(destination);
  try {
    if (destination === "-") return await writeAll(Deno.stdout, content);
    const existing = await Deno.stat(path).catch(() => undefined);
    if (existing && (!existing.isFile || isDescriptorPath(path))) {
      using file = await Deno.open(path, { write: true, append: existing.isFile });
      return await writeAll(file, content);
    }
    await replaceFile(await followLinks(path), content, existing?.mode ?? undefined);
  } catch (error) {
    if (destination === "-" && error instanceof Deno.errors.BrokenPipe) return;
    throw error instanceof ContentFailure ? error.cause : systemError(error, "write", path);
  }
}

/** `/dev/stdout` may lead to a regular file that the shell holds open, which a rename would take from it. */
function isDescriptorPath(path: string): boolean {
  return /^\/(dev\/(stdout|stderr|fd\/)|proc\/self\/fd\/)/.test(path);
}

async function followLinks(path: string): Promise<string> {
  const MAX_LINKS = 40;
  const { dirname, resolve } = await import("node:path");
  for (let links = 0, target; links < MAX_LINKS && (target = await Deno.readLink(path).catch(() => ""));) {
    path = resolve(await Deno.realPath(dirname(path)), target);
    links++;
  }
  return path;
}

async function replaceFile(path: string, content: Content, mode: number | undefined): Promise<void> {
  const { basename, dirname, join } = await import("node:path");
  const temporary = join(dirname(path), `.${basename(path).slice(0, 60)}.${crypto.randomUUID().slice(0, 8)}.tmp`);
  using _guarded = guard?.(temporary);
  try {
    {
      using file = await Deno.open(temporary, { write: true, createNew: true });
      await writeAll(file, content);
    }
    if (mode !== undefined && Deno.build.os !== "windows") await Deno.chmod(temporary, mode & 0o7777);
    await Deno.rename(temporary, path);
  } catch (error) {
    await Deno.remove(temporary).catch(() => {});
    throw error;
  }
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

async function writeAll(writer: { write(bytes: Uint8Array): Promise<number> }, content: Content): Promise<void> {
  // Deno copies what it is given to write, so large buffers go in pieces.
  const PIECE = 1 << 22;
  for await (const part of partsOf(content)) {
    const bytes = typeof part === "string" ? encodeText(part) : part;
    for (let at = 0; at < bytes.length;) at += await writer.write(bytes.subarray(at, at + PIECE));
  }
}
