import assert from "node:assert/strict";
import { costsOf } from "../../lib/api/run.ts";
import { matchFunctions } from "../../lib/match/functions/matching.ts";
import { successors } from "../../lib/transfer/successors.ts";
import { transferBranches } from "../../lib/transfer/transfer_branches.ts";
import {
  type Binary,
  BranchProfile,
  byName,
  defaultMatchers,
  HotlensError,
  loadBinary,
  loadRun,
  type Matcher,
  type Run,
  transferProfile,
} from "../../mod.ts";
import { RecordingBuilder } from "../perf/recording_builder.ts";
import { LEAF, map, PIE } from "../perf/tiny.ts";
import { buildOf } from "../support/core.ts";
import { demo, fixture, hotlens, scratch } from "../support/process.ts";
import { countsAt, marked, newBinary, oldRun } from "./pair.ts";

const transfer = transferProfile(oldRun, newBinary);
const guess = await loadRun(newBinary, transfer.profile);
const rowOf = (symbol: string) => transfer.functions().toArray().find((row) => row.symbol === symbol)!;

/** `_start` never returns, and BOLT's instrumentation puts the jump back from the demo's `main.cold` at offset 0. */
const isWellProfiled = ({ symbol }: { symbol: string }) => symbol !== "_start" && symbol !== "main";

function assertNear(found: readonly number[], expected: readonly number[], tolerance = 0.01) {
  const isNear = expected.every((count, i) => Math.abs(found[i] - count) <= Math.max(1, count * tolerance));
  assert.ok(isNear, `expected about ${expected}, found ${found}`);
}

const BY_HAND: [change: string, name: string, marks: number[], counts: number[]][] = [
  ["an inverted branch", "inverted", [0x101, 0x102], [250, 750]],
  ["a new order", "reordered", [0x201, 0x202, 0x203, 0x204], [600, 1000, 100, 300]],
  ["a split", "split", [0x301, 0x302, 0x303], [500, 500, 500]],
  ["a merge", "merged", [0x401, 0x403], [500, 500]],
  ["a switch laid out backwards", "cases", [1, 2, 3], [625, 250, 125]],
  ["a move to a .cold fragment", "outlined", [0x601, 0x602, 0x603], [990, 1000, 10]],
  ["new branches inside a loop", "guarded", [0x701, 0x702, 0x703, 0x704], [1000, 50_000, 50_000, 1000]],
  ["new padding", "padded", [0xc01], [3000]],
  ["a conditional tail call", "conditional_tail", [0xd01, 0xd02], [1000, 950]],
  ["a new jump after a branch", "joined", [0xe02, 0xe03], [400, 600]],
  ["no change", "unchanged", [0xb01], [125]],
];
for (const [change, name, marks, counts] of BY_HAND) {
  Deno.test(`counts are carried across ${change}`, () => assertNear(countsAt(guess.function(name), ...marks), counts));
}

/** The same transfer as for the many functions of a large program that cost little. */
async function asMinorFunctions(old: Run, binary: Binary) {
  const matching = matchFunctions(buildOf(old), { binary }, defaultMatchers());
  const { profile } = transferBranches(matching.before.costs!, matching, successors(matching), () => {}, Infinity);
  return await loadRun(binary, profile);
}

Deno.test("minor functions, which get less work, keep their counts across the same changes", async () => {
  const run = await asMinorFunctions(oldRun, newBinary);
  for (const [, name, marks, counts] of BY_HAND) assertNear(countsAt(run.function(name), ...marks), counts);
  assert.equal(run.function("guarded").blocks().at(-1)!.count, 0);
});

Deno.test("a new branch goes both ways, and a new way to abort is hardly taken", () => {
  const [count] = countsAt(guess.function("guarded"), 0x705);
  const last = guess.function("guarded").blocks().at(-1)!;
  assert.ok(count > 0 && count < 50_000, `${count}`);
  assert.ok(last.count <= 10, `${last.count}`);
});

Deno.test("a new loop is taken to be short, whatever follows it", () => {
  const [turns] = countsAt(guess.function("new_loop"), 0xf02);
  assert.ok(turns >= 1000 && turns <= 5000, `${turns}`);
});

Deno.test("a function that is no longer inlined gets its calls, and its branch goes as it did", () => {
  assert.equal(rowOf("helper").method, "inferred");
  assert.equal(guess.function("helper").calls, 1000);
  assertNear(countsAt(guess.function("helper"), 0x802), [743], 0.25);
});

Deno.test("a function that one of two callers now inlines runs half as often", () => {
  assert.equal(oldRun.function("leaf").calls, 2000);
  assert.equal(guess.function("leaf").calls, 1000);
  assertNear(countsAt(guess.function("leaf"), 0x902), [487]);
});

Deno.test("calls through a pointer and conditional tail calls keep their targets", () => {
  const calls = ["indirect", "conditional_tail"].flatMap((name) => guess.function(name).callSites().toArray());
  assert.deepEqual(calls.map(({ name }) => name), ["first", "second", "second"]);
  assertNear(calls.map(({ count }) => count), [800, 200, 50], 0.05);
});

Deno.test("a .cold fragment's records have its own name, and none leads into a joined jump", () => {
  const records = transfer.profile.branches().toArray();
  assert.equal(records.find(({ from, to }) => from === "outlined" && to === "outlined.cold/1")?.count, 10);
  assert.equal(records.filter(({ from, to }) => from === "joined" && to === "joined").length, 2);
});

Deno.test("flow is conserved in every block, and a function runs as often as it is called", async () => {
  const binary = await loadBinary(demo("v2"));
  const old = await loadRun(demo("v1"), demo("v1.fdata"));
  const minor = [await asMinorFunctions(oldRun, newBinary), await asMinorFunctions(old, binary)];
  for (const run of [guess, await loadRun(binary, transferProfile(old, binary).profile), ...minor]) {
    for (const own of costsOf(run).hot.filter((fn) => !fn.function.isPlt && isWellProfiled(fn))) {
      const fn = run.function(own.function);
      const edges = fn.edges().toArray();
      const sum = (end: "from" | "to", block: number) =>
        edges.reduce((sum, edge) => edge[end] === block ? sum + edge.count : sum, 0);
      for (const { block, count } of fn.blocks()) {
        const isPad = edges.some(({ to, kind }) => to === block && kind === "exception");
        if (!isPad) assert.equal(sum("to", block!) + (block === 0 ? fn.calls! : 0), count, `into ${fn.name} b${block}`);
        const leaves = fn.symbol === "conditional_tail" ||
          !edges.some(({ from, kind }) => from === block && kind !== "exception");
        const mayThrow = edges.some(({ from, kind }) => from === block && kind === "exception");
        if (!leaves && !mayThrow) assert.equal(sum("from", block!), count, `out of ${fn.name} b${block}`);
      }
    }
  }
});

Deno.test("a transfer to the same binary changes no count", async () => {
  const old = await loadRun(demo("v1"), demo("v1.fdata"));
  const same = transferProfile(old, old.binary);
  const edgesOf = (run: Run) => run.edges().filter(isWellProfiled).toArray();
  assert.deepEqual(edgesOf(await loadRun(old.binary, same.profile)), edgesOf(old));
  assert.deepEqual([same.inferred, same.dropped], [0, 0]);
});

Deno.test("what was carried and dropped adds up to the run, row by row too", () => {
  const rows = transfer.functions();
  assert.equal(rows.sum("carried") + rows.sum("dropped"), oldRun.total);
  assert.deepEqual([rows.sum("dropped"), rows.sum("inferred")], [transfer.dropped, transfer.inferred]);
  assert.deepEqual([rowOf("unchanged").method, rowOf("inverted").method], ["copied", "fitted"]);
  assert.match(Deno.inspect(transfer), /Carried: [\d,]+ instructions/);
});

Deno.test("repeats are added up", async () => {
  const twice = await loadRun(oldRun.binary, [fixture("transfer/old.fdata"), fixture("transfer/old.fdata")]);
  const run = await loadRun(newBinary, transferProfile(twice, newBinary).profile);
  assertNear(countsAt(run.function("inverted"), 0x101, 0x102), [500, 1500]);
});

Deno.test("plain samples move with their instructions, and those of a function without a partner are dropped", async () => {
  const samples = ([["inverted", 0x101, 7], ["outlined", 0x603, 5], ["first", 0xa01, 3]] as const).map(
    ([symbol, mark, count]) => {
      const fn = oldRun.binary.function(symbol);
      return { symbol, offset: Number(marked(fn, mark).address) - Number(fn.address), count };
    },
  );
  const run = await loadRun(oldRun.binary, BranchProfile.from({ samples, events: ["cycles"] }));
  const allButFirst: Matcher = {
    name: "all but first",
    match: (before, after, matched) =>
      byName().match(before.filter(({ symbol }) => symbol !== "first"), after, matched),
  };
  const moved = transferProfile(run, newBinary, { matchers: [allButFirst] });
  assert.deepEqual(moved.profile.samples().toArray(), [
    // After a `test` of four bytes and a short jump.
    { symbol: "inverted", offset: "0x6", count: 7 },
    { symbol: "outlined.cold/1", offset: "0x0", count: 5 },
  ]);
  assert.deepEqual([moved.carried, moved.dropped, moved.profile.events], [12, 3, ["cycles"]]);
});

Deno.test("samples are weighed by their periods, so nothing is lost and nothing is warned of", async () => {
  for (
    const [periodInLeaf, expected] of [[1000, [["leaf/1", 2], ["main", 6]]], [9000, [["leaf/1", 6], [
      "main",
      2,
    ]]]] as const
  ) {
    const recording = new RecordingBuilder(["cpu-clock"]);
    const main = map(recording, PIE);
    recording.sample({ ip: main, period: 1000 }, 6).sample({ ip: main + LEAF, period: periodInLeaf }, 2);
    const { profile, warnings } = transferProfile(await loadRun(PIE.binary, recording.bytes()), PIE.binary);
    assert.deepEqual(profile.samples().toArray().map(({ symbol, count }) => [symbol, count]).sort(), expected);
    assert.deepEqual(warnings, []);
  }
});

Deno.test("wrong arguments, and a binary without any of the code, are refused", async () => {
  assert.throws(() => transferProfile(oldRun, "new" as never), /takes a run and a binary/);
  assert.throws(() => transferProfile(oldRun, newBinary, { matchers: [] }), HotlensError);
  assert.throws(() => transferProfile(oldRun, newBinary, { matcher: [] } as never), /matchers/);
  assert.match(transferProfile(oldRun, await loadBinary(demo("v1"))).warnings.join(), /only .* has a place in it/);
});

Deno.test("the command writes fdata, a summary and a report", async () => {
  using folder = scratch();
  const args = [
    "transfer",
    fixture("transfer/old"),
    fixture("transfer/new"),
    "--profile",
    fixture("transfer/old.fdata"),
  ];
  const { code, stdout } = await hotlens([...args, "-o", folder.file("new.fdata"), "--report", folder.file("r.json")]);
  assert.equal(code, 0);
  assert.match(stdout, /Carried: .*\n.*Dropped: .*\n.*Inferred: /);
  assert.equal((await loadRun(newBinary, folder.file("new.fdata"))).total, guess.total);
  assert.equal(JSON.parse(Deno.readTextFileSync(folder.file("r.json"))).carried, transfer.carried);
  assert.equal((await hotlens([...args, "-o", "-"])).stdout, Deno.readTextFileSync(folder.file("new.fdata")));
  assert.equal((await hotlens(args)).code, 2);
});
