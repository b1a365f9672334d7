import defer * as fflate from "npm:fflate@0.8.4";
import { type ErrorPlace, HotlensError } from "./error.ts";
import { MAX_DEFLATE_RATIO, MAX_FILE_BYTES } from "./limits.ts";
import { nodeModule } from "./node_module.ts";
import { concatBytes } from "./text.ts";

/** The least that node:zlib takes. */
const MIN_CHUNK_BYTES = 64;

export function deflateZlib(bytes: Uint8Array): Uint8Array {
  return fflate.zlibSync(bytes, { level: 6 });
}

/** With no time stamp, so that equal input gives equal output. */
export function gzip(bytes: Uint8Array): Uint8Array {
  return fflate.gzipSync(bytes, { mtime: 0 });
}

/** Inflates a zlib stream that must come to exactly `size` bytes, and checks its checksum. */
export function inflateZlib(packed: Uint8Array, size: number, place: ErrorPlace): Uint8Array {
  if (size > Math.min(packed.length * MAX_DEFLATE_RATIO, MAX_FILE_BYTES - 1)) {
    throw new HotlensError(`${packed.length} compressed bytes cannot hold the stated ${size}`, place);
  }
  // With a byte to spare, all of it goes into one buffer, and a stream that is just too long is told as that.
  const options = { chunkSize: Math.max(size + 1, MIN_CHUNK_BYTES), maxOutputLength: size + 1 };
  const plain = decompressing("zlib", place, () => nodeModule("node:zlib").inflateSync(packed, options));
  checkSize(plain, size, place);
  return new Uint8Array(plain.buffer, plain.byteOffset, plain.length);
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
