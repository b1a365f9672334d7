import { HotlensError, systemError } from "./error.ts";
import { wrongContent } from "./identify.ts";
import { noteInput, noteInputKind } from "./input_files.ts";
import { CHUNK_BYTES, LargeFile, readBuffer } from "./large_file.ts";
import { MAX_FILE_BYTES, MAX_LINE_BYTES } from "./limits.ts";
import { afterLastBreak, countLines, lineTooLong } from "./line_reader.ts";
import { nodeModule } from "./node_module.ts";
import { ifPermitted } from "./optional_file.ts";
import { type ProgressOptions, ProgressTask } from "./progress.ts";
import { concatBytes, hasPrefix } from "./text.ts";
import { TextEnd } from "./text_end.ts";
import { unmarkedText } from "./text_encoding.ts";

/** What every loader takes: a path (`-` is standard input), a `URL`, or the bytes themselves. */
export type Source = string | URL | Uint8Array;

export interface InputOptions extends ProgressOptions {
  /** Gives the bytes as they are stored: no gunzip, and no change of text encoding. */
  raw?: boolean;
}

/** An open input, to be read once: by `chunks` or by `bytes`. Declare it with `await using`. */
export interface Input extends AsyncDisposable {
  /** For messages. */
  readonly name: string;
  /** Set when the content is a regular file's own bytes, so that a reader may also seek in that file. */
  readonly path: string | undefined;
  /** The size of the content, where it is known before reading. */
  readonly size: number | undefined;
  /** The start of the content, for telling its format: all of it, or at least 64 KiB. */
  readonly head: Uint8Array;
  /** The content from its start. A chunk's memory is reused for the next one: copy what must be kept. */
  chunks(): AsyncIterable<Uint8Array>;
  bytes(): Promise<Uint8Array>;
  /** For a text that tools write, once it is read: a warning if its last line has no line break, or else none. */
  cutShortWarnings(): string[];
}

const HEAD_BYTES = 1 << 16;
/** Leads to the file that the shell opened for `<`. */
const STDIN_PATH = "/dev/stdin";

export function isSource(value: unknown): value is Source {
  return typeof value === "string" || value instanceof URL || value instanceof Uint8Array;
}

export function sourceName(source: Source): string {
  if (!isSource(source)) throw new HotlensError(`expected a path, a URL or bytes, found ${typeof source}`);
  if (source instanceof Uint8Array) return "<bytes>";
  if (typeof source === "string") return source === "-" ? "<stdin>" : source;
  return source.protocol === "file:" ? nodeModule("node:url").fileURLToPath(source) : source.href;
}

/** The whole content of a source, as `openInput` gives it. */
export async function readInput(source: Source, options?: InputOptions): Promise<{ name: string; bytes: Uint8Array }> {
  await using input = await openInput(source, options);
  return { name: input.name, bytes: await input.bytes() };
}

/** Like `readInput`, for a format that is text. `expected` names it, for the error that binary data gets. */
export async function readText(source: Source, expected: string): Promise<{ name: string; bytes: Uint8Array }> {
  await using input = await openInput(source);
  return { name: input.name, bytes: await textOf(input, expected) };
}

/** The content of an open input that must be text. What starts as something else is refused without being read. */
export async function textOf(input: Input, expected: string): Promise<Uint8Array> {
  const bytes = input.head.includes(0) ? input.head : await input.bytes();
  if (bytes.includes(0)) throw wrongContent(expected, bytes, input.name);
  return bytes;
}

/** Opens a source. Gzip, UTF-16 and a byte-order mark are undone: no reader meets them. */
export async function openInput(source: Source, options: InputOptions = {}): Promise<Input> {
  const name = sourceName(source);
  const stored = await openStored(source, name, options).catch((error) =>
    Promise.reject(systemError(error, "read", name))
  );
  const progress = new ProgressTask(`Reading ${name}`, stored.size, options);
  const close = () => {
    progress[Symbol.dispose]();
    return Promise.resolve(stored.close?.());
  };
  try {
    const original = await peek(reporting(stored.chunks, name, progress), stored.isKept);
    const content = options.raw ? original : await normalized(original, name);
    const { path, size, whole }: Partial<Stored> = content === original ? stored : {};
    const end = new TextEnd();
    const chunks = end.watching(content.chunks);
    const bytes = async () => {
      if (!whole) return await collect(chunks, name, !options.raw && !content.head.includes(0));
      checkSize(size!, name);
      return end.see(await whole().catch((error) => Promise.reject(systemError(error, "read", name))));
    };
    const cutShortWarnings = () => end.warnings(name);
    const { head } = content;
    return { name, path, size, head, chunks: () => chunks, bytes, cutShortWarnings, [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Says that the input holds a profile of this kind, which saving another of its kind may then replace. */
export function allowUpdate({ name }: Input, kind: string): void {
  noteInputKind(name === sourceName("-") ? STDIN_PATH : name, kind);
}

interface Stored {
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  path?: string;
  size?: number;
  /** Gets everything in one allocation. */
  whole?: () => Promise<Uint8Array>;
  close?: () => void | Promise<void>;
  /** Whether its chunks stay as they are. */
  isKept?: boolean;
}

function inMemory(bytes: Uint8Array): Stored {
  return { chunks: [bytes], size: bytes.length, whole: () => Promise.resolve(bytes), isKept: true };
}

/** Two readers would each get some of its chunks. */
let isStdinTaken = false;

async function openStored(source: Source, name: string, { raw }: InputOptions): Promise<Stored> {
  if (source instanceof Uint8Array) {
    // A Node Buffer's `slice` does not copy, which readers rely on.
    return inMemory(new Uint8Array(source.buffer, source.byteOffset, source.length));
  }
  if (source === "-") {
    if (isStdinTaken) throw new Error("only one input can be standard input");
    isStdinTaken = true;
    ifPermitted(STDIN_PATH, () => noteInput(STDIN_PATH, Deno.statSync(STDIN_PATH)));
    return { chunks: readChunks((buffer) => Deno.stdin.read(buffer)) };
  }
  if (source instanceof URL && source.protocol !== "file:") {
    const response = await fetch(source);
    if (response.ok) return { chunks: response.body ?? [] };
    await response.body?.cancel();
    throw new Error(`the server answered ${response.status} ${response.statusText}`);
  }
  // Opening a pipe waits for its writer. For a regular file, going through a thread costs more than the call.
  const file = Deno.statSync(name).isFile ? Deno.openSync(name) : await Deno.open(name);
  const info = file.statSync();
  const { isFile, size } = info;
  // A file that is only compared or copied is often an earlier output, which is meant to be replaced.
  if (!raw) noteInput(name, info);
  const close = () => file.close();
  if (!isFile || size === 0) return { chunks: readChunks((buffer) => file.read(buffer)), close };
  if (size <= CHUNK_BYTES) {
    using _closed = file;
    const bytes = new Uint8Array(size);
    let filled = 0;
    for (let read; filled < size && (read = file.readSync(bytes.subarray(filled)));) filled += read;
    return { ...inMemory(bytes.subarray(0, filled)), path: name };
  }
  const large = new LargeFile(file, size);
  return { chunks: large.chunks(), path: name, size, whole: () => large.whole(), close: () => large.close() };
}

async function* readChunks(
  read: (buffer: Uint8Array) => Promise<number | null>,
): AsyncGenerator<Uint8Array> {
  const buffer = readBuffer(CHUNK_BYTES);
  for (let size; (size = await read(buffer)) !== null;) yield buffer.subarray(0, size);
}

async function* reporting(chunks: Stored["chunks"], name: string, progress: ProgressTask): AsyncGenerator<Uint8Array> {
  let done = 0;
  try {
    for await (const chunk of chunks) {
      yield chunk;
      progress.update(done += chunk.length);
    }
  } catch (error) {
    throw systemError(error, "read", name);
  }
}

interface Peeked {
  head: Uint8Array;
  chunks: AsyncIterable<Uint8Array>;
}

async function peek(chunks: AsyncGenerator<Uint8Array>, isKept = false): Promise<Peeked> {
  const seen: Uint8Array[] = [];
  for (let size = 0; size < HEAD_BYTES;) {
    const { done, value } = await chunks.next();
    if (done) break;
    size += value.length;
    // The last chunk is handed on before the next read can overwrite it.
    seen.push(size < HEAD_BYTES ? value.slice() : value);
  }
  const start = concatBytes(seen);
  async function* all(): AsyncGenerator<Uint8Array> {
    if (start.length > 0) yield start;
    yield* chunks;
  }
  return { head: isKept ? start.subarray(0, CHUNK_BYTES) : start.slice(0, CHUNK_BYTES), chunks: all() };
}

async function normalized(content: Peeked, name: string): Promise<Peeked> {
  if (hasPrefix(content.head, "\x1f\x8b\x08")) {
    const { gunzipChunks } = await import("./gunzip.ts");
    content = await peek(gunzipChunks(content.chunks, name));
  }
  const unmarked = await unmarkedText(content.head, content.chunks, name);
  return unmarked ? await peek(unmarked) : content;
}

/** A text's lines are measured as they come, so that an endless one is refused long before the limit on a file. */
async function collect(chunks: AsyncIterable<Uint8Array>, name: string, isText: boolean): Promise<Uint8Array> {
  const parts: Uint8Array[] = [];
  let size = 0;
  let lineStart = 0;
  for await (const chunk of chunks) {
    const afterBreak = isText ? afterLastBreak(chunk) : 0;
    if (afterBreak > 0) lineStart = size + afterBreak;
    checkSize(size += chunk.length, name);
    parts.push(chunk.slice());
    if (isText && size - lineStart > MAX_LINE_BYTES) {
      throw lineTooLong(name, countLines(concatBytes(parts).subarray(0, lineStart)) + 1);
    }
  }
  return concatBytes(parts);
}

function checkSize(size: number, file: string): void {
  if (size > MAX_FILE_BYTES) throw new HotlensError("the file is larger than the limit of 4 GiB", { file });
}
