import assert from "node:assert/strict";
import { PID, RecordingBuilder } from "./recording_builder.ts";
import {
  BASE,
  convert,
  failure,
  FIXED,
  GAP,
  KERNEL,
  LEAF,
  LIBC,
  map,
  PIE,
  runOf,
  samplesOf,
  walk,
  WALKED,
} from "./tiny.ts";

Deno.test("a sample is resolved by the mappings of its time, not of its place in the file", async () => {
  const recording = new RecordingBuilder();
  const main = BASE + PIE.main;
  recording.sample({ ip: main, time: 20 }).sample({ ip: main, time: 5 }).exit(PID, { time: 50 }).round();
  map(recording, PIE, { time: 10 });
  recording.mmap("/lib/other.so", BASE + PIE.page, 0x1000, 0, { time: 30 }).sample({ ip: main + LEAF, time: 25 });
  recording.sample({ ip: main, time: 40 }).round();
  assert.deepEqual(await samplesOf(PIE, recording), { main: 1, leaf: 1, "[other.so]": 1, "[unknown]": 1 });
});

Deno.test("processes at different addresses add up, with MMAP as with MMAP2", async () => {
  const recording = new RecordingBuilder();
  for (const pid of [1, 2, 3]) {
    recording.sample({ pid, branches: walk(map(recording, PIE, { pid, base: BASE + pid * 2 ** 32, old: pid === 2 })) });
  }
  assert.deepEqual((await convert(PIE, recording)).lines, WALKED);
});

/** The samples in `main` are the binary's, and those in `leaf` are not. */
function family() {
  const recording = new RecordingBuilder();
  const main = map(recording, FIXED);
  const leaf = main + LEAF;
  recording.fork(101, PID).sample({ pid: 101, ip: main }).exec(101).sample({ pid: 101, ip: leaf });
  recording.fork(PID, PID, { tid: 102 }).exit(PID).sample({ ip: main }).exit(PID, { tid: 102 });
  recording.fork(PID, 1).mmap("/bin/other", FIXED.page, 0x1000, 0).sample({ ip: leaf });
  return recording.sample({ pid: 103, ip: leaf });
}

Deno.test("a child inherits until it execs, threads outlive the first, and a reused pid starts afresh", async () => {
  const expected = { main: 2 };
  assert.deepEqual(await samplesOf(FIXED, family()), expected);
  assert.deepEqual(await samplesOf(FIXED, (await convert(FIXED, family(), { format: "perftext" })).text), expected);
});

Deno.test("one process can be picked", async () => {
  assert.deepEqual(await samplesOf(FIXED, family(), { pid: 101 }), { main: 1 });
  await assert.rejects(
    runOf(FIXED, family(), { pid: 7 }),
    failure(/no samples of process 7; .* 101 \(a name\), 100, 103/),
  );
});

Deno.test("two executable segments that share a page of the file both resolve", async () => {
  const recording = new RecordingBuilder().mmap(PIE.path, BASE + 0x20000, 0x1000, 0x1000);
  recording.sample({ ip: map(recording, PIE) }).sample({ ip: BASE + 0x20001 }, 2);
  assert.deepEqual(await samplesOf(PIE, recording), { main: 1, "tiny::far()": 2 });
});

Deno.test("a mapping replaces only what it covers, and code moved to huge pages stays the binary's", async () => {
  const recording = new RecordingBuilder();
  const main = map(recording, PIE);
  recording.mmap("//anon", BASE + PIE.page, 0x1000, 0).sample({ ip: main });
  recording.mmap("/lib/a.so", LIBC, 0x3000, 0).mmap("//anon", LIBC + 0x1000, 0x1000, 0);
  for (const page of [0, 1, 2]) recording.sample({ ip: LIBC + page * 0x1000 });
  assert.deepEqual(await samplesOf(PIE, recording), { main: 1, "[a.so]": 2, "[anonymous]": 1 });
});

Deno.test("coverage says where every sample went, and all but other processes are rows of cost", async () => {
  const recording = new RecordingBuilder().mmap("/lib/libc.so.6", LIBC, 0x1000, 0);
  const main = map(recording, PIE);
  recording.sample({ ip: main }, 6).sample({ ip: KERNEL }, 5).sample({ ip: LIBC }, 4).sample({ pid: 9, ip: main }, 3);
  const run = await runOf(PIE, recording.sample({ ip: main + GAP }, 2).lost(1));
  assert.deepEqual(
    run.coverage().map(({ kind, count }) => [kind, count]).toArray(),
    [["placed", 6], ["kernel", 5], ["other object", 4], ["other process", 3], ["no function", 2], ["lost", 1]],
  );
  // 17 of the 20 samples that were kept are of the process, and so is that share of the lost one.
  assert.equal(run.total, 17850);
  assert.equal(run.functions().filter(({ name }) => name === "[libc.so.6]").sum("cost"), 4000);
});

Deno.test("the binary is found by its build-id, padded or not, whatever its recorded name", async () => {
  const padded = new RecordingBuilder().buildId("/opt/renamed", "22".repeat(8)).buildId(PIE.path, "99".repeat(20));
  padded.sample({ ip: map(padded, PIE, { path: "/opt/renamed (deleted)" }) });
  padded.sample({ pid: 5, ip: map(padded, PIE, { pid: 5 }) + LEAF });
  for (const pipe of [false, true]) {
    assert.deepEqual(await samplesOf(PIE, padded.bytes({ pipe })), { main: 1 });
  }
  const inMapping = new RecordingBuilder().mmap("/x", BASE + PIE.page, 0x1000, 0x1000, { buildId: "22".repeat(8) });
  assert.deepEqual(await samplesOf(PIE, inMapping.sample({ ip: BASE + PIE.main })), { main: 1 });
});

Deno.test("another build is an error unless its build-id is ignored", async () => {
  const recording = new RecordingBuilder().buildId(PIE.path, "99".repeat(20));
  recording.sample({ ip: map(recording, PIE) });
  await assert.rejects(runOf(PIE, recording), failure(/another build.* 9{40}, but .* has 2{16};.*--ignore-build-id/));
  assert.deepEqual(await samplesOf(PIE, recording, { ignoreBuildId: true }), { main: 1 });
});

Deno.test("a recording of something else says what it does hold", async () => {
  const recording = new RecordingBuilder().mmap("/bin/ls", LIBC, 0x1000, 0).buildId("/bin/ls", "ab".repeat(20));
  recording.sample({ ip: LIBC });
  await assert.rejects(
    runOf(PIE, recording),
    failure(/not a recording of .*tiny-pie.*samples of \/bin\/ls \(build-id abab/),
  );
  map(recording, PIE);
  await assert.rejects(runOf(PIE, recording), failure(/no sample of cycles:u is in the code of .*\/bin\/ls/));
});
