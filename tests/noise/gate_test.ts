/** Runs that do not compare, and what the clock adds to a verdict. */
import assert from "node:assert/strict";
import { ByteWriter } from "../../lib/io/byte_writer.ts";
import { encodeText } from "../../lib/io/text.ts";
import { diff, loadRun, type LoadRunOptions } from "../../mod.ts";
import { PID, RecordingBuilder } from "../perf/recording_builder.ts";
import { map, PIE } from "../perf/tiny.ts";
import { demo, hotlens, scratch } from "../support/process.ts";

const MS = 1e6;
const [IN, BLOCKED, PREEMPTED] = [0, 1 << 13, 3 << 13];
const WORKER = PID + 1;

interface Plan {
  start?: number;
  /** In milliseconds. */
  busy: number;
  wall?: number;
  /** Samples of the second thread. */
  inWorker?: number;
  switches?: [tid: number, time: number, misc: number][];
}

/** A command that perf started, with a second thread, sampled once a millisecond. */
function recording({ start = 1, busy, wall = busy, inWorker = 0, switches = [] }: Plan) {
  const builder = new RecordingBuilder(["cpu-clock"]);
  const ending = (body: ByteWriter, tid: number, time: number) => body.u32(PID).u32(tid).u64(time).u64(500).finish();
  const at = (time: number) => (start + time) * MS;
  builder.raw(3, ending(new ByteWriter().u32(PID).u32(PID).text("perf-exec\0").align(8), PID, 0));
  const main = map(builder, PIE);
  builder.exec(PID, { time: 1 + at(0) }).fork(PID, PID, { tid: WORKER, time: 2 + at(0) });
  for (let i = 0; i < busy; i++) builder.sample({ ip: main, period: MS, time: 2000 + i });
  builder.sample({ ip: main, period: MS, tid: WORKER, time: 3 + at(0) }, inWorker);
  for (const [tid, time, misc] of switches) builder.raw(14, ending(new ByteWriter(), tid, at(time)), misc);
  return builder.exit(PID, { time: 1 + at(wall) }).bytes();
}

const repeats = (plan: (repeat: number) => Plan, options?: LoadRunOptions) =>
  loadRun(Array.from({ length: 5 }, (_, repeat) => recording(plan(repeat))), options);
const inTurn = (first: number, plan: Plan, options?: LoadRunOptions) =>
  repeats((repeat) => ({ ...plan, start: first + 2000 * repeat }), options);

Deno.test("wall time is judged beside the total, and the worse outcome stands", async () => {
  const result = diff(await inTurn(1, { busy: 70 }), await inTurn(1000, { busy: 70, wall: 91 }));
  assert.deepEqual([result.wall!.before, result.wall!.after, result.delta], [70 * MS, 91 * MS, 0]);
  assert.match(result.gate("2%").text, /^Gate failed: wall time changed by \+30.00%/);
  assert.equal(result.gate("35%").outcome, "pass");
});

Deno.test("a command's wall time is not given as that of some of its threads", async () => {
  const wallOf = async (thread: number[]) => {
    const run = await loadRun(recording({ busy: 40, wall: 70, inWorker: 5 }), { thread });
    return diff(run, run).wall?.after;
  };
  assert.deepEqual([await wallOf([WORKER]), await wallOf([PID, WORKER])], [undefined, 70 * MS]);
});

Deno.test("only the time in which no thread could run is blocked", async () => {
  const switches: Plan["switches"] = [
    [PID, 10, BLOCKED],
    [WORKER, 20, PREEMPTED],
    [WORKER, 25, IN],
    [WORKER, 30, BLOCKED],
    [WORKER, 47, IN],
    [PID, 50, IN],
  ];
  const run = await loadRun(recording({ busy: 40, wall: 70, switches }));
  assert.deepEqual([run.functions().find(({ name }) => name === "[blocked]")?.cost, run.total], [17 * MS, 57 * MS]);
});

Deno.test("runs that all last a round time are said to, until their operations are given", async () => {
  const plan = { busy: 200, wall: 201 };
  assert.match(diff(await inTurn(1, plan), await inTurn(1000, plan)).warnings.join(), /fixed time of 200 ms/);
  assert.doesNotMatch(diff(await inTurn(1, { busy: 170 }), await inTurn(1000, { busy: 170 })).warnings.join(), /fixed/);
  const before = await inTurn(1, plan, { operations: 1000 });
  const result = diff(before, await inTurn(1000, plan, { operations: [800, 800, 800, 800, 800] }));
  assert.deepEqual([before.total, result.after.total, result.gate("2%").outcome], [200_000, 250_000, "fail"]);
  assert.doesNotMatch(result.warnings.join(), /fixed/);
  await assert.rejects(inTurn(1, plan, { operations: [1, 2] }), /one for each of 5 repeats, found 2/);
  await assert.rejects(async () => diff(before, await inTurn(1, plan)), /given for one run, but not/);
});

Deno.test("everything slower fails if the runs were made in turn, and is undecided if one side came first", async () => {
  using folder = scratch();
  const side = async (name: string, work: number, starts: number[]) => {
    Deno.mkdirSync(folder.file(name));
    for (const [i, start] of starts.entries()) {
      const builder = new RecordingBuilder(["cpu-clock"]);
      builder.raw(3, new ByteWriter().u32(PID).u32(PID).text("perf-exec\0").align(8).u64(0).u64(0).u64(500).finish());
      builder.exec(PID, { time: 1 + start * MS });
      for (const [n, library] of ["/none/a.so", "/none/b.so", "/none/c.so"].entries()) {
        builder.mmap(library, 0x10000 * (n + 1), 0x1000, 0, { time: 2 + start * MS });
        for (let j = 0; j < work + i % 2; j++) {
          builder.sample({ ip: 0x10000 * (n + 1), period: MS, time: 3 + start * MS });
        }
      }
      folder.file(`${name}/${i}.data`, builder.exit(PID, { time: (start + 3 * work) * MS }).bytes());
    }
    return await loadRun(folder.file(name));
  };
  const before = await side("old", 110, [0, 1000, 2000, 3000]);
  assert.equal(diff(before, await side("turn", 130, [500, 1500, 2500, 3500])).gate("2%").outcome, "fail");
  await side("apart", 130, [5000, 6000, 7000, 8000]);
  const { code, stderr } = await hotlens(["diff", folder.file("old"), folder.file("apart"), "--fail-above", "2%"]);
  assert.equal(code, 3);
  assert.match(stderr, /Gate undecided.*Runs made in turn/);
});

Deno.test("a recording that was never finished does not pass, on either side", async () => {
  const builder = new RecordingBuilder();
  builder.sample({ ip: map(builder, PIE), period: MS });
  const [whole, killed] = [await loadRun(builder.bytes()), await loadRun(builder.bytes({ unfinished: true }))];
  assert.deepEqual(
    [diff(whole, whole), diff(whole, killed), diff(killed, whole)].map((result) => result.gate("2%").outcome),
    ["pass", "undecided", "undecided"],
  );
});

Deno.test("code that never ran is an aborted run if the build still calls it, and a gain if not", async () => {
  const run = (version: string, samples: Record<string, number>) =>
    loadRun(
      demo(version),
      encodeText(`no_lbr\n${Object.entries(samples).map(([name, count]) => `1 ${name} 0 ${count}\n`).join("")}`),
    );
  const symbol = async (name: string) => (await loadRun(demo("v1"), demo("v1.fdata"))).function(name).symbol!;
  const [vm, sort] = [await symbol("run_vm"), await symbol("sort_batches")];
  const stopped = diff(await run("v1", { main: 1000, [vm]: 3000 }), await run("v1", { main: 1000 })).gate("2%");
  assert.match(stopped.text, /^Gate undecided.*stopped early: it still calls run_vm/);
  const removed = diff(await run("v1", { main: 1000, [sort]: 3000 }), await run("v2", { main: 1000 })).gate("2%");
  assert.equal(removed.outcome, "pass");
});
