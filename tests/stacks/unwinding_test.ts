import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gunzipSync, gzipSync } from "node:zlib";
import { convertRecording, loadRun, toHtml, toPprof } from "../../mod.ts";
import type { RecordingBuilder } from "../perf/recording_builder.ts";
import { KERNEL } from "../perf/tiny.ts";
import { scratch } from "../support/process.ts";
import {
  chainOf,
  CONTEXT_KERNEL,
  CONTEXT_USER,
  FOLDER,
  once,
  samplesByStack,
  snapshotsOf,
  STACKS,
  started,
  withCopies,
} from "./calls.ts";

const load = (recording: RecordingBuilder) => loadRun(recording.bytes(), { symfs: FOLDER });
const stacksOf = async (recording: RecordingBuilder) => samplesByStack(await load(recording));

for (const [name, what] of [["calls-1", "x86-64"], ["calls-arm", "AArch64 with signed return addresses"]]) {
  Deno.test(`copies of the stack unwind to the calls that the source makes, on ${what}`, async () => {
    assert.deepEqual(await stacksOf(withCopies(name)), once(STACKS));
  });
}

Deno.test("copies unwind alike in pipe mode, compressed, gzipped, and by a binary that is named", async () => {
  const recording = withCopies("calls-1");
  for (const bytes of [recording.bytes({ pipe: true }), recording.bytes({ zstd: 81 }), gzipSync(recording.bytes())]) {
    assert.deepEqual(samplesByStack(await loadRun(bytes, { symfs: FOLDER })), once(STACKS));
  }
  const renamed = withCopies("calls-1", { path: "/opt/app" }).bytes();
  assert.deepEqual(samplesByStack(await loadRun(Deno.readFileSync(`${FOLDER}/calls-1`), renamed)), once(STACKS));
});

Deno.test("a stack that is deeper than its copy keeps its inner frames, and is counted as broken", async () => {
  // The leaf has no frame, so 8 bytes hold just its return address.
  const run = await load(withCopies("calls-1", { size: 8, times: [3, 0, 1, 0, 0, 0] }));
  assert.deepEqual(samplesByStack(run), { "[broken stack];descend;leaf": 3, "[broken stack];parse;leaf": 1 });
  assert.match(run.functions().note!, /^100\.0% of the cost is in stacks that break off/);
});

Deno.test("after a rebuild in place, stacks are unwound by the file that ran or not at all", async () => {
  using folder = scratch();
  const path = folder.file("app", Deno.readFileSync(`${FOLDER}/calls-fp`));
  const bytes = withCopies("calls-1", { path }).bytes();
  for (const recording of [folder.file("perf.data", bytes), folder.file("perf.data.gz", gzipSync(bytes))]) {
    assert.deepEqual(samplesByStack(await loadRun(recording, { symfs: `${FOLDER}/calls-1` })), once(STACKS));
    assert.deepEqual(samplesByStack(await loadRun(recording)), { "[broken stack];[app]": 6 });
  }
});

Deno.test("a chain of frame pointers gets back the caller that a leaf without a frame skips", async () => {
  const recording = started("calls-fp");
  const [descend, , parse, , , quit] = snapshotsOf("calls-fp");
  for (const own of [descend, parse, quit]) recording.sample({ ip: own.pc, chain: [CONTEXT_USER, ...chainOf(own)] });
  const run = await load(recording);
  assert.deepEqual(samplesByStack(run), once([STACKS[0], STACKS[2], STACKS[5]]));
  // The lines of `leaf();` in parse, and of `quit();` at the very end of main.
  const inclusiveAt = (line: number) => run.lines().find((row) => row.line === line)?.inclusive;
  const source = Deno.readTextFileSync(`${FOLDER}/calls.c`).split("\n");
  assert.equal(inclusiveAt(source.indexOf("  sink ^= 0x5555;")), run.total / 3);
  assert.equal(inclusiveAt(source.indexOf("  quit();") + 1), run.total / 3);
});

Deno.test("the user's part of a sample in the kernel follows the kernel's, with or without that", async () => {
  const user = [CONTEXT_USER, ...chainOf(snapshotsOf("calls-fp")[2])];
  const recording = started("calls-fp").sample({ ip: KERNEL, chain: [CONTEXT_KERNEL, KERNEL, KERNEL + 80n, ...user] })
    .sample({ ip: KERNEL, chain: user });
  assert.deepEqual(await stacksOf(recording), once([`${STACKS[2]};[kernel];[kernel]`, `${STACKS[2]};[kernel]`]));
});

Deno.test("a chain that ends in garbage, in nothing or at the kernel's limit is broken, unless it came to main", async () => {
  const [pc, ...callers] = chainOf(snapshotsOf("calls-fp")[0]);
  const chains = [
    [pc],
    [pc, 0x1234_5678_9abcn],
    // An address in code that follows no call.
    [pc, callers[0], pc + 1],
    [pc, ...callers.slice(0, 3), 0x1234n],
    [pc, ...new Array(126).fill(callers[0])],
  ];
  const recording = started("calls-fp");
  for (const chain of chains) recording.sample({ ip: pc, chain: [CONTEXT_USER, ...chain] });
  assert.deepEqual(await stacksOf(recording), {
    "[broken stack];leaf": 2,
    "[broken stack];descend;descend;leaf": 1,
    "main;descend;descend;descend;leaf": 1,
    [`[broken stack];${"descend;".repeat(127)}leaf`]: 1,
  });
});

Deno.test("the open calls of --call-graph lbr are a stack, and no edges", async () => {
  const recording = Object.assign(started("calls-fp"), { branchFilter: 1 << 11 });
  const [, , parse] = snapshotsOf("calls-fp");
  const returns = [Number(Buffer.from(parse.stack).readBigUInt64LE()), ...chainOf(parse).slice(1)];
  // A direct call has 5 bytes.
  const branches = returns.map((address) => [address - 5, parse.pc] as const);
  const run = await load(recording.sample({ ip: parse.pc, chain: [], branches }));
  assert.deepEqual(samplesByStack(run), once([STACKS[2]]));
  assert.equal(run.edges().length, 0);
});

Deno.test("no byte of a stack gets into any output", async () => {
  const SECRET = "hunter2 hunter2 ";
  const recording = withCopies("calls-1");
  const [{ pc, sp }] = snapshotsOf("calls-1");
  const registers = [...new Array(7).fill(0), sp, pc, ...new Array(11).fill(0)];
  recording.sample({ ip: pc, chain: [], copy: { registers, stack: Buffer.from(SECRET.repeat(8)) } });
  using folder = scratch();
  const run = await load(recording);
  await convertRecording(`${FOLDER}/calls-1`, recording.bytes(), folder.file("text"), { format: "perftext" });
  const outputs = [
    await toHtml(run),
    JSON.stringify([run, run.stacks()]),
    gunzipSync(await toPprof(run)).toString("latin1"),
  ];
  for (const output of [...outputs, Deno.readTextFileSync(folder.file("text"))]) {
    assert.doesNotMatch(output, /hunter|72656?746e7568/);
  }
});
