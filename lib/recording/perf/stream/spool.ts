import { ByteWriter } from "../../../io/byte_writer.ts";
import { systemError } from "../../../io/error.ts";
import type { Input } from "../../../io/input.ts";

const CHUNK_BYTES = 1 << 20;
const MEMORY_BYTES = 32 << 20;

/** Part of a file. A chunk's memory is reused for the next one. */
export function* fileRange(path: string, offset: number, size: number): Generator<Uint8Array> {
  try {
    using file = Deno.openSync(path);
    yield* readRange(file, offset, size);
  } catch (error) {
    throw systemError(error, "read", path);
  }
}

function* readRange(file: Deno.FsFile, offset: number, size: number): Generator<Uint8Array> {
  const buffer = new Uint8Array(Math.min(size, CHUNK_BYTES));
  file.seekSync(offset, Deno.SeekMode.Start);
  for (let read; size > 0 && (read = file.readSync(buffer.subarray(0, Math.min(size, CHUNK_BYTES)))); size -= read) {
    yield buffer.subarray(0, read);
  }
}

/** Keeps bytes that are needed later: in memory while they are few, and then in a temporary file. */
export class Spool {
  readonly #held = new ByteWriter();
  #file: Deno.FsFile | undefined;
  #stored = 0;

  get size(): number {
    return this.#stored + this.#held.length;
  }

  write(content: string | Uint8Array): void {
    if (typeof content === "string") this.#held.text(content);
    else this.#held.bytes(content);
    if (this.#held.length >= (this.#file ? CHUNK_BYTES : MEMORY_BYTES - CHUNK_BYTES)) this.#store();
  }

  /** All that was written, from an offset on. A chunk's memory is reused for the next one. */
  *chunks(offset = 0): Generator<Uint8Array> {
    if (offset < this.#stored) yield* readRange(this.#file!, offset, this.#stored - offset);
    yield this.#held.finish().subarray(Math.max(offset - this.#stored, 0));
  }

  [Symbol.dispose](): void {
    this.#file?.close();
  }

  #store(): void {
    const bytes = this.#held.finish();
    try {
      this.#file ??= anonymousFile();
      for (let at = 0; at < bytes.length;) at += this.#file.writeSync(bytes.subarray(at));
    } catch (error) {
      throw systemError(error, "write", "a temporary file");
    }
    this.#stored += bytes.length;
    this.#held.length = 0;
  }
}

/** Copies chunks into a spool as they pass. */
export async function* spooling(
  chunks: AsyncIterable<Uint8Array>,
  spool: Spool | undefined,
): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) {
    spool?.write(chunk);
    yield chunk;
  }
}

/** Lets an input be streamed a second time: from its file if it has one, and otherwise from a copy. */
export class Replayable {
  readonly first: Input;
  readonly #spool: Spool | undefined;

  constructor(input: Input) {
    const spool = this.#spool = input.path === undefined ? new Spool() : undefined;
    this.first = { ...input, chunks: () => spooling(input.chunks(), spool) };
  }

  /** Call it once `first` has been read to its end. */
  again(): Input {
    const { path, size } = this.first;
    const stored = this.#spool?.chunks() ?? fileRange(path!, 0, size!);
    return {
      ...this.first,
      async *chunks() {
        yield* stored;
      },
    };
  }

  [Symbol.dispose](): void {
    this.#spool?.[Symbol.dispose]();
  }
}

/** It loses its name at once, so that nothing is left behind however the process ends. */
function anonymousFile(): Deno.FsFile {
  const path = Deno.makeTempFileSync({ prefix: "hotlens-" });
  const file = Deno.openSync(path, { read: true, write: true });
  Deno.removeSync(path);
  return file;
}
