import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { type Diff, diff } from "../../lib/api/diff.ts";
import { loadRun } from "../../lib/api/load_run.ts";
import { loadBinary } from "../../lib/binary/binary.ts";
import { demo, fixture, scratch } from "../support/process.ts";

const built = (name: string) => fixture(`dwarf/built/${name}`);
const sources = (version: string) => fixture(`dwarf/${version}`);

interface EvenRunOptions {
  sourceFolder?: string;
  /** Functions that get no samples. */
  idle?: string[];
  /** More lines for the profile. */
  extra?: string;
}

/** A run with one sample on each instruction, so that a line's cost is the number of its instructions. */
async function evenRun(path: string | Uint8Array, { sourceFolder, idle = [], extra = "" }: EvenRunOptions = {}) {
  const binary = await loadBinary(path);
  const records = binary.functions().toArray().filter(({ symbol }) => !idle.includes(symbol)).flatMap((
    { symbol, address },
  ) =>
    binary.function(address).instructions().toArray()
      .map((instruction) => `1 ${symbol} ${(Number(instruction.address) - Number(address)).toString(16)} 1\n`)
  );
  return await loadRun(binary, new TextEncoder().encode(`no_lbr\n${records.join("")}${extra}`), { sourceFolder });
}

async function versions(compiler: string, oldFolder?: string, newFolder?: string) {
  const before = await evenRun(built(`old-${compiler}`), { sourceFolder: oldFolder });
  return diff(before, await evenRun(built(`new-${compiler}`), { sourceFolder: newFolder }));
}

async function demoDiff(folder = demo("")) {
  const load = (name: string) => loadRun(`${folder}/${name}`, demo(`${name}.fdata`));
  return diff(await load("v1"), await load("v2"));
}

function assertAddsUp(result: Diff) {
  for (const side of ["before", "after"] as const) {
    const run = result[side];
    const sums = [result.lines(), result.sourceFunctions()].map((table) => table.sum(side));
    assert.deepEqual([...sums, run.lines().sum("cost"), run.sourceFunctions().sum("cost")], Array(4).fill(run.total));
  }
}

Deno.test("a run's lines and source functions count the instructions that llvm-symbolizer puts there", async () => {
  for (const name of ["gcc5", "clang4"]) {
    const run = await evenRun(built(name));
    const answers = Deno.readTextFileSync(built(`${name}.frames`));
    const inFunctions = new Set(
      run.binary.all.flatMap((fn) => fn.instructions().toArray().map(({ address }) => address)),
    );
    const frames = [...answers.matchAll(/^(0x\w+): (\S+) at \S*\/(\S+:\d+):\d+$/gm)].filter(([, at]) =>
      inFunctions.has(at)
    );
    const counts = (keys: string[]) =>
      new Map(Map.groupBy(keys, (key) => key).entries().map(([key, all]) => [key, all.length]));
    assert.deepEqual(
      new Map(run.lines().filter(({ line }) => line).map((row) => [row.location, row.cost] as const)),
      counts(frames.map((frame) => frame[3]).filter((location) => !location.endsWith(":0"))),
    );
    const rotate = run.sourceFunctions().find(({ name }) => name === "hash::rotate(unsigned int, int)")!;
    const expected = counts(frames.map((frame) => frame[2])).get("_ZN4hash6rotateEji");
    assert.deepEqual([rotate.cost, rotate.inlined, rotate.samples, rotate.location], [
      expected,
      expected,
      expected,
      "mix.h:7",
    ]);
  }
});

Deno.test("on the demo, the added check is the top line, and lines that only moved are at zero", async () => {
  const result = await demoDiff();
  const lines = result.lines();
  const top = lines.at(0)!;
  assert.deepEqual([top.location, top.status, top.beforeLine, top.before], ["vm.cpp:28", "added", null, 0]);
  assert.match(top.text!, /^if \(top - stack >= kStackSize\)/);
  const moved = lines.filter(({ name }) => name.startsWith("generate_orders")).toArray();
  assert(moved.length > 4);
  for (const row of moved) assert.deepEqual([row.status, row.delta, row.line! - row.beforeLine!], ["same", 0, 5]);
  for (const row of lines.filter(({ name }) => name.startsWith("sort_batches"))) {
    assert.deepEqual([row.status, row.file, row.line, row.after], ["removed", "src-v1/orders.cpp", null, 0]);
  }
  const places = lines.filter(({ line }) => line).map(({ file, line }) => `${file}:${line}`).toArray();
  assert.equal(new Set(places).size, places.length);
  assert.deepEqual([result.warnings, lines.note], [[], undefined]);
  assertAddsUp(result);
});

Deno.test("on the demo, a lost inlining is two small changes by source function, and a rename is none", async () => {
  const result = await demoDiff();
  const row = (name: string) => result.sourceFunctions().find((row) => row.name.includes(name))!;
  const callee = row("slot_of");
  const caller = row("post_totals");
  assert.deepEqual([callee.status, callee.beforeInlined, callee.afterInlined], ["same", callee.before, 0]);
  assert.equal(callee.delta + caller.delta, result.function("slot_of").delta + result.function("post_totals").delta);
  assert(callee.delta > 0 && caller.delta > 0 && callee.delta < result.function("slot_of").delta / 4);
  assert.deepEqual([row("checksum").delta, row("checksum").beforeSymbol], [0, "_ZN4util8checksumEPKvm"]);
  assert.deepEqual(["run_vm", "count_suspicious", "sort_batches"].map((name) => row(name).status), [
    "changed",
    "added",
    "removed",
  ]);
});

Deno.test("without sources, the demo's lines pair as they do with them", async () => {
  using folder = scratch();
  for (const name of ["v1", "v2"]) Deno.copyFileSync(demo(name), folder.file(name));
  const without = (await demoDiff(folder.path)).lines();
  const pairs = (table: typeof without) =>
    table.filter(({ before, after }) => before + after > 1000).map((row) =>
      `${row.location} ${row.beforeLine} ${row.delta}`
    ).toArray().sort();
  assert.deepEqual(pairs(without), pairs((await demoDiff()).lines()));
  assert.match(without.note!, /paired by function and offset/);
  assert(without.toArray().every(({ text }) => text === null));
});

/** What must hold however the lines of the two versions were paired. */
function assertPaired(result: Diff) {
  const lines = result.lines().filter(({ status }) => status !== "unknown");
  assert.deepEqual(lines.filter(({ delta }) => delta !== 0).map((row) => [row.location, row.status]).toArray(), [[
    "summary.c:25",
    "added",
  ]]);
  const shifts = lines.filter(({ beforeLine }) => beforeLine).map((row) =>
    `${row.name} ${row.line! - row.beforeLine!}`
  );
  assert.deepEqual([...new Set(shifts)].sort(), ["bound 9", "largest -11", "scale 2", "scale 3", "tally 9"]);
  const functions = result.sourceFunctions().map(({ name, beforeLine, delta }) => `${name} ${beforeLine} ${delta}`);
  assert.deepEqual(functions.toArray().sort(), [
    "_start null 0",
    "bound 1 0",
    "largest 14 0",
    "scale 21 1",
    "tally 7 0",
  ]);
  assertAddsUp(result);
}

for (const compiler of ["gcc", "clang"]) {
  Deno.test(`${compiler}: lines pair across renamed folders, files and functions, inlined ones too`, async () => {
    const result = await versions(compiler, sources("old"), sources("new"));
    assertPaired(result);
    const call = result.lines().find(({ line }) => line === 25)!;
    assert.deepEqual([call.file, call.text], ["/build/new/summary.c", "out[44444] = 1;"]);
    assert.deepEqual([...result.before.warnings, ...result.after.warnings], []);
  });

  Deno.test(`${compiler}: they pair alike without sources`, async () => assertPaired(await versions(compiler)));

  Deno.test(`${compiler}: a source file that holds the other version is noticed and not used`, async () => {
    using folder = scratch();
    Deno.copyFileSync(sources("new/summary.c"), folder.file("stats.c"));
    const result = await versions(compiler, folder.path, sources("new"));
    assertPaired(result);
    assert.match(result.warnings.join(), /stats\.c is not what .*old-\w+ was built from/);
    assert(result.before.lines().toArray().every(({ text }) => text === null));
  });

  Deno.test(`${compiler}: a checkout with CRLF is the same source`, async () => {
    using folder = scratch();
    folder.file("stats.c", Deno.readTextFileSync(sources("old/stats.c")).replaceAll("\n", "\r\n"));
    const run = await evenRun(built(`old-${compiler}`), { sourceFolder: folder.path });
    assert.equal(run.lines().find(({ line }) => line === 22)!.text, "out[0] *= factor;");
  });
}

Deno.test("sources that were moved along with the binary are found, but not quoted from outside the project", async () => {
  using folder = scratch();
  cpSync(sources("old"), folder.path, { recursive: true });
  Deno.copyFileSync(built("old-gcc"), folder.file("app"));
  const run = await evenRun(folder.file("app"));
  assert.equal(run.lines().find(({ line }) => line === 22)!.text, null);
  assert.match(run.warnings.join(), new RegExp(`${folder.path}/.* outside the project .* not quoted`));
});

Deno.test("a folder of sources that is missing is an error, and one without the files gets a warning", async () => {
  using folder = scratch();
  await assert.rejects(
    evenRun(built("old-gcc"), { sourceFolder: folder.file("absent") }),
    /absent: cannot read: no such/,
  );
  await assert.rejects(evenRun(built("old-gcc"), { sourceFolder: built("old-gcc") }), /expected a folder of sources/);
  const run = await evenRun(built("old-gcc"), { sourceFolder: folder.path });
  run.lines();
  assert.match(run.warnings.join(), /holds none of the source files/);
});

Deno.test("a function that had no samples in one run is not called removed, with sources or without", async () => {
  for (const [oldFolder, newFolder] of [[], [sources("old"), sources("new")]]) {
    const before = await evenRun(built("old-gcc"), { sourceFolder: oldFolder });
    const result = diff(before, await evenRun(built("new-gcc"), { sourceFolder: newFolder, idle: ["largest"] }));
    const rows = [...result.lines(), ...result.sourceFunctions()].filter(({ name }) => name === "largest");
    assert(rows.length > 2);
    for (const row of rows) assert.deepEqual([row.status, row.after, row.line! - row.beforeLine!], ["same", 0, -11]);
  }
});

Deno.test("code without debug information, and cost outside the binary, are named rows", async () => {
  const run = (name: string) => evenRun(built(name), { extra: "0 [unknown] 7f00 9\n" });
  const result = diff(await run("old-gcc"), await run("new-gcc"));
  const unknown = result.lines().filter(({ status }) => status === "unknown").toArray();
  assert.deepEqual(unknown.map(({ before, file, line }) => [before, file, line]), [[9, null, null], [2, null, null]]);
  assert.equal(unknown[1].name, "_start [no line]");
  assertAddsUp(result);
});

Deno.test("when one build has no debug information, the rows are whole functions, and the table says why", async () => {
  const stripped = await evenRun(built("old-stripped"));
  const full = await evenRun(built("new-gcc"));
  for (const result of [diff(stripped, full), diff(full, stripped), diff(stripped, stripped)]) {
    for (const table of [result.lines(), result.sourceFunctions()]) {
      const deltas = (rows: Iterable<{ name: string; delta: number }>) =>
        Array.from(rows, ({ name, delta }) => `${name.replace(" [no line]", "")} ${delta}`).sort();
      assert.deepEqual(deltas(table), deltas(result.functions()));
      assert.match(table.note!, /old-stripped has no debug information/);
    }
    assertAddsUp(result);
  }
});

Deno.test("damaged debug information gives a warning, and the sums still hold", async () => {
  const bytes = Deno.readFileSync(built("old-gcc"));
  const { offset } = (await loadBinary(bytes)).elf.section(".debug_line")!;
  const result = diff(await evenRun(bytes.fill(0xee, offset, offset + 4)), await evenRun(built("new-gcc")));
  assertAddsUp(result);
  assert.match(result.warnings.join(), /some source positions are unknown/);
});
