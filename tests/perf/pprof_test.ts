import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { loadRun } from "../../lib/api/load_run.ts";
import { toPprof } from "../../lib/api/to_pprof.ts";
import { ByteReader } from "../../lib/io/byte_reader.ts";
import { decodeText } from "../../lib/io/text.ts";
import { demo } from "../support/process.ts";
import { RecordingBuilder } from "./recording_builder.ts";
import { KERNEL, LEAF, map, PIE } from "./tiny.ts";

/** A protocol buffer's fields by their numbers, which are those of pprof's profile.proto. */
function message(bytes: Uint8Array) {
  const reader = new ByteReader(bytes);
  const numbers: number[][] = [];
  const parts: Uint8Array[][] = [];
  while (reader.remaining > 0) {
    const tag = Number(reader.uleb());
    if (tag & 7) (parts[tag >> 3] ??= []).push(reader.take(reader.uleb()));
    else (numbers[tag >> 3] ??= []).push(Number(reader.uleb()));
  }
  const packed = (field: number) => {
    const values = [];
    for (const list = new ByteReader(parts[field][0]); list.remaining > 0;) values.push(Number(list.uleb()));
    return values;
  };
  return { number: (field: number) => numbers[field]?.[0] ?? 0, parts, packed };
}

function decode(packed: Uint8Array) {
  const { parts } = message(gunzipSync(packed));
  const strings = parts[6].map((bytes) => decodeText(bytes));
  const byId = (field: number) => new Map(parts[field].map(message).map((item) => [item.number(1), item]));
  const locations = byId(4);
  const functions = byId(5);
  const samples = parts[2].map(message).map((sample) => {
    const location = locations.get(sample.packed(1)[0])!;
    const frames = location.parts[4].map(message).map((line) => functions.get(line.number(1))!);
    const names = frames.map((fn) => strings[fn.number(2)]);
    const file = strings[frames.at(-1)!.number(4)];
    return { names, file, address: location.number(3), values: sample.packed(2) };
  });
  return {
    types: parts[1].map(message).map((type) => `${strings[type.number(1)]}/${strings[type.number(2)]}`),
    samples,
  };
}

Deno.test("pprof gets samples and periods, with averages rounded so that the total holds", async () => {
  const [first, second] = [1, 2].map((times) => {
    const recording = new RecordingBuilder(["cpu-clock"]);
    const main = map(recording, PIE);
    return recording.sample({ ip: main, period: 30_000 }, times).sample({ ip: main + LEAF, period: 20_000 }, times)
      .sample({ ip: KERNEL, period: 10_000 }).bytes();
  });
  const { types, samples } = decode(await toPprof(await loadRun(PIE.binary, [first, second])));
  assert.deepEqual(types, ["samples/count", "cpu/nanoseconds"]);
  assert.deepEqual(samples.map(({ names, address, values }) => [...names, address, ...values]), [
    ["main", PIE.main, 2, 45_000],
    ["leaf", PIE.main + LEAF, 1, 30_000],
    ["[kernel]", 0, 1, 10_000],
  ]);
});

Deno.test("pprof gets inlined calls and files, and all of an exact run's instructions", async () => {
  const run = await loadRun(demo("v1"), demo("v1.fdata"));
  const { types, samples } = decode(await toPprof(run));
  assert.deepEqual(types, ["instructions/count"]);
  assert.equal(samples.reduce((sum, { values }) => sum + values[0], 0), run.total);
  assert.ok(samples.some(({ names }) => /slot_of/.test(names[0]) && /post_totals/.test(names.at(-1)!)));
  assert.ok(samples.some(({ names, file }) => /run_vm/.test(names[0]) && file.endsWith("vm.cpp")));
});

Deno.test("what is not a run, such as a promise of one, is refused in words", async () => {
  await assert.rejects(toPprof(Promise.resolve() as never), { name: "HotlensError", message: /takes one run/ });
});
