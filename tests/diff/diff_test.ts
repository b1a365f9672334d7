import assert from "node:assert/strict";
import { diffRows } from "../../lib/view/reports/levels.ts";
import { diff, loadRun, type Run } from "../../mod.ts";
import { built, countDown, lines, pairDiff, refusal, SHAPES, tinyRun, tracedRun } from "../support/core.ts";
import { assertAddsUp, assertAllZero, assertSwapFlipsSigns } from "../support/diff_laws.ts";

const PAIRS = [
  ["pair-1", "pair-2"],
  ["arm-pair-1", "arm-pair-2"],
  ...SHAPES.slice(1).map((name, i) => [SHAPES[i], name]),
];

for (const [before, after] of PAIRS) {
  Deno.test(`${before} and ${after}: rows add up, swapping flips signs, and a run equals itself`, async () => {
    const runs = [await tracedRun(before), await tracedRun(after)] as const;
    assertAddsUp(...runs);
    assertSwapFlipsSigns(...runs);
    assertAllZero(runs[1], await tracedRun(after));
  });
}

Deno.test("blocks and edges of the same code are paired", async () => {
  const result = diff(await tinyRun(countDown(1)), await tinyRun(countDown(3)));
  assert.deepEqual([result.delta, result.unit, result.warnings], [66, "instructions", []]);
  assert.deepEqual(result.blocks().map((row) => [row.beforeBlock, row.block, row.status, row.delta]).toArray(), [
    [1, 1, "same", 60],
    [0, 0, "same", 4],
    [2, 2, "same", 2],
  ]);
  const loop = result.edges().at(0)!;
  assert.deepEqual([loop.from, loop.to, loop.before, loop.after, result.edges().unit], [1, 1, 9, 27, "traversals"]);
});

Deno.test("targets that one profile reveals split the blocks of both sides, and the code stays the same", async () => {
  const jumpingTo = (offset: number) => tinyRun(["0 x 0 1 opaque 0 0 5", `1 opaque 0 1 opaque ${offset} 0 5`]);
  const result = diff(await jumpingTo(2), await jumpingTo(4));
  assert.equal(result.function("opaque").status, "same");
  assert.deepEqual(result.blocks().sortBy("block").map((row) => [row.status, row.before, row.after]).toArray(), [
    ["same", 5, 5],
    ["same", 5, 0],
    ["same", 10, 10],
  ]);
});

Deno.test("new and removed code are rows like any other", async () => {
  const rows = (await pairDiff()).functions();
  const added = rows.find(({ name }) => name === "new_twin_a")!;
  const removed = rows.find(({ name }) => name === "old_twin_a")!;
  assert.deepEqual([added.status, added.symbol, added.beforeSymbol, added.delta], ["added", "new_twin_a", null, 24]);
  assert.deepEqual([removed.status, removed.symbol, removed.beforeSymbol, removed.delta], [
    "removed",
    null,
    "old_twin_a",
    -24,
  ]);
});

Deno.test("a PLT stub is the same wherever it stands in the table", async () => {
  const calling = (name: string) => loadRun(built(name), lines("0 x 0 1 exit@PLT 0 0 3"));
  const result = diff(await calling("gcc-pie"), await calling("clang-pie"));
  assert.deepEqual([...result.functions(), ...result.blocks()].map(({ status }) => status), ["same", "same"]);
});

Deno.test("a stripped build is matched with its unstripped self", async () => {
  const sampled = (name: string) => loadRun(built(name), lines("no_lbr", "0 x 1170 5", "0 x 1190 2", "1 right 0 1"));
  const rows = diff(await sampled("libshapes.so"), await sampled("libshapes-stripped.so")).functions();
  assert.deepEqual(rows.map((row) => [row.beforeSymbol, row.symbol, row.status]).toArray(), [
    ["helper", "sub_1170", "same"],
    ["helper", "sub_1190", "same"],
    ["right", "right", "same"],
  ]);
});

Deno.test("rows are ranked by their delta, or on request by their share", async () => {
  const samples = (a: number, b: number, c: number) =>
    tinyRun(["no_lbr", `1 count_down 0 ${a}`, `1 joined 0 ${b}`, `1 opaque 0 ${c}`]);
  const before = await samples(60, 30, 10);
  const after = await samples(560, 270, 170);
  assert.equal(diff(before, after).functions().top(1).at(0)!.name, "count_down");
  const first = diff(before, after, { normalize: true }).functions().top(1).at(0)!;
  assert.deepEqual([first.name, first.beforeShare, first.afterShare, first.delta], ["opaque", 0.1, 0.17, 160]);
});

Deno.test("plain samples keep their counts, have rows for what has no place, and no edges", async () => {
  const result = diff(await tinyRun(["no_lbr", "1 joined 0 4"]), await tinyRun(["no_lbr", "1 joined 0 5", "0 x 0 2"]));
  for (const table of [result.functions(), result.blocks()]) {
    assert.deepEqual([...table].map((row) => [row.name, row.status, row.beforeSamples, row.afterSamples]), [
      ["[no function]", "unknown", 0, 2],
      ["joined", "same", 4, 5],
    ]);
  }
  assert.match(result.edges().note!, /no edges/);
});

Deno.test("runs in different units are refused, and an exact one beside a sampled one is a warning", async () => {
  const exact = await tinyRun(countDown(1));
  const cycles = await tinyRun(["no_lbr cycles", "1 joined 0 1"]);
  const misses = await tinyRun(["no_lbr cache-misses", "1 joined 0 1"]);
  const sampled = await tinyRun(countDown(1), { sampled: true });
  assert.throws(() => diff(exact, cycles), refusal(/expected branch records.*found plain samples/));
  assert.throws(() => diff(cycles, misses), refusal(/cycles.*cache-misses/));
  assert.throws(() => diff(exact, "tiny" as unknown as Run), refusal(/two runs/));
  assert.match(diff(exact, sampled).warnings.join(), /is sampled and .* exact/);
  assert.doesNotMatch(diff(exact, sampled, { sampled: true }).warnings.join(), /taken as exact/);
  assert(!exact.sampled);
});

Deno.test("a function of a diff is found by its old name or its new one", async () => {
  const result = await pairDiff();
  assert.equal(result.function("old_name"), result.function("new_name"));
  assert.equal(result.function("removed").status, "removed");
  for (const row of result.functions().filter(({ name }) => name !== "helper")) {
    assert.equal(result.function(row).delta, row.delta);
  }
  for (const row of result.before.functions()) {
    const counts = result.before.function(row);
    assert.equal(counts.function.address, row.address);
    assert(result.function(counts).runs.before.includes(counts));
  }
  assert.throws(() => result.function("helper"), refusal(/left\.c|right\.c/));
  assert.throws(() => result.function("mvoed"), refusal(/nearest[^]*moved/));
});

Deno.test("a report's first rows of blocks are those of the whole table", async () => {
  for (const normalize of [false, true]) {
    const result = await pairDiff({ normalize });
    const { shown, length } = diffRows(result, "block", 4);
    assert.deepEqual([shown.toArray(), length], [result.blocks().top(4).toArray(), result.blocks().length]);
  }
});
