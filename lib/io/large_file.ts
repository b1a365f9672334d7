/** Reading a regular file on another thread, straight into our buffers. */

export const CHUNK_BYTES = 1 << 20;

/**
 * A large allocation starts just after a page boundary, and some processors (AMD Zen 3) copy several times more slowly
 * when source and target are nearly aligned with each other. Half a page of slack avoids that.
 */
export function readBuffer(size: number): Uint8Array {
  const SLACK = 2048;
  return new Uint8Array(size + SLACK).subarray(SLACK);
}

/** A large file, to be read once: by `chunks`, or `whole` after at most its first chunk. */
export class LargeFile {
  readonly #file: Deno.FsFile;
  readonly #size: number;
  #reading: Promise<unknown> = Promise.resolve();

  constructor(file: Deno.FsFile, size: number) {
    this.#file = file;
    this.#size = size;
  }

  /** From the second on, the next chunk is read while one is in use. */
  async *chunks(): AsyncGenerator<Uint8Array> {
    let buffer = readBuffer(CHUNK_BYTES);
    let size = this.#file.readSync(buffer);
    if (size === null) return;
    yield buffer.subarray(0, size);
    let spare = readBuffer(CHUNK_BYTES);
    for (size = this.#file.readSync(buffer); size !== null; [buffer, spare] = [spare, buffer]) {
      const next = this.#read(spare);
      yield buffer.subarray(0, size);
      size = await next;
    }
  }

  /** `Deno.readFile` would leave this thread a copy to make. */
  async whole(): Promise<Uint8Array> {
    const bytes = readBuffer(this.#size);
    this.#file.seekSync(0, Deno.SeekMode.Start);
    let filled = 0;
    for (let read; filled < bytes.length && (read = await this.#read(bytes.subarray(filled)));) filled += read;
    return bytes.subarray(0, filled);
  }

  async close(): Promise<void> {
    await this.#reading;
    this.#file.close();
  }

  #read(buffer: Uint8Array): Promise<number | null> {
    const reading = this.#file.read(buffer);
    // Whoever wants the bytes gets the error; a reader that has stopped does not.
    this.#reading = Promise.allSettled([reading]);
    return reading;
  }
}
