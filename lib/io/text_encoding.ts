/** Turns the ways in which editors and shells save text into the one that the readers know: UTF-8 with line feeds. */
import { HotlensError } from "./error.ts";
import { encodeText, hasPrefix } from "./text.ts";

type Chunks = AsyncIterable<Uint8Array>;

/** Tells from the start of a content whether it needs this conversion, and if so gives the converted content. */
export type Conversion = (head: Uint8Array, chunks: Chunks, file: string) => AsyncGenerator<Uint8Array> | undefined;

const TAB = 9;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;
/** Keeps each decoded string far below V8's limit. */
const PIECE_BYTES = 1 << 20;

/** In the order in which they apply. */
export const TEXT_CONVERSIONS: readonly Conversion[] = [
  (head, chunks, file) => {
    const encoding = utf16Encoding(head, file);
    return encoding === undefined ? undefined : fromUtf16(chunks, encoding, file);
  },
  (head, chunks) => hasPrefix(head, "\xef\xbb\xbf") ? skipping(chunks, 3) : undefined,
  (head, chunks) => hasBareCarriageReturns(head) ? withLineFeeds(chunks) : undefined,
];

/** By the byte-order mark or, without one, by a start of ASCII text in which every other byte is zero. */
function utf16Encoding(head: Uint8Array, file: string): string | undefined {
  if (hasPrefix(head, "\xff\xfe\0\0") || hasPrefix(head, "\0\0\xfe\xff")) {
    throw new HotlensError("the text is in UTF-32; save it as UTF-8", { file });
  }
  if (hasPrefix(head, "\xff\xfe")) return "utf-16le";
  if (hasPrefix(head, "\xfe\xff")) return "utf-16be";
  const isAscii = (zeroAt: number) =>
    head.length >= 4 &&
    head.subarray(0, 16).every((byte, i) => i % 2 === zeroAt ? byte === 0 : byte >= TAB && byte < 127);
  return isAscii(1) ? "utf-16le" : isAscii(0) ? "utf-16be" : undefined;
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

/** Whether this is text whose lines end in CR alone. An editor may have added a line feed at the very end. */
function hasBareCarriageReturns(head: Uint8Array): boolean {
  const body = head.subarray(0, -1);
  return !body.includes(LINE_FEED) && body.includes(CARRIAGE_RETURN) &&
    body.every((byte) => byte >= 32 || byte === TAB || byte === CARRIAGE_RETURN);
}

async function* withLineFeeds(chunks: Chunks): AsyncGenerator<Uint8Array> {
  for await (const chunk of chunks) yield chunk.map((byte) => byte === CARRIAGE_RETURN ? LINE_FEED : byte);
}
