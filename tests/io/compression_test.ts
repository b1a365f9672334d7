import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as zlib from "node:zlib";
import { deflateZlib, gzip, inflateZlib, inflateZstd } from "../../lib/io/compression.ts";
import { GzipCutShort, HotlensError } from "../../lib/io/error.ts";
import { gunzipChunks } from "../../lib/io/gunzip.ts";
import { loadProfile } from "../../lib/profile/load.ts";
import { summarizeRecording } from "../../lib/recording/perf/summary.ts";
import { seededRandom } from "../fuzz/mutate.ts";
import { RecordingBuilder } from "../perf/recording_builder.ts";

const random = seededRandom(1);
const records = (count: number) =>
  Buffer.from(Array.from({ length: count }, () => `1 f${random(999)} 0 1 g 0 0 ${random(1e6)}\n`).join(""));
const PLAIN = records(12);
const PLACE = { file: "f" };

async function gunzip(packed: Uint8Array, chunkSize = packed.length) {
  async function* chunks() {
    for (let at = 0; at < packed.length; at += chunkSize) yield packed.subarray(at, at + chunkSize);
  }
  return Buffer.concat(await Array.fromAsync(gunzipChunks(chunks(), "f")));
}

function flipped(bytes: Uint8Array, bit: number) {
  return bytes.map((byte, at) => at === bit >> 3 ? byte ^ 1 << (bit & 7) : byte);
}

/** For `catch`: lets only our own error pass as an outcome. */
function refused(error: unknown) {
  assert.ok(error instanceof HotlensError, String(error));
  return undefined;
}

Deno.test("what we compress, zlib reads", () => {
  assert.deepEqual(zlib.gunzipSync(gzip(PLAIN)), PLAIN);
  assert.deepEqual(zlib.inflateSync(deflateZlib(PLAIN)), PLAIN);
});

Deno.test("gzip members follow one another, wherever the chunks are cut", async () => {
  const large = records(20_000);
  const members = [PLAIN, Buffer.alloc(0), PLAIN];
  const packed = Buffer.concat(members.map((plain) => zlib.gzipSync(plain)));
  for (let size = 1; size < 40; size++) assert.deepEqual(await gunzip(packed, size), Buffer.concat(members));
  const twice = Buffer.concat([zlib.gzipSync(large), zlib.gzipSync(large, { level: 0 }), packed]);
  assert.ok((await gunzip(twice, 50_001)).equals(Buffer.concat([large, large, ...members])));
});

Deno.test("zeros after a gzip member are skipped, and the members behind them are read", async () => {
  const member = zlib.gzipSync(PLAIN);
  const packed = Buffer.concat([
    member,
    Buffer.alloc(1),
    member,
    member,
    Buffer.alloc(40_000),
    member,
    Buffer.alloc(7),
  ]);
  for (const size of [3, member.length, member.length + 1, packed.length]) {
    assert.deepEqual(await gunzip(packed, size), Buffer.concat([PLAIN, PLAIN, PLAIN, PLAIN]));
  }
  await assert.rejects(gunzip(Buffer.concat([packed, Buffer.from("stray text")])), /gzip data is damaged/);
});

Deno.test("gzip that is cut short first gives all that zlib can get from it", async () => {
  const packed = zlib.gzipSync(records(30_000)).subarray(0, 100_001);
  const expected = zlib.gunzipSync(packed, { finishFlush: zlib.constants.Z_SYNC_FLUSH });
  const parts: Uint8Array[] = [];
  await assert.rejects(async () => {
    for await (const part of gunzipChunks(ReadableStream.from([packed]), "f")) parts.push(part);
  }, GzipCutShort);
  assert.ok(expected.length > 200_000 && Buffer.concat(parts).equals(expected));
});

Deno.test("gzip that is cut anywhere inside a member is an error", async () => {
  const member = zlib.gzipSync(PLAIN);
  const packed = Buffer.concat([member, member]);
  for (let size = 1; size < packed.length; size++) {
    if (size === member.length) continue;
    await assert.rejects(gunzip(packed.subarray(0, size)), /f: byte \d+: the gzip data is damaged or cut short/);
  }
});

Deno.test("no flipped bit of gzip changes the content without an error", async () => {
  const packed = Buffer.concat([zlib.gzipSync(PLAIN), zlib.gzipSync(PLAIN, { level: 0 })]);
  for (let bit = 0; bit < packed.length * 8; bit += 3) {
    const plain = await gunzip(flipped(packed, bit)).catch(refused);
    assert.ok(!plain || plain.equals(Buffer.concat([PLAIN, PLAIN])), `bit ${bit}`);
  }
});

Deno.test("readers reach the checksum of a long gzip file", async () => {
  const recording = new RecordingBuilder().sample({ ip: 0x1000 }, 5000);
  const cases = [
    [records(5000), loadProfile],
    [recording.bytes(), summarizeRecording],
    [recording.bytes({ pipe: true }), summarizeRecording],
    [Buffer.from("B 10 20 3 0\n".repeat(9000)), summarizeRecording],
    [Buffer.from("app 1 2.000000: 5 cycles:u: 401000 main (/opt/a)\n".repeat(3000)), summarizeRecording],
  ] as const;
  for (const [plain, load] of cases) {
    const packed = zlib.gzipSync(plain);
    assert.deepEqual((await load(packed)).warnings.filter((warning) => /cut short/.test(warning)), []);
    await assert.rejects(load(flipped(packed, (packed.length - 6) * 8)), /incorrect data check/);
    for (const lost of [1, 9, 12]) {
      const told = await load(packed.subarray(0, -lost)).then(({ warnings }) => warnings.join(), String);
      assert.match(told, /cut short/);
    }
  }
});

Deno.test("zlib data must have its stated size and its checksum", () => {
  const packed = zlib.deflateSync(PLAIN);
  const { length } = PLAIN;
  assert.deepEqual(Buffer.from(inflateZlib(packed, length, PLACE)), PLAIN);
  assert.throws(() => inflateZlib(packed, length - 1, PLACE), /found more/);
  assert.throws(() => inflateZlib(packed, length + 1, PLACE), new RegExp(`found ${length}$`));
  assert.throws(() => inflateZlib(packed, 2 ** 31, PLACE), /cannot hold the stated/);
  assert.throws(() => inflateZlib(flipped(packed, packed.length * 8 - 1), length, PLACE), /incorrect data check/);
});

Deno.test("zstd is read over all its frames, and must have its stated size", () => {
  const frame = zlib.zstdCompressSync(PLAIN);
  const packed = Buffer.concat([frame, frame]);
  const size = 2 * PLAIN.length;
  assert.deepEqual(Buffer.from(inflateZstd(packed, size, PLACE)), Buffer.concat([PLAIN, PLAIN]));
  assert.throws(() => inflateZstd(packed.subarray(0, -5), size, PLACE), HotlensError);
  assert.throws(() => inflateZstd(packed, size - 1, PLACE), HotlensError);
  assert.throws(() => inflateZstd(packed, 2 ** 40, PLACE), /over the limit/);
});
