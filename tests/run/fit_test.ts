import assert from "node:assert/strict";
import { BranchProfile, type Codec, diff, loadBinary, loadProfile, loadRun } from "../../mod.ts";
import { built, countDown, lines, refusal, tinyRun } from "../support/core.ts";

Deno.test("coverage accounts for every record", async () => {
  const run = await tinyRun([
    ...countDown(10),
    "1 missing 0 1 count_down 0 0 4",
    "1 count_down 1 1 count_down 6 0 3",
    "1 count_down d 1 count_down 6 0 2",
    "0 [unknown] 0 0 [unknown] 0 0 2",
    "4 count_down 0 4 table 0 1",
  ]);
  assert.deepEqual(run.coverage().map(({ kind, records, count }) => [kind, records, count]).toArray(), [
    ["placed", 4, 120],
    ["not an instruction", 2, 5],
    ["unknown function", 1, 4],
    ["no function", 1, 2],
    ["memory", 1, 1],
  ]);
});

Deno.test("plain samples that cannot be placed are named rows, and part of the total", async () => {
  const run = await tinyRun(["no_lbr", "1 joined 0 10", "1 missing 0 3", "0 [unknown] 0 2"]);
  for (const table of [run.functions(), run.blocks()]) {
    assert.deepEqual([...table].map(({ name, cost }) => [name, cost]), [
      ["joined", 10],
      ["[does not fit the binary]", 3],
      ["[no function]", 2],
    ]);
  }
  assert.equal(run.total, 15);
});

Deno.test("a profile is refused when under half of its weight fits, unless the user insists", async () => {
  const samples = (
    fitting: number,
    misfitting: number,
  ) => ["no_lbr", `1 joined 0 ${fitting}`, `1 joined 1 ${misfitting}`];
  await assert.rejects(tinyRun(samples(49, 51)), refusal(/only 49% .* joined .*--allow-misfit/));
  assert.match((await tinyRun(samples(49, 51), { allowMisfit: true })).warnings.join(), /51% .* does not fit/);
  assert.match((await tinyRun(samples(50, 50))).warnings.join(), /50% .* does not fit/);
  assert.match((await tinyRun(samples(1e12, 1))).warnings.join(), /: under 0\.01% of/);
  await assert.rejects(tinyRun(samples(0, 1), { allowMisfit: true }), refusal(/only 0% /));
});

Deno.test("the profile of another program, build or kind is refused", async () => {
  await assert.rejects(
    loadRun(built("tiny"), built("gcc-pie.fdata")),
    refusal(/gcc-pie\.fdata: expected a profile of .*tiny/),
  );
  await assert.rejects(loadRun(built("gcc-pie"), built("clang-pie.fdata")), refusal(/another build/));
  await assert.rejects(loadRun(built("tiny"), built("tiny")), refusal(/found an ELF binary/));
  await assert.rejects(tinyRun(["main:10:1", " 1: 10"]), refusal(/LLVM sample profile/));
});

Deno.test("a profile without counts is refused", async () => {
  await assert.rejects(tinyRun([]), refusal(/empty/));
  await assert.rejects(tinyRun(countDown(0)), refusal(/no counts/));
  await assert.rejects(loadRun(built("tiny"), []), refusal(/found none/));
});

Deno.test("repeats in different units are refused", async () => {
  const cycles = lines("no_lbr cycles", "1 joined 0 1");
  const misses = lines("no_lbr cache-misses", "1 joined 0 1");
  await assert.rejects(
    loadRun(built("tiny"), [lines(...countDown(1)), cycles]),
    refusal(/branch records.*plain samples/),
  );
  await assert.rejects(loadRun(built("tiny"), [cycles, misses]), refusal(/of cycles.*of cache-misses/));
  await assert.rejects(
    loadRun(built("tiny"), [lines("no_lbr", "1 joined 0 1"), cycles, misses]),
    refusal(/cache-misses/),
  );
});

Deno.test("BOLT's name for the rest of the PLT fits", async () => {
  const stubs = await tinyRun(["no_lbr", "1 __BOLT_PSEUDO_.plt 0 3", "1 __BOLT_PSEUDO_.plt 8 2"]);
  assert.deepEqual(stubs.functions().map(({ name, cost }) => [name, cost]).toArray(), [["chosen@PLT", 3], [
    "other@PLT",
    2,
  ]]);
  // In a dynamic program it is the code that all stubs share, which is no function.
  const header = await loadRun(built("gcc-pie"), lines("no_lbr", "1 main 0 1", "1 __BOLT_PSEUDO_.plt 6 5"));
  assert.deepEqual([header.warnings, header.total, header.functions().at(0)!.name], [[], 6, "[no function]"]);
});

Deno.test("a binary and profiles that are loaded already make a run, as often as wanted", async () => {
  const binary = await loadBinary(built("tiny"));
  const profile = await loadProfile(lines(...countDown(2)));
  const runs = [await loadRun(binary, profile), await loadRun(binary, [profile, profile])];
  assert.deepEqual([runs[0].total, diff(runs[0], runs[1]).delta], [66, 0]);
});

Deno.test("a user's codec may give bare addresses", async () => {
  const csv: Codec = {
    name: "csv",
    detect: (head) => new TextDecoder().decode(head).startsWith("address,"),
    read(bytes) {
      const rows = new TextDecoder().decode(bytes).trim().split("\n").slice(1).map((line) => line.split(","));
      return BranchProfile.from({ samples: rows.map(([offset, count]) => ({ symbol: null, offset, count: +count })) });
    },
  };
  const run = await tinyRun(["address,count", "0x40019e,8"], { codecs: [csv] });
  assert.equal(run.function("count_down").samples, 8);
});

Deno.test("a mistyped option is an error", async () => {
  await assert.rejects(tinyRun(countDown(1), { allowMisfits: true } as object), refusal(/did you mean allowMisfit\?/));
  await assert.rejects(tinyRun(countDown(1), { weight: "sample" } as object), refusal(/"period" or "samples"/));
});
