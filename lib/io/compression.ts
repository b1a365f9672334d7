import { Gunzip, gzipSync, unzlibSync, zlibSync } from "npm:fflate@0.8.4";
import { type ErrorPlace, GzipCutShort, HotlensError } from "./error.ts";
import { GZIP_FREE_BYTES, MAX_DEFLATE_RATIO, MAX_FILE_BYTES, MAX_GZIP_RATIO } from "./limits.ts";
import { nodeModule } from "./node_module.ts";
import { concatBytes } from "./text.ts";

export function deflateZlib(bytes: Uint8Array): Uint8Array {
  return zlibSync(bytes, { level: 6 });
}

/** With no time stamp, so that equal input gives equal output. */
export function gzip(bytes: Uint8Array): Uint8Array {
  return gzipSync(bytes, { mtime: 0 });
}

/** Inflates a zlib stream that must come to exactly `size` bytes, and checks its checksum. */
export function inflateZlib(packed: Uint8Array, size: number, place: ErrorPlace): Uint8Array {
  if (size > Math.min(packed.length * MAX_DEFLATE_RATIO, MAX_FILE_BYTES - 1)) {
    throw new HotlensError(`${packed.length} compressed bytes cannot hold the stated ${size}`, place);
  }
  // fflate fills the buffer and drops the rest, so one spare byte shows a stream that is too long.
  const plain = decompressing("zlib", place, () => unzlibSync(packed, { out: new Uint8Array(size + 1) }));
  checkSize(plain, size, place);
  const stated = new DataView(packed.buffer, packed.byteOffset).getUint32(packed.length - 4);
  if (adler32(plain) !== stated) throw new HotlensError("the zlib data is damaged: wrong checksum", place);
  return plain;
}

/** Decompresses zstd frames that must come to exactly `size` bytes. */
export function inflateZstd(packed: Uint8Array, size: number, place: ErrorPlace): Uint8Array {
  if (size > MAX_FILE_BYTES) throw new HotlensError(`the stated size, ${size} bytes, is over the limit`, place);
  const { zstdDecompressSync } = nodeModule("node:zlib");
  const frames: Uint8Array[] = [];
  let produced = 0;
  // node:zlib stops after one frame, and linkers that compress in parallel write several.
  for (let at = 0; at < packed.length && produced < size;) {
    const end = zstdFrameEnd(packed, at);
    const options = { maxOutputLength: size - produced };
    frames.push(decompressing("zstd", place, () => zstdDecompressSync(packed.subarray(at, end), options)));
    produced += frames.at(-1)!.length;
    at = end;
  }
  const plain = concatBytes(frames);
  checkSize(plain, size, place);
  return new Uint8Array(plain.buffer, plain.byteOffset, plain.length);
}

/** Walks a frame's block headers (RFC 8878, section 3.1.1). */
function zstdFrameEnd(packed: Uint8Array, start: number): number {
  const descriptor = packed[start + 4];
  const singleSegment = (descriptor >> 5) & 1;
  let at = start + 6 - singleSegment + [0, 1, 2, 4][descriptor & 3] + [singleSegment, 2, 4, 8][descriptor >> 6];
  for (let last = false; !last && at < packed.length;) {
    const header = packed[at] | packed[at + 1] << 8 | packed[at + 2] << 16;
    last = (header & 1) === 1;
    at += 3 + (((header >> 1) & 3) === 1 ? 1 : header >> 3);
  }
  return Math.min(at + (descriptor & 4), packed.length);
}

/** Decompresses a stream of gzip members. One that is damaged or cut short is an error, at the latest at its end. */
export async function* gunzipChunks(chunks: AsyncIterable<Uint8Array>, file: string): AsyncGenerator<Uint8Array> {
  // Small steps bound what a single push can expand to.
  const STEP = 1 << 15;
  const ready: Uint8Array[] = [];
  const checksums = new GzipChecksums();
  let consumed = 0;
  let produced = 0;
  const stream = new Gunzip((chunk) => {
    checksums.addPlain(chunk);
    produced += chunk.length;
    if (chunk.length > 0) ready.push(chunk);
  });
  stream.onmember = (offset) => checksums.endMember(offset);
  for await (const chunk of chunks) {
    for (let at = 0; at < chunk.length; at += STEP) {
      const step = chunk.slice(at, at + STEP);
      checksums.addPacked(step);
      decompressing("gzip", { file, offset: consumed }, () => stream.push(step));
      consumed += step.length;
      if (produced > GZIP_FREE_BYTES && produced > consumed * MAX_GZIP_RATIO) {
        throw new HotlensError(`it expands more than ${MAX_GZIP_RATIO} times; gunzip it first if it is real`, { file });
      }
      yield* ready.splice(0);
    }
  }
  const place = { file, offset: consumed };
  if (nextMemberOffset(stream) !== consumed) throw new GzipCutShort("the gzip data is damaged or cut short", place);
  decompressing("gzip", place, () => checksums.endMember(consumed));
  yield* ready;
}

/** fflate tells where a member ends only by where the next one starts, so this gives it one more, an empty one. */
function nextMemberOffset(stream: Gunzip): number | undefined {
  let offset;
  stream.onmember = (start) => offset = start;
  try {
    stream.push(gzip(new Uint8Array(0)), true);
    return offset;
  } catch {
    return undefined;
  }
}

/** Checks each member against the CRC-32 and the size in its trailer (RFC 1952, section 2.3.1), which fflate skips. */
class GzipChecksums {
  /** A member's end is known only once the next one's header is read, whose extra field may take 64 KiB. */
  static readonly #LOOK_BACK = 1 << 17;
  readonly #crc32 = nodeModule("node:zlib").crc32;
  #recent: Uint8Array = new Uint8Array(0);
  #packedSize = 0;
  #crc = 0;
  #plainSize = 0;

  addPacked(bytes: Uint8Array): void {
    this.#recent = concatBytes([this.#recent.subarray(-GzipChecksums.#LOOK_BACK), bytes]);
    this.#packedSize += bytes.length;
  }

  addPlain(bytes: Uint8Array): void {
    if (bytes.length > 0) this.#crc = this.#crc32(bytes, this.#crc);
    this.#plainSize += bytes.length;
  }

  /** `end` is the offset just after the member's trailer. */
  endMember(end: number): void {
    const view = new DataView(this.#recent.buffer);
    const at = view.byteLength - (this.#packedSize - end) - 8;
    if (at < 0 || view.getUint32(at, true) !== this.#crc || view.getUint32(at + 4, true) !== this.#plainSize >>> 0) {
      throw new Error("wrong checksum");
    }
    this.#crc = this.#plainSize = 0;
  }
}

function decompressing<T>(format: string, place: ErrorPlace, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw new HotlensError(`the ${format} data is damaged or cut short: ${(error as Error).message}`, place);
  }
}

function checkSize(plain: Uint8Array, size: number, place: ErrorPlace): void {
  if (plain.length === size) return;
  const found = plain.length > size ? "more" : plain.length;
  throw new HotlensError(`expected ${size} bytes after decompression, found ${found}`, place);
}

function adler32(bytes: Uint8Array): number {
  let low = 1;
  let high = 0;
  for (let at = 0; at < bytes.length; low %= 65521, high %= 65521) {
    for (const end = Math.min(at + 2048, bytes.length); at < end; at++) high += low += bytes[at];
  }
  return high * 65536 + low;
}
