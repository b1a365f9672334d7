import assert from "node:assert/strict";
import { diff } from "../../lib/api/diff.ts";
import { loadRun } from "../../lib/api/load_run.ts";
import type { Run } from "../../lib/api/run.ts";
import { transferProfile } from "../../lib/api/transfer.ts";
import { encodeText } from "../../lib/io/text.ts";
import { parseEventName } from "../../lib/observation/event_name.ts";
import { type Branch, PID, RecordingBuilder } from "./recording_builder.ts";
import { BASE, convert, failure, FIXED, KERNEL, LEAF, map, PIE, runOf, SHARED, walk, WALKED } from "./tiny.ts";

function recording(...events: string[]) {
  const builder = new RecordingBuilder(events);
  return { builder, main: map(builder, PIE) };
}

function costs(run: Run) {
  return Object.fromEntries(run.functions().filter(({ cost }) => cost > 0).map(({ name, cost }) => [name, cost]));
}

/** Turns of main's loop, which has 3 taken branches and 8 instructions, and one branch more. */
function turns(main: number, count: number): Branch[] {
  const turn: Branch[] = [[main + 0xf, main + 2], [main + LEAF + 6, main + 7], [main + 2, main + LEAF]];
  return [...Array.from({ length: count }, () => turn).flat(), turn[0]];
}

Deno.test("an event's name gives what it counts, on which cores, and what it leaves out", () => {
  const cases = {
    "cycles:ppp": ["cycles", undefined, undefined],
    "cycles:uk": ["cycles", undefined, undefined],
    "cpu-cycles:k:": ["cycles", undefined, "user"],
    "cycles/freq=99,call-graph=fp/u": ["cycles", undefined, "kernel"],
    "cpu_atom/cycles:Pu/": ["cycles", "cpu_atom", "kernel"],
    "armv8_cortex_a53/cpu_cycles/": ["cycles", "armv8_cortex_a53", undefined],
    "cpu/event=0xc4,umask=0x20,period=400009/upp": ["taken-branches", undefined, "kernel"],
    "BR_INST_RETIRED.NEAR_TAKEN:uppp": ["taken-branches", undefined, "kernel"],
    "br_inst_retired.not_taken": ["br_inst_retired.not_taken", undefined, undefined],
    "sched:sched_switch": ["sched:sched_switch", undefined, undefined],
    "arm_cmn_0/cycles/": ["arm_cmn_0/cycles/", undefined, undefined],
  };
  for (const [name, expected] of Object.entries(cases)) assert.deepEqual(Object.values(parseEventName(name)), expected);
});

Deno.test("sampled by taken branch, the total is the instructions that ran, whatever the rate and the depth", async () => {
  // 60,000 taken branches are 20,000 turns.
  for (const [period, depth] of [[600, 10], [3000, 5], [12_000, 1]]) {
    const { builder, main } = recording("ex_ret_brn_tkn:u");
    builder.sample({ ip: main + 2, period, branches: [...turns(main, depth), [0, 0]] }, 60_000 / period);
    const run = await runOf(PIE, builder);
    assert.deepEqual([run.unit, costs(run)], ["instructions", { main: 120_000, leaf: 40_000 }]);
    assert.equal(run.function("leaf").calls, 20_000);
  }
});

Deno.test("sampled by taken branch, each sample weighs its own period, and those without records still count", async () => {
  const { builder, main } = recording("br_inst_retired.near_taken:u");
  const spin: Branch[] = Array(5).fill([main + 0xd, main + 7]);
  builder.sample({ ip: main, period: 3000, branches: turns(main, 4) }).sample({
    ip: main,
    period: 1000,
    branches: spin,
  });
  // The short loop has one taken branch and 4 instructions.
  assert.equal((await runOf(PIE, builder)).function("leaf").cost, 2000);
  assert.equal((await runOf(PIE, builder)).function("leaf").calls, 1000);
  builder.sample({ ip: main, period: 4000 }).lost(3);
  assert.equal((await runOf(PIE, builder)).function("leaf").calls, 4000);
});

Deno.test("sampled by time, the samples make the cost, and their branches still give edges, calls and a transfer", async () => {
  const { builder, main } = recording("cpu-clock:u");
  const run = await runOf(PIE, builder.sample({ ip: main + 0x11, period: 50_000, branches: walk(main) }, 3));
  assert.deepEqual([run.mode, run.unit, costs(run)], ["branches", "nanoseconds", { main: 150_000 }]);
  assert.deepEqual(run.coverage().map(({ kind, count }) => [kind, count]).toArray(), [["placed", 3]]);
  assert.equal(run.function("leaf").calls, 6);
  const counted = await loadRun(PIE.binary, encodeText(WALKED.join("\n") + "\n"));
  assert.deepEqual(run.edges().toArray(), counted.edges().toArray());
  const [ours, expected] = [run, counted].map((from) => transferProfile(from, PIE.binary));
  assert.deepEqual(ours.profile.branches().toArray(), expected.profile.branches().toArray());
  assert.deepEqual([ours.carried, ours.dropped], [150_000, 0]);
  assert.equal(diff(run, counted, { sampled: true }).delta, 0);
});

Deno.test("edges and calls of recordings at different rates are compared at one rate", async () => {
  const [before, after] = await Promise.all([1, 4].map((rate) => {
    const { builder, main } = recording("cycles:u");
    return runOf(PIE, builder.sample({ ip: main + LEAF, period: 4000 / rate, branches: walk(main) }, 5 * rate));
  }));
  const result = diff(before, after);
  assert.equal(result.delta, 0);
  assert.deepEqual(new Set(result.edges().map(({ delta }) => delta)), new Set([0]));
  assert.equal(result.functions().at(0)!.afterCalls, 10);
});

Deno.test("text with periods and branches but no addresses is weighed at the newest branch's target", async () => {
  const [call, leaf] = [FIXED.main + 2, FIXED.main + LEAF].map((address) => `0x${address.toString(16)}`);
  const run = await runOf(FIXED, `tiny 7/7 1.5: 7000 cycles:u: ${call}/${leaf}/P/-/-/0/\n`.repeat(2));
  assert.deepEqual([run.unit, costs(run)], ["cycles", { leaf: 14_000 }]);
});

Deno.test("a filter that keeps only some branches gives no edges, even when sampling by taken branch", async () => {
  const { builder, main } = recording("br_inst_retired.near_taken:u");
  builder.branchFilter = 1 | 1 << 10;
  const run = await runOf(PIE, builder.sample({ ip: main + 7, branches: Array(8).fill([main + 0xd, main + 7]) }, 2));
  assert.deepEqual([run.mode, run.unit, run.total, run.edges().length], ["samples", "taken-branches", 2000, 0]);
});

Deno.test("an event is summed over the kinds of core, but not over two rates of one", async () => {
  const { builder, main } = recording(
    "cpu_atom/instructions/u",
    "cpu_core/instructions/u",
    "cpu_core/instructions,period=9/u",
  );
  builder.sample({ ip: main, event: 0 }, 2).sample({ ip: main, event: 1 }, 3).sample({ ip: main, event: 2 });
  assert.equal((await runOf(PIE, builder)).total, 5000);
  assert.equal((await runOf(PIE, builder, { event: "cpu_atom/instructions/u" })).total, 2000);
  assert.equal((await convert(PIE, builder)).lines[0], "1 main 0 5");
});

Deno.test("each thread of an inherited group has its own counters, also after its number is reused", async () => {
  const builder = new RecordingBuilder(["cycles:uS"], true);
  builder.flags = 2;
  const main = map(builder, PIE);
  for (const value of [100, 250, 40]) builder.sample({ ip: main + LEAF, tid: PID + 1, counters: [value] });
  // The next sample's growth holds what was lost.
  builder.sample({ ip: main, counters: [70] }).lost(9).sample({ ip: main, counters: [700] });
  assert.deepEqual(costs(await runOf(PIE, builder)), { main: 700, leaf: 290 });
});

Deno.test("lost samples go to the event that lost them, and a diff shares them out among the functions", async () => {
  const whole = recording("cycles:u", "faults");
  whole.builder.sample({ ip: whole.main }, 600).sample({ ip: whole.main + LEAF }, 200);
  const { builder, main } = recording("cycles:u", "faults");
  builder.sample({ ip: main }, 300).sample({ ip: main + LEAF }, 100).sample({ ip: main, event: 1 }, 100);
  builder.lostSamples(0, 160).lostSamples(1, 7).lost(300);
  // Without perf's summary, the 300 are shared 4 to 1.
  const run = await runOf(PIE, builder, { event: "cycles" });
  assert.deepEqual(costs(run), { "[lost]": 400_000, main: 300_000, leaf: 100_000 });
  const result = diff(await runOf(PIE, whole.builder), run);
  assert.deepEqual(
    result.functions().filter(({ after }) => after > 0).map(({ name, delta }) => [name, delta]).toArray(),
    [["main", 0], ["leaf", 0]],
  );
  assert.match(result.warnings.join(), /50% of its samples were lost/);
  builder.lostSamples(0, 40, { isSummary: true }).lostSamples(1, 260, { isSummary: true });
  assert.equal(costs(await runOf(PIE, builder))["[lost]"], 200_000);
});

Deno.test("a throttled counter is made up for at its pace, but not for the time that the task slept", async () => {
  const { builder, main } = recording("cycles:u");
  for (let i = 1; i <= 100; i++) builder.sample({ ip: main, time: i * 20_000 });
  builder.throttle(2e6, 3e6);
  assert.equal((await runOf(PIE, builder)).total, 150_000);
  builder.throttle(3e6, 5e9);
  assert.equal((await runOf(PIE, builder)).total, 650_000);
});

Deno.test("a clock's period is at least the 10 microseconds that the kernel allows, in text too", async () => {
  const line = `tiny 7/7 1.5: 250 task-clock:u: ${FIXED.main.toString(16)} main+0x0 (/opt/tiny-fixed)\n`;
  assert.equal((await runOf(FIXED, line.repeat(3))).total, 30_000);
});

Deno.test("only the code that both sides measured is compared, whatever the names say", async () => {
  const load = (flags: number, inKernel: number) => {
    const { builder, main } = recording("cycles");
    builder.flags = flags;
    return runOf(PIE, builder.sample({ ip: main }, 4).sample({ ip: KERNEL }, inKernel));
  };
  const [all, user, kernel] = await Promise.all([load(0, 3), load(1 << 5, 0), load(1 << 4, 3)]);
  const result = diff(all, user);
  assert.deepEqual([all.total, result.before.total, result.delta], [7000, 4000, 0]);
  assert.match(result.warnings.join(), /without kernel code/);
  assert.throws(() => diff(user, kernel), failure(/without kernel code.*without user code/));
});

Deno.test("sampled counts without periods are compared with a doubt, and never with an estimate", async () => {
  const sampled = await loadRun(PIE.binary, encodeText(WALKED.join("\n") + "\n"));
  assert.match(diff(sampled, sampled).warnings.join(), /only if both were sampled by taken branch and at one rate/);
  const { builder, main } = recording("r20c4:u");
  const estimate = await runOf(PIE, builder.sample({ ip: main, branches: walk(main) }));
  assert.throws(() => diff(estimate, sampled), failure(/found branch records \(sampled at an unknown rate\)/));
});

Deno.test("anonymous memory over a library's code is a copy of it, unless it is another shape", async () => {
  for (const [size, expected] of [[0x1000, { main: 2000 }], [0x9000, { main: 1000, "[anonymous]": 1000 }]] as const) {
    const { builder } = recording("cycles:u");
    const main = map(builder, SHARED, { base: 2 * BASE });
    builder.sample({ ip: main }).mmap("//anon", 2 * BASE + SHARED.page, size, 0).sample({ ip: main });
    assert.deepEqual(costs(await runOf(SHARED, builder)), expected);
  }
});
