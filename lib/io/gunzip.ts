import { GzipCutShort, HotlensError } from "./error.ts";
import { GZIP_FREE_BYTES, MAX_GZIP_RATIO } from "./limits.ts";
import { nodeModule } from "./node_module.ts";

/** Small steps bound what a single one can expand to. */
const STEP_BYTES = 1 << 15;
const OUTPUT_BYTES = 1 << 18;

/**
 * Decompresses a stream of gzip members, each of which may be padded with zeros. One that is damaged or cut short is an
 * error, at the latest at its end.
 */
export async function* gunzipChunks(chunks: AsyncIterable<Uint8Array>, file: string): AsyncGenerator<Uint8Array> {
  const ready: Uint8Array[] = [];
  let members: GzipMembers | undefined;
  let consumed = 0;
  let produced = 0;
  const receive = (plain: Uint8Array) => {
    produced += plain.length;
    // A Node Buffer's `slice` does not copy, which readers rely on.
    ready.push(new Uint8Array(plain.buffer, plain.byteOffset, plain.length));
  };
  const fail = ({ code, message }: Error & { code?: string }): never => {
    const Failure = code === "Z_BUF_ERROR" ? GzipCutShort : HotlensError;
    throw new Failure(`the gzip data is damaged or cut short: ${message}`, { file, offset: consumed });
  };
  try {
    for await (let rest of chunks) {
      while (rest.length > 0) {
        const step = rest.subarray(0, STEP_BYTES);
        const taken = members ? await members.write(step).catch(fail) : leadingZeros(step);
        // zlib stops for good at padding, and would drop the members behind it without a word.
        if (taken < step.length) members = members ? members.close() : new GzipMembers(receive);
        consumed += taken;
        rest = rest.subarray(taken);
        if (produced > GZIP_FREE_BYTES && produced > consumed * MAX_GZIP_RATIO) {
          throw new HotlensError(`it expands more than ${MAX_GZIP_RATIO} times; gunzip it first if it is real`, {
            file,
          });
        }
        yield* ready.splice(0);
      }
    }
    await members?.end().catch(fail);
    yield* ready;
  } finally {
    members?.close();
  }
}

function leadingZeros(bytes: Uint8Array): number {
  const first = bytes.findIndex((byte) => byte !== 0);
  return first < 0 ? bytes.length : first;
}

/** Members that follow one another without a gap. */
class GzipMembers {
  readonly #stream = nodeModule("node:zlib").createGunzip({ chunkSize: OUTPUT_BYTES });
  readonly #ended = new Promise<Error | void>((resolve) => this.#stream.on("end", resolve).on("error", resolve));

  constructor(receive: (plain: Uint8Array) => void) {
    this.#stream.on("data", receive);
  }

  /** Gives how many of the bytes belong to the members. If that is not all of them, the members have ended. */
  async write(packed: Uint8Array): Promise<number> {
    const before = this.#stream.bytesWritten;
    await new Promise((resolve) => this.#stream.write(packed, resolve));
    const taken = this.#stream.bytesWritten - before;
    // Damage ends a write just as padding does. Its error comes later.
    if (taken < packed.length) await this.end();
    return taken;
  }

  async end(): Promise<void> {
    this.#stream.end();
    const error = await this.#ended;
    if (error) throw error;
  }

  close(): undefined {
    this.#stream.destroy();
  }
}
