import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { deflateSync, gzipSync, zstdCompressSync } from "node:zlib";
import { inflateZlib, inflateZstd } from "../../../lib/io/compression.ts";
import { gunzipChunks } from "../../../lib/io/gunzip.ts";
import { describeContent } from "../../../lib/io/identify.ts";
import { readInput } from "../../../lib/io/input.ts";
import { demo } from "../../support/process.ts";
import type { FuzzTarget } from "../mutate.ts";

const TEXT = Deno.readTextFileSync(demo("v1.fdata"));
const SIZE = Buffer.byteLength(TEXT);

export const targets: FuzzTarget[] = [
  {
    name: "gzip",
    seeds: () => [gzipSync(TEXT), gzipSync(TEXT, { level: 0 })],
    async parse(bytes) {
      const plain = await Array.fromAsync(gunzipChunks(ReadableStream.from([bytes]), "fuzz"));
      assert.equal(Buffer.concat(plain).toString(), bytes.length > 0 ? TEXT : "");
    },
  },
  {
    name: "zlib",
    seeds: () => [deflateSync(TEXT)],
    parse: (bytes) => assert.equal(Buffer.from(inflateZlib(bytes, SIZE, {})).toString(), TEXT),
  },
  { name: "zstd", seeds: () => [zstdCompressSync(TEXT)], parse: (bytes) => inflateZstd(bytes, SIZE, {}) },
  {
    name: "text encodings",
    seeds: () => [Buffer.from(`\ufeff${TEXT}😀`, "utf16le"), Buffer.from(`\ufeff${TEXT.replaceAll("\n", "\r")}`)],
    parse: async (bytes) => describeContent((await readInput(bytes)).bytes),
  },
];
