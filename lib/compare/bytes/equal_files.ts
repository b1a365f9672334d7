import { systemError } from "../../io/error.ts";
import { equalBytes } from "./bytes.ts";

/** Two buffers of this size stay in the processor's cache, which makes reading faster than with larger ones. */
const READ_BYTES = 1 << 17;

/** Whether two regular files hold the same bytes, without holding either in memory. */
export function equalFiles(beforePath: string, afterPath: string): boolean {
  using before = new BlockReader(beforePath);
  using after = new BlockReader(afterPath);
  for (;;) {
    const block = before.next();
    if (!equalBytes(block, after.next())) return false;
    if (block.length === 0) return true;
  }
}

class BlockReader {
  readonly #path: string;
  readonly #buffer = new Uint8Array(READ_BYTES);
  #file: Deno.FsFile | undefined;

  constructor(path: string) {
    this.#path = path;
  }

  /** A full block, or what is left of the file. */
  next(): Uint8Array {
    let filled = 0;
    try {
      this.#file ??= Deno.openSync(this.#path);
      for (let read; filled < READ_BYTES && (read = this.#file.readSync(this.#buffer.subarray(filled)));) {
        filled += read;
      }
    } catch (error) {
      throw systemError(error, "read", this.#path);
    }
    return this.#buffer.subarray(0, filled);
  }

  [Symbol.dispose](): void {
    this.#file?.close();
  }
}
