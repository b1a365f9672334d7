import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { boltdiffReport } from "../../lib/view/llvm/boltdiff/report.ts";
import { diff, loadRun } from "../../mod.ts";
import { readReport, type ReportRow } from "../support/boltdiff_report.ts";
import { demo, hotlens, inRepository, scratch } from "../support/process.ts";

const DEMO = [demo("v1"), demo("v2"), "-data", demo("v1.fdata"), "-data2", demo("v2.fdata")];
const OLD_CHECKSUM = "_ZN4util8checksumEPKvm";
const NEW_CHECKSUM = "_ZN9integrity8checksumEPKvm";
const SORT_BATCHES = "_Z12sort_batchesP5Orderm";

async function boltdiff(...args: string[]) {
  const { code, stdout, stderr } = await hotlens(["boltdiff", ...args]);
  assert.equal(code, 0, stderr);
  return { text: stdout, stderr, ...readReport(stdout) };
}

const names = (rows: ReportRow[]) => rows.map(({ name }) => name.replace(/\(.*/, ""));

/** One call. By objdump, its blocks have 2, 3, 4 (b2), 9 (b3, 8 times a byte), 3 and 2 instructions. */
function checksumProfile(symbol: string, bytes: number): string {
  const edges = [["3", "5", 1], ["e", "10", 1], ["1a", "20", bytes], ["36", "20", 7 * bytes], ["36", "38", bytes]];
  const records = [...edges, ["3f", "10", bytes - 1], ["3f", "41", 1]];
  return records.map(([from, to, count]) => `1 ${symbol} ${from} 1 ${symbol} ${to} 0 ${count}\n`).join("");
}

/** The demo's v1, in which a file offset of code or constants is also its address. */
function editedBinary(edit: (bytes: Buffer) => void): Uint8Array {
  const bytes = Buffer.from(Deno.readFileSync(demo("v1")));
  edit(bytes);
  return bytes;
}

function withSymbolRenamed(symbol: string, name: string): Uint8Array {
  return editedBinary((bytes) => bytes.write(name.padEnd(symbol.length, "\0"), bytes.lastIndexOf(symbol)));
}

Deno.test("the whole report of one function that ran on 2 bytes and then on 4 is as worked out by hand", async () => {
  using folder = scratch();
  folder.file("a", Deno.readFileSync(demo("v1")));
  folder.file("b", Deno.readFileSync(demo("v2")));
  folder.file("a.fdata", checksumProfile(OLD_CHECKSUM, 2));
  folder.file("b.fdata", checksumProfile(NEW_CHECKSUM, 4));
  const args = "a b -data=a.fdata --data2 b.fdata -display-count=1 -normalize-by-bin1 -match-by-hash -print-unmapped";
  const { stdout, stderr } = await hotlens(["boltdiff", ...args.split(" ")], { cwd: folder.path });
  // The totals are 7 + 79 a byte: 165 and 323. b3 runs 16 and 32 times, and repeats 14 and 28 times.
  assert.equal(
    stdout,
    `BOLT-DIFF: *** Analyzing binary 1: a
BOLT-DIFF: *** Binary 1 fdata:     a.fdata
BOLT-DIFF: *** Analyzing binary 2: b
BOLT-DIFF: *** Binary 2 fdata:     b.fdata
BOLT-DIFF: ======== Binary1 vs. Binary2 ========
Trace for binary 1 has 165 instructions executed.
Trace for binary 2 has 323 instructions executed.
Binary2 change in score with respect to Binary1: 95.76%
BOLT-DIFF: Mapping functions in Binary2 to Binary1
* BOLT-DIFF: Starting print program stats pass for binary 1
BOLT-INFO: 1 out of 14 functions in the binary (7.1%) have non-empty execution profile
* BOLT-DIFF: Starting print program stats pass for binary 2
BOLT-INFO: 1 out of 15 functions in the binary (6.7%) have non-empty execution profile
=====
Inputs share 1 functions with valid profile.
BOLT-DIFF: 2 functions in Binary2 have no correspondence to any other function in Binary1.
BOLT-DIFF: These unmapped functions in Binary2 represent 0.00% of execution.

Top 1 largest differences in performance bin 2 -> bin 1:
=========================================================
Function integrity::checksum(void const*, unsigned long)
matched  util::checksum(void const*, unsigned long)
\tScore bin1 = 100.00%
\tScore bin2 = 195.76%\t(Difference: 95.76%)

Top 1 largest differences in basic block performance bin 2 -> bin 1:
=========================================================
 * Functions with different contents do not appear here

BB b3 from integrity::checksum(void const*, unsigned long)
\tScore bin1 = 9.6970%
\tScore bin2 = 19.3939%\t(Difference: 9.70%)

Top 1 largest differences in edge hotness bin 2 -> bin 1:
=========================================================
 * Functions with different contents do not appear here
Edge (b3 -> b3) in integrity::checksum(void const*, unsigned long)
\tScore bin1 = 8.4848%
\tScore bin2 = 16.9697%\t(Difference: 8.48%)

Top 1 hottest functions in binary 2:
=====================================
Function integrity::checksum(void const*, unsigned long)
\tScore bin1 = 100.00%
\tScore bin2 = 195.76%

Top 1 hottest functions in binary 1:
=====================================
Function util::checksum(void const*, unsigned long)
\tScore bin1 = 100.00%
List of functions from binary 2 that were not matched with any function in binary 1:
_ZL7slot_ofl/1(*2)
_Z16count_suspiciousPK5Orderm
`,
  );
  assert.equal(stderr, "");
});

Deno.test("new and removed code is ranked, and a rename is both unless -match-by-hash is given", async () => {
  const { functions, missing, unmapped } = await boltdiff(...DEMO, "-print-profiled-unmapped");
  assert.equal(functions.length, 10);
  assert.deepEqual(names(functions.slice(0, 5)), [
    "util::checksum",
    "integrity::checksum",
    "run_vm",
    "sort_batches",
    "count_suspicious",
  ]);
  assert.deepEqual(functions.slice(0, 3).map(({ remark }) => remark), [
    "Only in binary 1",
    "Only in binary 2",
    "Functions have different contents",
  ]);
  // As llvm-boltdiff lists them.
  assert.deepEqual(missing, [`${OLD_CHECKSUM} : 10354695`, `${SORT_BATCHES} : 1897017`]);
  assert.equal(unmapped, undefined);
});

Deno.test("-ignore-unchanged ranks only changed, new and removed functions, and keeps the blocks", async () => {
  const { functions, blocks } = await boltdiff(...DEMO, "-ignore-unchanged", "-match-by-hash");
  assert.deepEqual(names(functions).sort(), "count_suspicious main post_totals run_vm slot_of sort_batches".split(" "));
  assert.equal(names(blocks)[0], "integrity::checksum");
});

Deno.test("-remap matches a renamed function", async () => {
  using folder = scratch();
  const { unmapped } = await boltdiff(...DEMO, "-print-unmapped", "-remap", folder.file("r", "name 4util 9integrity"));
  assert.deepEqual(unmapped, ["_ZL7slot_ofl/1(*2)", "_Z16count_suspiciousPK5Orderm"]);
});

Deno.test("a function with an unresolved jump keeps its score, and -skip-non-simple only hides it", async () => {
  using folder = scratch();
  // The nine entries of run_vm's jump table.
  const binary = folder.file("v1", editedBinary((bytes) => bytes.fill(0x7f, 0x2098, 0x2098 + 9 * 4)));
  const args = [binary, binary, "-data", demo("v1.fdata"), "-data2", demo("v1.fdata"), "-display-count=99"];
  const [all, simple] = [await boltdiff(...args), await boltdiff(...args, "-skip-non-simple")];
  assert.equal(names(all.hottestBefore)[0], "run_vm");
  assert.equal(Math.round(all.hottestBefore[0].before!), 57);
  assert.deepEqual(simple.hottestBefore, all.hottestBefore.slice(1));
  assert.ok(!simple.text.includes("run_vm"));
  assert.deepEqual(simple.totals, all.totals);
});

Deno.test("clones are matched unless -ignore-lto-suffix=false", async () => {
  using folder = scratch();
  const [a, b] = ["sort.lto_priv.0", "sort.lto_priv.1"].map((name) => ({
    binary: folder.file(name, withSymbolRenamed(SORT_BATCHES, name)),
    profile: folder.file(`${name}.fdata`, `no_lbr\n1 ${name} 0 5\n`),
  }));
  const args = [a.binary, b.binary, "-data", a.profile, "-data2", b.profile];
  assert.match((await boltdiff(...args)).text, /^Function sort.lto_priv.1\nmatched {2}sort.lto_priv.0\n/m);
  const apart = await boltdiff(...args, "-ignore-lto-suffix=false");
  assert.deepEqual(apart.functions.map(({ remark }) => remark), ["Only in binary 1", "Only in binary 2"]);
});

Deno.test("-icf, in each spelling, makes one row of identical functions", async () => {
  using folder = scratch();
  // Both become `ret` and nops.
  const twins = editedBinary((bytes) =>
    bytes.fill(0x90, 0x1380, 0x13d0 + 149).fill(0xc3, 0x1380, 0x1381)[0x13d0] = 0xc3
  );
  const binary = folder.file("twins", twins);
  const [a, b] = [OLD_CHECKSUM, SORT_BATCHES].map((name) => folder.file(name, `no_lbr\n1 ${name} 0 5\n`));
  const scores = async (flag: string) =>
    (await boltdiff(binary, binary, "-data", a, "-data2", b, flag)).functions.map((row) => [row.before, row.after]);
  assert.deepEqual(await scores("-icf=none"), [[100, 0], [0, 100]]);
  assert.deepEqual(await scores("-icf"), [[100, 100]]);
  assert.deepEqual(await scores("--icf=safe"), [[100, 100]]);
});

Deno.test("-print-diff-cfg prints the graphs of code that differs, and -print-diff-bbs the ranked blocks", async () => {
  const { text } = await boltdiff(...DEMO, "-match-by-hash", "-display-count=4", "-print-diff-cfg", "-print-diff-bbs");
  const graphs = [...text.matchAll(/CFG for function in binary (\d):\nBinary Function "_Z\d+([a-z_]+)/g)];
  assert.deepEqual(graphs.map(([, side, name]) => `${name} ${side}`), [
    "run_vm 1",
    "run_vm 2",
    "sort_batches 1",
    "count_suspicious 2",
  ]);
  // The head of run_vm's loop, which llvm-bolt -print-cfg gives the same counts.
  assert.match(
    text,
    /^b1 \(2 instructions\)\n {2}Exec Count : 2000000\n {2}Predecessors: b0, b5\n {4}00000020: \tcmp/m,
  );
  assert.match(text, /^ {2}Successors: b5 \(count: 0\), b2 \(count: 2000000\)$/m);
  assert.match(text, /^b3:\n( {4}000000[23].: \t.*\n){8} {4}00000036: \tjne\tb3\npreds: b2 b3\nsuccs: b3 b4\n/m);
});

Deno.test("a short ranking of blocks or edges has the scores of the head of the full one", async () => {
  using folder = scratch();
  // Each count is scaled differently, so that the hottest function need not have the largest differences.
  const varied = Deno.readTextFileSync(demo("v1.fdata")).split("\n")
    .map((line, i) => line.replace(/\d+$/, (count) => String(Number(count) * (line.includes("run_vm") ? 1 : i % 5))));
  const profiles = [demo("v1.fdata"), folder.file("varied", varied.join("\n"))];
  const [before, after] = await Promise.all(profiles.map((profile) => loadRun(demo("v1"), profile)));
  for (const normalizeByBefore of [false, true]) {
    const ranking = (count: number) => readReport(boltdiffReport(diff(before, after), { count, normalizeByBefore }));
    const scores = (rows: ReportRow[]) => rows.map((row) => [row.before, row.after]);
    const full = ranking(1e6);
    assert.ok(full.blocks.length > 50 && full.edges.length > 50);
    for (let count = 0; count < 20; count++) {
      const { blocks, edges } = ranking(count);
      assert.deepEqual(scores(blocks), scores(full.blocks.slice(0, count)));
      assert.deepEqual(scores(edges), scores(full.edges.slice(0, count)));
    }
  }
});

Deno.test("recordings of plain samples state their unit and have no edges", async () => {
  const [a, b] = ["v1", "v2"].map((name) => inRepository(`examples/recordings/${name}.perf.data`));
  const { text, edges, hottestAfter } = await boltdiff(demo("v1"), demo("v2"), "-data", a, "-data2", b);
  assert.match(text, /^Trace for binary 1 has \d+ nanoseconds sampled\.$/m);
  assert.deepEqual(edges, []);
  assert.equal(names(hottestAfter)[0], "run_vm");
});

Deno.test("-log-file takes the warnings and a copy of the report, and -o is not written", async () => {
  using folder = scratch();
  const profile = folder.file("a.fdata", "no_lbr\n1 main 0 9\n1 gone 0 1\n");
  const log = folder.file("log");
  const args = [demo("v1"), demo("v1"), "-data", profile, "-data2", profile];
  const plain = await boltdiff(...args);
  assert.match(plain.stderr, /^warning: .*10% .* does not fit/);
  assert.deepEqual(plain.hottestAfter.map((row) => [row.name, row.after]), [["main", 90], [
    "[does not fit the binary]",
    10,
  ]]);
  const harmless = ["--strict", "-o", folder.file("out"), "--diff-only", "--no-threads", "-v", "1"];
  const logged = await boltdiff(...args, "-log-file", log, ...harmless);
  assert.deepEqual([logged.text, logged.stderr], [plain.text, ""]);
  assert.equal(Deno.readTextFileSync(log), plain.stderr.replace("warning:", "BOLT-WARNING:") + plain.text);
  assert.deepEqual([...Deno.readDirSync(folder.path)].map(({ name }) => name).sort(), ["a.fdata", "log"]);
});

Deno.test("control characters in names are escaped, and colour is only what was asked for", async () => {
  const run = await loadRun(withSymbolRenamed(SORT_BATCHES, "a\x1b[2Jb"), Buffer.from("no_lbr\n1 a\x1b[2Jb 0 5\n"));
  const other = await loadRun(demo("v2"), Buffer.from("no_lbr\n1 main 0 5\n"));
  const options = { count: 9, printUnmapped: true, printGraphs: true };
  const change = diff(other, run, { matchers: [] });
  const text = boltdiffReport(change, options);
  assert.ok(text.includes("Function a\\x1b[2Jb") && !text.includes("\x1b"));
  assert.ok(boltdiffReport(change, { ...options, color: true }).includes("(Difference: \x1b[31m100.00%\x1b[0m)"));
});

Deno.test("the profile of another program exits 1, and a missing -data2 exits 2", async () => {
  using folder = scratch();
  const wrong = folder.file("wrong.fdata", checksumProfile("elsewhere", 3));
  const refused = await hotlens(["boltdiff", ...DEMO.slice(0, -1), wrong]);
  assert.deepEqual([refused.code, refused.stdout], [1, ""]);
  assert.match(refused.stderr, /^error: .*wrong\.fdata: expected a profile of /);
  const incomplete = await hotlens(["boltdiff", ...DEMO.slice(0, -2)]);
  assert.equal(incomplete.code, 2);
  assert.match(incomplete.stderr, /-data2 is needed/);
});
