import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { ByteWriter } from "../../lib/io/byte_writer.ts";
import { openInput } from "../../lib/io/input.ts";
import { readRecording } from "../../lib/recording/perf/read.ts";
import { summarizeRecording } from "../../lib/recording/perf/summary.ts";
import { seededRandom } from "../fuzz/mutate.ts";
import { scratch } from "../support/process.ts";
import { type FileOptions, RecordingBuilder } from "./recording_builder.ts";
import {
  convert,
  failure,
  FIXED,
  KERNEL,
  LEAF,
  LIBC,
  map,
  PIE,
  runOf,
  samplesOf,
  SHARED,
  walk,
  WALKED,
  walked,
} from "./tiny.ts";

const LAYOUTS: FileOptions[] = [{}, { pipe: true }, { zstd: 81 }, { zstd: 83 }, { pipe: true, zstd: 83 }];

Deno.test("branches become jumps and fall-throughs, in a fixed-address program, a PIE and a shared object", async () => {
  for (const form of [FIXED, PIE, SHARED]) {
    const { lines, warnings } = await convert(form, walked(form));
    assert.deepEqual({ lines, warnings }, { lines: WALKED, warnings: [] });
  }
});

Deno.test("file mode, pipe mode, both kinds of zstd record and gzip give the same", async () => {
  for (const layout of LAYOUTS) assert.deepEqual((await convert(PIE, walked(PIE).bytes(layout))).lines, WALKED);
  assert.deepEqual((await convert(PIE, gzipSync(walked(PIE).bytes()))).lines, WALKED);
});

Deno.test("chunks may cut records anywhere, and unknown records and payloads are passed over", async () => {
  const recording = walked(PIE).raw(200, new Uint8Array(24).fill(9));
  recording.raw(66, new ByteWriter().u64(13).finish(), 0, new Uint8Array(16).fill(9)).sample({ ip: 1 });
  for (const layout of LAYOUTS) {
    for (const size of [1, 7, 100]) {
      const bytes = recording.bytes(layout);
      const buffer = new Uint8Array(size);
      await using input = await openInput(bytes);
      const chunks = async function* () {
        for (let at = 0; at < bytes.length; at += size) {
          const part = bytes.subarray(at, at + size);
          buffer.set(part);
          yield buffer.subarray(0, part.length);
        }
      };
      const { events: [{ name, total }], warnings } = await readRecording({ ...input, chunks });
      assert.deepEqual([name, total, warnings], ["cycles:u", { samples: 4, period: 4000, branches: 18 }, []]);
    }
  }
});

Deno.test("attributes that follow the records are read from a file, and explained in a stream", async () => {
  using folder = scratch();
  const bytes = walked(PIE).bytes({ attrsLast: true });
  assert.equal((await summarizeRecording(folder.file("perf.data", bytes))).events.sum("branches"), 18);
  await assert.rejects(summarizeRecording(bytes), failure(/must be read from a plain file/));
});

Deno.test("an interrupt's branches and unfilled entries are left out, and their neighbours join up", async () => {
  const recording = new RecordingBuilder();
  const main = map(recording, PIE);
  const branches = walk(main);
  branches.splice(4, 0, [KERNEL + 8n, main + 0xb], [main + 0xb, KERNEL]);
  recording.sample({ branches: [...branches, [0, 0]] }, 3);
  assert.deepEqual((await convert(PIE, recording)).lines, WALKED);
  const { files } = await summarizeRecording(recording.bytes());
  assert.equal(files.find(({ file }) => file === "[kernel]")?.branches, 6);
});

Deno.test("a trace that runs over a jump keeps its branch, gives no fall-through, and is reported", async () => {
  const recording = new RecordingBuilder();
  const main = map(recording, PIE);
  const { lines, warnings } = await convert(
    PIE,
    recording.sample({ branches: [[main + 0x11, LIBC], [main + 0xd, main + 7]] }),
  );
  assert.deepEqual(lines, ["1 main d 1 main 7 0 1"]);
  assert.match(warnings[0], /100% of its traces do not follow the code/);
});

Deno.test("many distinct traces are all counted while the tables grow", async () => {
  const recording = new RecordingBuilder().mmap("/lib/big.so", LIBC, 2 ** 30, 0);
  const random = seededRandom(1);
  const branches = Array.from({ length: 6000 }, () => [LIBC + random(2 ** 30), LIBC + random(2 ** 30)] as const);
  for (let at = 0; at < 18000; at += 100) recording.sample({ branches: branches.slice(at % 6000, at % 6000 + 100) });
  await using input = await openInput(recording.bytes());
  const counts = Array.from((await readRecording(input)).groups[0].events[0].traces, ({ count }) => count);
  assert.deepEqual(counts, branches.map(() => 3));
});

Deno.test("different events are never added up: the default is stated, and another can be picked", async () => {
  const recording = new RecordingBuilder(["cache-misses:u", "cpu_core/cycles/", "cpu_atom/cycles/"]);
  const main = map(recording, PIE);
  recording.sample({ ip: main, event: 0 }, 5).sample({ ip: main + LEAF, event: 1 }, 2).sample({ ip: main, event: 2 });
  const run = await runOf(PIE, recording);
  assert.deepEqual([run.unit, run.total], ["cycles", 3000]);
  assert.match(run.warnings[0], /using the event cpu_core\/cycles\/; .* cache-misses:u \(5 samples\)/);
  assert.deepEqual(await samplesOf(PIE, recording, { event: "cache-misses" }), { main: 5 });
  assert.deepEqual(await samplesOf(PIE, recording, { event: "cpu_atom" }), { main: 1 });
  assert.deepEqual(await samplesOf(PIE, recording, { event: "cycles" }), { leaf: 2, main: 1 });
  await assert.rejects(
    runOf(PIE, recording, { event: "faults" }),
    failure(/no samples of the event "faults", only of/),
  );
});

Deno.test("samples that carry a group's counters count for each event by its growth", async () => {
  const recording = new RecordingBuilder(["cycles", "instructions"], true);
  const ip = map(recording, PIE);
  recording.sample({ ip, counters: [100, 40] }).sample({ ip, counters: [250, 40] }).sample({ ip, counters: [300, 90] });
  const { events } = await summarizeRecording(recording.bytes());
  assert.deepEqual(events.map(({ samples, period }) => [samples, period]).toArray(), [[3, 300], [2, 90]]);
});

Deno.test("plain samples weigh their period, so another rate is no change", async () => {
  const totals = [];
  for (const [period, times] of [[1000, 6], [3000, 2]]) {
    const recording = new RecordingBuilder(["cpu-clock:u"]);
    const run = await runOf(PIE, recording.sample({ ip: map(recording, PIE), period }, times));
    totals.push([run.total, run.unit, run.function("main").samples]);
  }
  assert.deepEqual(totals, [[6000, "nanoseconds", 6], [6000, "nanoseconds", 2]]);
});

Deno.test("plain samples are detected, and can be asked for in a branch recording", async () => {
  assert.deepEqual((await convert(PIE, walked(PIE), { branches: false })).text, "no_lbr cycles:u:\n1 main 11 3\n");
  const recording = new RecordingBuilder();
  assert.deepEqual(
    (await convert(PIE, recording.sample({ ip: map(recording, PIE) + 2 }))).text,
    "no_lbr cycles:u:\n1 main 2 1\n",
  );
  await assert.rejects(convert(PIE, recording, { branches: true }), failure(/has no branch records/));
});

Deno.test("loads from the binary's variables become memory records, also by way of PERFTEXT", async () => {
  const recording = new RecordingBuilder(["cycles:u", "cpu/mem-loads/P"]);
  const main = map(recording, PIE);
  const table = main - PIE.main + 0x24130;
  recording.sample({ branches: walk(main) }, 3).sample({ event: 1, ip: main + LEAF, data: table + 8 }, 2);
  recording.sample({ event: 1, ip: main + LEAF, data: LIBC });
  const expected = [...WALKED, "4 leaf/1 0 4 table/1 8 2"];
  assert.deepEqual((await convert(PIE, recording)).lines, expected);
  assert.deepEqual((await convert(PIE, (await convert(PIE, recording, { format: "perftext" })).text)).lines, expected);
});

Deno.test("a hardware trace is a warning beside samples, and an error alone", async () => {
  const addTrace = (recording: RecordingBuilder) =>
    recording.raw(70, new ByteWriter().u64(4).finish())
      .raw(71, new ByteWriter().u64(32).align(40).finish(), 0, new Uint8Array(32));
  const { lines, warnings } = await convert(PIE, addTrace(walked(PIE)));
  assert.deepEqual(lines, WALKED);
  assert.match(warnings[0], /Arm SPE.*perf inject --itrace=/);
  await assert.rejects(convert(PIE, addTrace(new RecordingBuilder())), failure(/nothing but an Arm SPE.*perf inject/));
});

Deno.test("a recording that is cut short gives what it holds, and a warning", async () => {
  const longer = walked(PIE).sample({ branches: walk(LIBC) });
  const whole = walked(PIE).bytes();
  const dataEnd = longer.bytes({ unfinished: true }).length;
  const cuts: [Uint8Array, RegExp][] = [
    [longer.bytes({ unfinished: true }).slice(0, -20), /never finished/],
    [longer.bytes().slice(0, dataEnd - 20), /cut short at byte/],
    [longer.bytes({ pipe: true }).slice(0, -20), /cut short at byte/],
    [whole.slice(0, -20), /after its samples/],
  ];
  for (const [bytes, warning] of cuts) {
    const { lines, warnings } = await convert(PIE, bytes);
    assert.deepEqual(lines, WALKED);
    assert.match(warnings.join(), warning);
  }
  const unfinished = new RecordingBuilder().bytes({ unfinished: true });
  await assert.rejects(convert(PIE, unfinished), failure(/holds no samples\n.*never finished/));
});

Deno.test("a gzipped recording that is cut short gives what it holds too", async () => {
  const packed = gzipSync(walked(PIE).sample({ branches: walk(LIBC) }, 3000).bytes(), { level: 0 });
  const { lines, warnings } = await convert(PIE, packed.subarray(0, packed.length >> 1));
  assert.deepEqual(lines, WALKED);
  assert.match(warnings.join(), /cut short/);
});

Deno.test("damaged records are errors with their offset", async () => {
  const damaged = (edit: (bytes: Uint8Array) => unknown) => {
    const bytes = walked(PIE).bytes();
    edit(bytes);
    return convert(PIE, bytes);
  };
  await assert.rejects(damaged((bytes) => bytes[256 + 6] = 4), failure(/byte 256: a record states a size of 4/));
  await assert.rejects(damaged((bytes) => bytes[8] = 50), failure(/byte 8: expected a header of 16 or 104/));
  await assert.rejects(damaged((bytes) => bytes.subarray(0, 8).reverse()), failure(/found a big-endian/));
  await assert.rejects(convert(PIE, walked(PIE).raw(9, new Uint8Array(16))), failure(/too short for its fields/));
  await assert.rejects(convert(PIE, walked(PIE).raw(81, new Uint8Array(16))), failure(/zstd data is damaged/));
});
