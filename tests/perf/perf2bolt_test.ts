import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { hotlens, scratch } from "../support/process.ts";
import { RecordingBuilder } from "./recording_builder.ts";
import { GAP, map, PIE, WALKED, walked } from "./tiny.ts";

const perf2bolt = (args: string[], stdin?: Uint8Array) => hotlens(["perf2bolt", PIE.binary.file, ...args], { stdin });

Deno.test("perf2bolt takes a gzipped recording on standard input, through PERFTEXT to fdata", async () => {
  const text = await perf2bolt(["-p", "-", "-o=-", "--profile-format=perfscript"], gzipSync(walked(PIE).bytes()));
  const { code, stdout, stderr } = await perf2bolt(["-ps", "-p=-", "-o", "-", "-pid=100"], text.bytes);
  assert.deepEqual([code, stderr, stdout.trimEnd().split("\n").sort()], [0, "", WALKED]);
});

Deno.test("perf2bolt fails, and writes nothing, when there is nothing to write", async () => {
  using folder = scratch();
  const recording = new RecordingBuilder();
  const { code, stderr } = await perf2bolt(
    ["-p", "-", "-o", folder.file("out")],
    recording.sample({ ip: map(recording, PIE) + GAP }).bytes(),
  );
  assert.deepEqual([code, existsSync(folder.file("out"))], [1, false]);
  assert.match(stderr, /nothing in it can be counted/);
});

Deno.test("perf2bolt says how to get the YAML that it cannot write", async () => {
  const { code, stderr } = await perf2bolt(["-p", "x", "-o", "y", "--profile-format=yaml"]);
  assert.equal(code, 2);
  assert.match(stderr, /llvm-bolt BINARY -data/);
});
