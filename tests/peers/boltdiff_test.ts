import assert from "node:assert/strict";
import { readReport, type ReportRow } from "../support/boltdiff_report.ts";
import { corpus, llvm } from "../support/peers.ts";
import { demo, HOTLENS, mustRun, run } from "../support/process.ts";

const DEMO = [demo("v1"), demo("v2"), "-data", demo("v1.fdata"), "-data2", demo("v2.fdata")];
const LISTS = ["-print-unmapped", "-print-profiled-unmapped"];
const RANKINGS = ["functions", "blocks", "edges", "hottestAfter", "hottestBefore"] as const;

async function corpusPair(entry: string, [before, after] = ["a", "b"]) {
  const folder = await corpus(entry);
  return [`${folder}/a`, `${folder}/b`, "-data", `${folder}/${before}.fdata`, "-data2", `${folder}/${after}.fdata`];
}

async function theirs(...args: string[]) {
  return (await mustRun([llvm("llvm-boltdiff"), "--strict", ...args])).stdout;
}

async function ours(...args: string[]) {
  return (await mustRun([...HOTLENS, "boltdiff", "--strict", ...args])).stdout;
}

/** The kinds of line in a report, in order of first appearance within each section, with names and figures blanked. */
function layout(report: string): string[][] {
  const shape = (line: string) =>
    line.replace(/^(Function|matched|BB|Edge) .*/, "$1").replace(/\t\[Only in binary \d\]|\t\[Functions have.*/, "")
      .replace(/-?\d+\.(\d+)%/g, (_, digits) => `${digits.length} digits`).replace(/\d+ (?=instr|out|func)/g, "N ");
  const lines = report.split("\n").filter((line) => !line.startsWith("BOLT-INFO") || line.includes("non-empty"));
  return lines.join("\n").split("\n\n").map((section) => [...new Set(section.split("\n").map(shape))]);
}

/** The totals differ by under 1%, and so may each score, beyond what is lost in printing it. */
function assertClose(actual: number | undefined, expected: number | undefined, rounding: number, what: string) {
  assert.ok(isClose(actual, expected, rounding), `${what}: ${actual} against LLVM's ${expected}`);
}

function isClose(actual: number | undefined, expected: number | undefined, rounding: number) {
  return actual === expected || Math.abs(actual! - expected!) <= 0.01 * expected! + rounding;
}

function isSameRow(a: ReportRow, b: ReportRow, rounding: number) {
  return a.name === b.name && isClose(a.before, b.before, rounding) && isClose(a.after, b.after, rounding);
}

for (const flags of [[], ["-normalize-by-bin1", "-match-by-hash"]]) {
  Deno.test(`the demo's report has llvm-boltdiff's sections and lines with [${flags}]`, async () => {
    // With the whole ranking, every kind of row is in both reports.
    const args = [...DEMO, ...flags, "-display-count=50"];
    const sorted = (report: string) => layout(report).map((lines) => [lines[0], lines.toSorted()]);
    assert.deepEqual(sorted(await ours(...args)), sorted(await theirs(...args)));
  });
}

Deno.test("graphs are printed for the functions that llvm-boltdiff prints them for, with its block counts", async () => {
  // BOLT has no block for the `jmp` of a `jcc; jmp`.
  const hotCounts = (body: string) =>
    body.split("\n\n").filter((block) => !/^\S+ \(1 instructions[^]*\tjmp\t/.test(block))
      .flatMap((block) => block.match(/(?<=^ {2}Exec Count : )[1-9]\d{3,}/m) ?? []);
  // A function's two graphs have one name, and are told apart by their addresses.
  const graphs = (text: string) =>
    new Map(
      Array.from(
        text.matchAll(/^Binary Function "(.*?)"[^]*?Address +: (\w+)([^]*?)^End of Function/gm),
        ([, name, address, body]) => [`${name} ${address}`, hotCounts(body)],
      ),
    );
  const args = [...DEMO, "--strict", "-print-diff-cfg", "-display-count=50"];
  const expected = graphs((await mustRun([llvm("llvm-boltdiff"), ...args])).stderr);
  const actual = graphs(await ours(...args));
  assert.equal(expected.size, 6);
  for (const [name, counts] of expected) assert.deepEqual(actual.get(name), counts, name);
});

for (const [entry, ...flags] of [["lua"], ["lua", "-ignore-unchanged"], ["sqlite"], ["sqlite", "-normalize-by-bin1"]]) {
  Deno.test(`each row that llvm-boltdiff ranks for ${entry} [${flags}] is here, with scores within 1%`, async () => {
    const args = [...await corpusPair(entry), ...flags, ...LISTS];
    const expected = readReport(await theirs(...args, "-display-count=5"));
    // LLVM keeps one of the blocks or edges that differ equally, so its sixth may be far down here.
    const actual = readReport(await ours(...args, "-display-count=1000"));
    for (const side of [0, 1]) assertClose(actual.totals[side], expected.totals[side], 0, "total");
    for (const ranking of RANKINGS) {
      const isPart = ranking === "blocks" || ranking === "edges";
      assert.equal(expected[ranking].length, 6);
      for (const row of expected[ranking]) {
        const found = actual[ranking].find((own) => isSameRow(own, row, isPart ? 0.00011 : 0.011));
        // LLVM takes equal opcodes for the same code, though lua_status, for one, reads another field in each version.
        const isChanged = actual.functions.some(({ name, remark }) => name === row.name && remark);
        if (isPart && isChanged) continue;
        assert.ok(found, `${ranking}: ${JSON.stringify(row)}`);
        assert.equal(found.remark, row.remark, row.name);
      }
    }
    const order = (rows: ReportRow[]) => rows.slice(0, 3).map(({ name }) => name);
    assert.deepEqual(order(actual.hottestAfter), order(expected.hottestAfter));
    assert.deepEqual(order(actual.hottestBefore), order(expected.hottestBefore));
    const costliestMissing = (lines: string[]) => lines.slice(0, 5).map((line) => line.split(" : ")[0]);
    assert.deepEqual(costliestMissing(actual.missing!), costliestMissing(expected.missing!));
    assert.deepEqual(actual.unmapped!.filter((name) => !expected.unmapped!.includes(name)), []);
    assert.ok(actual.unmapped!.length >= 0.9 * expected.unmapped!.length);
  });
}

Deno.test("luaV_execute needs no --strict to be the hottest function, and swapped profiles exit 1", async () => {
  const { stdout } = await mustRun([...HOTLENS, "boltdiff", ...await corpusPair("lua")]);
  assert.equal(readReport(stdout).hottestAfter[0].name, "luaV_execute");
  const swapped = await run([...HOTLENS, "boltdiff", ...await corpusPair("lua", ["b", "a"])]);
  assert.deepEqual([swapped.code, swapped.stdout], [1, ""]);
  assert.match(swapped.stderr, /b\.fdata: expected a profile of /);
});
