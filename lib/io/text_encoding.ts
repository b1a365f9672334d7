import { HotlensError } from "./error.ts";
import { encodeText } from "./text.ts";

type Chunks = AsyncIterable<Uint8Array>;

const UTF8_MARK_BYTES = 3;
/** Keeps each decoded string far below V8's limit. */
const PIECE_BYTES = 1 << 20;

/** A text that starts with a byte-order mark, as UTF-8 without one. Any other content gives `undefined`. */
export async function unmarkedText(
  head: Uint8Array,
  chunks: Chunks,
  file: string,
): Promise<AsyncGenerator<Uint8Array> | undefined> {
  // No mark starts otherwise, and the package takes 15 ms to load.
  if (head[0] !== 0xef && head[1] !== 0xfe && head[1] !== 0xff) return undefined;
  const encoding = (await import("npm:@exodus/bytes@1.16.0/encoding-lite.js")).getBOMEncoding(head);
  if (encoding === null) return undefined;
  // UTF-8 is not decoded, so that names keep the bytes that are not valid in it.
  return encoding === "utf-8" ? skipping(chunks, UTF8_MARK_BYTES) : fromUtf16(chunks, encoding, file);
}

async function* fromUtf16(chunks: Chunks, encoding: string, file: string): AsyncGenerator<Uint8Array> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  const decode = (piece?: Uint8Array) => {
    try {
      return encodeText(decoder.decode(piece, { stream: piece !== undefined }));
    } catch {
      throw new HotlensError("the text starts as UTF-16, but is cut short or goes on in another encoding", { file });
    }
  };
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += PIECE_BYTES) yield decode(chunk.subarray(at, at + PIECE_BYTES));
  }
  yield decode();
}

async function* skipping(chunks: Chunks, size: number): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) {
    yield chunk.subarray(size);
    size = Math.max(0, size - chunk.length);
  }
}
