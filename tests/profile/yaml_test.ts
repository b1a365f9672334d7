/** The YAML files are llvm-bolt's conversions of the fdata files beside them. */
import assert from "node:assert/strict";
import { type BlockProfile, diff, loadProfile, loadRun, mergeProfiles, saveProfile } from "../../mod.ts";
import { built, lines, refusal, tracedRun } from "../support/core.ts";
import { scratch } from "../support/process.ts";

const text = Deno.readTextFileSync(built("gcc-pie.yaml"));
const runOf = (yaml: string) => loadRun(built("gcc-pie"), lines(yaml));

Deno.test("YAML gives the costs of the fdata that it was made from, with or without block hashes", async () => {
  const expected = await tracedRun("gcc-pie");
  for (const yaml of [text, text.replace(/^ {8}hash:.*\n/gm, "")]) {
    const run = await runOf(yaml);
    assert.deepEqual([run.warnings.length, run.sampled], [1, false]);
    assert.match(run.warnings[0], /indirect jumps in interpret, so that cost is understated/);
    // The trace has PLT stubs as outside the binary.
    const moved = diff(expected, run).blocks().filter(({ name, delta }) => delta !== 0 && !/@PLT|interpret/.test(name));
    assert.deepEqual(moved.toArray(), []);
    assert.equal(run.function("strlen@PLT").calls, 14);
  }
});

Deno.test("BOLT's scaling of plain samples is undone, for each kind of event", async () => {
  for (const name of ["cycles.yaml", "clock.yaml", "branches.yaml"]) {
    const run = await loadRun(built("gcc-pie"), built(name));
    assert.deepEqual([run.mode, run.unit], ["samples", "samples"]);
    assert.deepEqual(run.functions().map(({ cost }) => cost).toArray(), [15, 7, 3], name);
  }
});

Deno.test("lists that a formatter has spread over lines are read", async () => {
  const spread = text.replace(/^( +)(succ|calls): +\[ (.*) \]$/gm, "$1$2: [\n$1  $3,\n$1]");
  assert.equal((await runOf(spread)).total, (await runOf(text)).total);
});

Deno.test("what perf2bolt made is sampled", async () => {
  assert((await runOf(text.replace(/profile-origin:.*/, "profile-origin: perf data aggregator"))).sampled);
});

Deno.test("YAML survives a write and a read, and merges with weights", async () => {
  using folder = scratch();
  const profile = await loadProfile(built("gcc-pie.yaml")) as BlockProfile;
  await saveProfile(profile, folder.file("out.yaml"));
  const again = await loadProfile(folder.file("out.yaml")) as BlockProfile;
  assert.deepEqual([again.header, again.functions().toArray()], [profile.header, profile.functions().toArray()]);
  const merged = await mergeProfiles([profile, { profile: again, weight: 2 }]);
  assert.equal((await loadRun(built("gcc-pie"), merged)).total, 3 * (await runOf(text)).total);
});

Deno.test("counts of different code are not merged", async () => {
  const other = lines(text.replace(/^( {4}hash: +)0x\w+/m, "$10x1"));
  await assert.rejects(mergeProfiles([lines(text), other]), refusal(/different code/));
});

Deno.test("YAML of another build, or damaged, is refused", async () => {
  await assert.rejects(
    loadRun(built("clang-pie"), built("gcc-pie.yaml")),
    refusal(/expected a profile of .*clang-pie/),
  );
  await assert.rejects(
    runOf(text.replace("profile-version: 1", "profile-version: 2")),
    refusal(/profile-version 1, found 2/),
  );
  await assert.rejects(runOf(text.replace(/cnt: \d+/, "cnt: many")), refusal(/:\d+: expected a number in cnt/));
  await assert.rejects(runOf(text.slice(0, text.lastIndexOf("cnt:"))), refusal(/:\d+: /));
});

Deno.test("YAML whose hashes, block numbers or events mean something else is not merged", async () => {
  const cycles = Deno.readTextFileSync(built("cycles.yaml"));
  for (
    const [one, other, found] of [
      [text, text.replace(/^ +hash-func:.*\n/m, ""), /hash-func/],
      [text, text.replace(/(dfs-order: +)false/, "$1true"), /dfs-order/],
      [cycles, Deno.readTextFileSync(built("clock.yaml")), /plain samples of cycles/],
    ] as const
  ) {
    await assert.rejects(mergeProfiles([lines(one), lines(other)]), refusal(found));
    await assert.rejects(mergeProfiles([lines(other), lines(one)]), refusal(found));
  }
});
