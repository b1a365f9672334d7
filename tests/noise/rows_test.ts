import assert from "node:assert/strict";
import { type Diff, diff, type DiffRow, HotlensError, loadBinary, loadRun } from "../../mod.ts";
import { demo, fixture, hotlens, scratch } from "../support/process.ts";

const binary = await loadBinary(fixture("explain/v1"));
const SAMPLES = { encode: 3000, smooth: 2000, digest: 1500, lay_out: 1200, make_text: 900, mix: 800, main: 600 };

/** Normal deviates from a seed, by Box and Muller's method. */
function deviates(seed: number) {
  const uniform = () => (seed = seed * 48271 % 2147483647) / 2147483647;
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

interface Machine {
  repeats?: number;
  /** Multiplies all functions in all repeats. */
  slowness?: number;
  /** Multiplies `encode`. */
  planted?: number;
}

/** Samples with counting noise, 3% of noise in each function and 6% in each run. */
function profiles(normal: () => number, { repeats = 5, slowness = 1, planted = 1 }: Machine = {}) {
  return Array.from({ length: repeats }, () => {
    const speed = slowness * (1 + 0.06 * normal());
    const lines = Object.entries(SAMPLES).map(([name, samples]) => {
      const mean = samples * speed * (1 + 0.03 * normal()) * (name === "encode" ? planted : 1);
      return `1 ${name === "mix" ? "mix/1" : name} 0 ${Math.round(mean + Math.sqrt(mean) * normal())}\n`;
    });
    return new TextEncoder().encode(`no_lbr\n${lines.join("")}`);
  });
}

async function simulate(pairs: number, before: Machine, after: Machine): Promise<Diff[]> {
  const normal = deviates(20_240_229);
  const results = [];
  for (let i = 0; i < pairs; i++) {
    results.push(diff(await loadRun(binary, profiles(normal, before)), await loadRun(binary, profiles(normal, after))));
  }
  return results;
}

const alarms = (results: Diff[]) => results.filter((result) => result.explain().length > 0 || result.gate("2%").failed);
const allRows = (result: Diff): DiffRow[] =>
  [result.functions(), result.blocks(), result.edges(), result.lines(), result.sourceFunctions()]
    .flatMap((table): DiffRow[] => table.toArray());

Deno.test("an unchanged program raises few alarms, with any number of repeats", async () => {
  for (const [before, after] of [[1, 1], [2, 2], [5, 5], [1, 5]]) {
    assert.ok(
      alarms(await simulate(20, { repeats: before }, { repeats: after })).length <= 1,
      `${before} and ${after}`,
    );
  }
});

Deno.test("one run a side cannot tell a slower machine from a slower program, and says so", async () => {
  const results = await simulate(10, { repeats: 1 }, { repeats: 1, slowness: 1.4 });
  assert.equal(alarms(results).length, 0);
  assert.ok(results.every((result) => result.gate("2%").outcome === "undecided"));
  assert.match(Deno.inspect(results[0]), /one sampled run a side[^]*Unchanged code moved by \+/);
});

Deno.test("one run a side is enough for a function that costs several times as much", async () => {
  for (const result of await simulate(5, { repeats: 1 }, { repeats: 1, planted: 4 })) {
    assert.deepEqual([result.gate("2%").outcome, result.explain().at(0)?.name], ["fail", "encode"]);
  }
});

Deno.test("a slowdown of a tenth in one function is named, and nothing else is", async () => {
  const results = await simulate(20, { repeats: 8 }, { repeats: 8, planted: 4 / 3 });
  const named = results.filter((result) => result.explain().toArray().map(({ name }) => name).join() === "encode");
  assert.ok(named.length >= 18, `${named.length}`);
  const covered = results.filter((result) => {
    const [low, high] = result.function("encode").toJSON().interval!;
    return low <= SAMPLES.encode / 3 && SAMPLES.encode / 3 <= high;
  });
  assert.ok(covered.length >= 19);
  for (const result of results) {
    assert.ok(Math.abs(result.explain().sum("delta") + result.explain().remainder - result.delta) < 1e-6);
  }
});

Deno.test("everything taking half as long again is more than drift, and fails the gate", async () => {
  for (const result of await simulate(5, {}, { slowness: 1.5 })) assert.ok(result.gate("2%").failed);
});

Deno.test("repeats that disagree widen the interval", async () => {
  const run = (...counts: number[]) =>
    loadRun(
      binary,
      counts.map((count) => new TextEncoder().encode(`no_lbr\n1 encode 0 ${count}\n1 main 0 9000\n1 smooth 0 9000\n`)),
    );
  const before = await run(5000, 5000, 5000, 5000);
  assert.equal(diff(before, await run(7000, 7000, 7000, 7000)).function("encode").toJSON().noise, false);
  assert.equal(diff(before, await run(2000, 12000, 3000, 11000)).function("encode").toJSON().noise, true);
});

Deno.test("every row of sampled runs has an interval around its delta, and exact rows have none", async () => {
  const load = (version: string, sampled: boolean) =>
    loadRun(demo(version), [demo(`${version}.fdata`), demo(`${version}.fdata`)], { sampled });
  const branches = diff(await load("v1", true), await load("v2", true));
  for (const result of [branches, ...await simulate(1, {}, { planted: 2 })]) {
    for (const { interval, noise, delta, name } of allRows(result)) {
      assert.ok(interval![0] <= delta && delta <= interval![1] && interval![0] < interval![1], name);
      assert.equal(noise, interval![0] <= 0 && interval![1] >= 0);
    }
  }
  for (const table of [branches.functions(), branches.blocks(), branches.edges(), branches.lines()]) {
    const rows: DiffRow[] = table.toArray();
    assert.ok(rows.filter(({ status, after }) => status === "added" && after > 50_000).every(({ noise }) => !noise));
    assert.ok(rows.filter(({ delta }) => Math.abs(delta) < 10).every(({ noise }) => noise));
  }
  const exact = diff(await load("v1", false), await load("v2", false));
  assert.ok([...allRows(exact), ...exact.explain()].every((row) => !("interval" in row) && !("noise" in row)));
  assert.equal(exact.uncertainty, undefined);
});

Deno.test("the gate takes a percentage or a fraction, and exact counts have no allowance", async () => {
  const result = diff(await loadRun(demo("v1"), demo("v1.fdata")), await loadRun(demo("v2"), demo("v2.fdata")));
  // 50,662,430 instructions are 13.37% more than 44,687,629.
  assert.deepEqual(["13.3%", 0.133, "13.4%", 0.134].map((limit) => result.gate(limit).failed), [
    true,
    true,
    false,
    false,
  ]);
  assert.equal(diff(result.before, result.before).gate("0%").outcome, "pass");
  assert.equal(result.gate("200%").limit, 2);
  for (const limit of ["2", 2, 1, -5, "much", "", NaN]) assert.throws(() => result.gate(limit), HotlensError);
});

Deno.test("--fail-above sets the exit status, and the report is written either way", async () => {
  using folder = scratch();
  const command = [
    "diff",
    demo("v1"),
    demo("v2"),
    "--before-profile",
    demo("v1.fdata"),
    "--after-profile",
    demo("v2.fdata"),
  ];
  const [failed, passed, wrong] = await Promise.all([
    hotlens([...command, "--fail-above", "2%", "--format", "markdown", "-o", folder.file("report.md")]),
    hotlens([...command, "--fail-above=20%", "--format", "json"]),
    hotlens([...command, "--fail-above", "2"]),
  ]);
  assert.deepEqual([failed.code, passed.code, wrong.code], [1, 0, 2]);
  assert.match(failed.stderr, /Gate failed: the total changed by \+13\.37%, above the limit of 2/);
  assert.match(Deno.readTextFileSync(folder.file("report.md")), /Gate failed[^]*Findings/);
  const { gate, findings, remainder, before, after } = JSON.parse(passed.stdout);
  assert.deepEqual([gate.outcome, gate.failed, gate.limit], ["pass", false, 0.2]);
  assert.equal(findings.reduce((sum: number, { delta }: DiffRow) => sum + delta, remainder), after - before);
  assert.match(wrong.stderr, /percentage such as 2%/);
});

Deno.test("a cost that comes from nothing, or goes to nothing, is beyond noise however its repeats vary", async () => {
  const run = (...counts: number[]) =>
    loadRun(binary, counts.map((count) => new TextEncoder().encode(`no_lbr\n1 encode 0 ${count}\n1 main 0 9000\n`)));
  const [idle, busy, seldom] = [await run(0, 2, 1), await run(900, 2500, 1200), await run(0, 2500, 1200)];
  const noise = [[idle, busy], [busy, idle], [idle, seldom]].map(([a, b]) =>
    diff(a, b).function("encode").toJSON().noise
  );
  assert.deepEqual(noise, [false, false, true]);
});
