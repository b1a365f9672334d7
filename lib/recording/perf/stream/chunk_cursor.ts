import { GzipCutShort } from "../../../io/error.ts";
import { concatBytes } from "../../../io/text.ts";

/** Reads forwards through a stream of chunks, by offsets. */
export class ChunkCursor {
  position = 0;
  /** Whether the stream was gzipped and lacks its end. */
  isCutShort = false;
  readonly #chunks: AsyncIterator<Uint8Array> | Iterator<Uint8Array>;
  #rest: Uint8Array = new Uint8Array(0);

  /** `position` is the offset of the first chunk. */
  constructor(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>, position = 0) {
    this.#chunks = Symbol.asyncIterator in chunks ? chunks[Symbol.asyncIterator]() : chunks[Symbol.iterator]();
    this.position = position;
  }

  /** The chunks up to the offset `end`, or fewer if the stream ends first. Each is good until the next is asked for. */
  async *until(end: number): AsyncGenerator<Uint8Array> {
    while (this.position < end && (this.#rest.length > 0 || await this.#refill())) {
      const part = this.#rest.subarray(0, Math.min(end - this.position, this.#rest.length));
      this.#rest = this.#rest.subarray(part.length);
      this.position += part.length;
      yield part;
    }
  }

  /** A copy of the next `size` bytes, or of as many as there are. */
  async take(size: number): Promise<Uint8Array> {
    const parts = [];
    for await (const part of this.until(this.position + size)) parts.push(part.slice());
    return concatBytes(parts);
  }

  async skipTo(offset: number): Promise<void> {
    for await (const _ of this.until(offset));
  }

  async #refill(): Promise<boolean> {
    try {
      const { done, value } = await this.#chunks.next();
      if (!done) this.#rest = value;
      return !done;
    } catch (error) {
      if (!(error instanceof GzipCutShort)) throw error;
      this.isCutShort = true;
      return false;
    }
  }
}
