import { type ErrorPlace, HotlensError } from "../../../io/error.ts";
import { GZIP_FREE_BYTES } from "../../../io/limits.ts";
import { nodeModule } from "../../../io/node_module.ts";
import { hasPrefix } from "../../../io/text.ts";

const FRAME_MAGIC = "\x28\xb5\x2f\xfd";
/** Samples with copies of the stack (--call-graph dwarf) shrink by some hundred times. */
const MAX_ZSTD_RATIO = 10_000;

/** `perf record -z` writes one zstd stream, which it never ends, across all its compressed records. */
export class ZstdStream {
  readonly #stream = nodeModule("node:zlib").createZstdDecompress({ chunkSize: 1 << 18 });
  #fail: (error: unknown) => void = () => {};
  #place: ErrorPlace = {};
  #consumed = 0;
  #produced = 0;

  /** `consume` gets the plain bytes. What it throws, `write` throws. */
  constructor(consume: (plain: Uint8Array) => void) {
    this.#stream.on("error", ({ message }: Error) => {
      this.#fail(new HotlensError(`the zstd data is damaged: ${message}`, this.#place));
    });
    this.#stream.on("data", (plain: Uint8Array) => {
      try {
        this.#checkGrowth(plain.length);
        consume(new Uint8Array(plain.buffer, plain.byteOffset, plain.length));
      } catch (error) {
        this.#fail(error);
        this.#stream.destroy();
      }
    });
  }

  /** Resolves once all that these bytes complete has been consumed. */
  async write(packed: Uint8Array, place: ErrorPlace): Promise<void> {
    this.#place = place;
    this.#consumed += packed.length;
    // node:zlib goes on to another frame only if that starts a write. A cut in any other place does no harm.
    for (let start = 0, end; start < packed.length; start = end) {
      end = nextFrame(packed, start + 1);
      const part = packed.slice(start, end);
      await new Promise<void>((resolve, reject) => {
        this.#fail = reject;
        this.#stream.write(part, (error) => {
          if (error) this.#stream.emit("error", error);
          while (this.#stream.read() !== null);
          resolve();
        });
      });
    }
  }

  [Symbol.dispose](): void {
    this.#stream.destroy();
  }

  #checkGrowth(size: number): void {
    this.#produced += size;
    if (this.#produced > GZIP_FREE_BYTES && this.#produced > this.#consumed * MAX_ZSTD_RATIO) {
      throw new HotlensError(`the zstd data expands more than the limit of ${MAX_ZSTD_RATIO} times`, this.#place);
    }
  }
}

function nextFrame(packed: Uint8Array, from: number): number {
  const first = FRAME_MAGIC.charCodeAt(0);
  for (let at = packed.indexOf(first, from); at >= 0; at = packed.indexOf(first, at + 1)) {
    if (hasPrefix(packed, FRAME_MAGIC, at)) return at;
  }
  return packed.length;
}
