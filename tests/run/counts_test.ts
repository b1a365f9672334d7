import assert from "node:assert/strict";
import { type FunctionRun, loadRun } from "../../mod.ts";
import { built, countDown, lines, SHAPES, tinyRun, tracedCounts, tracedRun } from "../support/core.ts";

const counts = (fn: FunctionRun) => fn.blocks().map(({ count }) => count).toArray();
const edges = (fn: FunctionRun) => fn.edges().map(({ from, to, kind, count }) => [from, to, kind, count]).toArray();

// A block counts as a whole, though a call in it did not come back: `_start` ends in `exit`, and `guarded` is unwound.
const LEFT_IN_MID_BLOCK = ["_start", "_Z7guardedi"];

for (const name of [...SHAPES, "throws", "pair-2", "arm-pair-2"]) {
  Deno.test(`${name}: every instruction has the count that qemu saw`, async () => {
    const run = await tracedRun(name);
    const traced = tracedCounts(name);
    const own = new Map<string, number>();
    for (const row of run.functions()) {
      for (const { address, cost } of run.function(row.address!).instructions()) {
        if (LEFT_IN_MID_BLOCK.includes(row.symbol!)) delete traced[address];
        else if (cost > 0) own.set(address, cost);
      }
    }
    assert.deepEqual(Object.fromEntries(own), traced);
    assert.deepEqual(run.warnings, []);
    assert.deepEqual([run.functions().sum("cost"), run.blocks().sum("cost")], [run.total, run.total]);
  });
}

Deno.test("cost is each block's count times its instructions, nops included", async () => {
  const run = await tinyRun(countDown(5));
  const fn = run.function("count_down");
  assert.deepEqual([run.total, run.unit, run.sampled, fn.calls, fn.confidence], [165, "instructions", false, 5, 1]);
  assert.deepEqual(counts(fn), [5, 50, 5]);
  assert.deepEqual(edges(fn), [[0, 1, "fallthrough", 5], [1, 1, "taken", 45], [1, 2, "fallthrough", 5]]);
  assert.deepEqual(run.edges().map(({ probability }) => probability).toArray(), [0.9, 1, 0.1]);
});

Deno.test("a block that was left more often than entered, as in a sampled profile, gets the larger count", async () => {
  const run = await tinyRun(["1 count_down a 1 count_down 6 1 40", "1 count_down a 1 count_down c 0 7"]);
  assert.deepEqual(counts(run.function("count_down")), [0, 47, 7]);
});

Deno.test("the jmp after a conditional jump is charged only on its own path", async () => {
  const records = ["0 x 0 1 joined 0 0 10", "1 joined 2 1 joined 6 0 3", "1 joined 4 1 joined 8 0 7"];
  const fn = (await tinyRun([...records, "1 joined 6 1 joined 8 0 3"])).function("joined");
  assert.deepEqual([counts(fn), fn.cost], [[10, 7, 3, 10], 40]);
  assert.deepEqual(edges(fn)[1], [0, 1, "fallthrough", 7]);
});

Deno.test("what does not leave by a conditional tail call goes on, though BOLT writes no record of it", async () => {
  // By objdump, `checked` has 3, 2 and 4 instructions on its usual path, and jumps to its cold part at offset 0xe.
  const records = ["0 x 0 1 checked 0 0 10", "1 checked 6 1 checked 8 0 10", "1 checked e 1 checked.cold/1 0 0 1"];
  assert.deepEqual(counts((await loadRun(built("gcc-pie"), lines(...records))).function("checked")), [10, 10, 9, 0, 1]);
});

Deno.test("a jump back from a cold part lands where the code says, though BOLT records the function's start", async () => {
  const recorded = Deno.readTextFileSync(built("gcc-pie.fdata")).replace(
    /(with_cold\.cold\/1 10 1 with_cold) 21 /,
    "$1 0 ",
  );
  assert.match(recorded, /cold\/1 10 1 with_cold 0 /);
  const run = await loadRun(built("gcc-pie"), lines(recorded));
  assert.deepEqual(edges(run.function("with_cold")), edges((await tracedRun("gcc-pie")).function("with_cold")));
  assert.equal(counts(run.function("with_cold"))[0], 1);
});

Deno.test("a profile reveals the targets of an unresolved jump, and leaves the function's own graph alone", async () => {
  const run = await tinyRun(["0 x 0 1 opaque 0 0 5", "1 opaque 0 1 opaque 2 0 2", "1 opaque 0 1 opaque 4 0 3"]);
  const fn = run.function("opaque");
  assert.deepEqual([counts(fn), fn.cost], [[5, 2, 5], 17]);
  assert.equal(fn.function.blocks().length, 2);
});

Deno.test("a hard function keeps its count, with a lower confidence and a reason", async () => {
  const unresolved = (await tinyRun(["0 x 0 1 opaque 0 0 5"])).function("opaque");
  const misfit = (await tinyRun([...countDown(5), "1 count_down 1 1 count_down 6 0 1"])).function("count_down");
  const split = (await tracedRun("gcc-pie")).function("with_cold");
  assert.deepEqual([unresolved.cost, misfit.cost], [5, 165]);
  for (const [fn, reason] of [[unresolved, /indirect jump/], [misfit, /do not fit/], [split, /fragments/]] as const) {
    assert(fn.confidence > 0 && fn.confidence < 1);
    assert.match(fn.caveats.join(), reason);
  }
});

Deno.test("a return into the middle of a function is no entry", async () => {
  assert.equal((await tinyRun([...countDown(1), "0 [unknown] 0 1 count_down 8 0 100"])).total, 33);
});

Deno.test("calls are counted by callee: recursion, tail calls and calls through a table", async () => {
  const run = await tracedRun("gcc-pie");
  assert.equal(run.function("recurse").calls, 5);
  // Fourteen calls go round a table of four.
  const sites = run.function("through_table").callSites().sortBy("name").map(({ name, count }) => [name, count]);
  assert.deepEqual(sites.toArray(), [["leaf", 4], ["left", 3], ["maybe_tail", 3], ["tail", 4]]);
});

Deno.test("repeats are averaged", async () => {
  const run = await loadRun(built("tiny"), [lines(...countDown(1)), lines(...countDown(2), "0 x 0 1 opaque 0 0 3")]);
  assert.deepEqual([counts(run.function("count_down")), run.function("opaque").cost], [[1.5, 15, 1.5], 1.5]);
  assert.equal(run.total, 51);
});

Deno.test("plain samples are counted where they fell, and have no edges", async () => {
  const run = await tinyRun(["no_lbr cycles:u:", "1 count_down 6 4", "1 count_down a 3", "0 [unknown] 4001a5 2"]);
  assert.deepEqual([run.total, run.unit, run.event, run.sampled], [9, "samples", "cycles", true]);
  assert.deepEqual([counts(run.function("count_down")), run.function("joined").samples], [[0, 7, 0], 2]);
  assert.equal(run.edges().length, 0);
  assert.match(run.edges().note!, /no edges/);
});

Deno.test("branches are exact unless they have mispredictions or the user says otherwise", async () => {
  const missed = [...countDown(1), "1 count_down a 1 count_down 6 1 1"];
  assert((await tinyRun(missed)).sampled);
  assert((await tinyRun(countDown(1), { sampled: true })).sampled);
  assert(!(await tinyRun(missed, { sampled: false })).sampled);
});

Deno.test("a function that the profiler skipped is named in a warning", async () => {
  assert.match((await tinyRun(["0 x 0 1 joined 0 0 5"])).warnings.join(), /calls to joined but no edges/);
});
