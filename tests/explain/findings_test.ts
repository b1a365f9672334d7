import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { comparisonOf } from "../../lib/api/diff.ts";
import { topFunctions } from "../../lib/diff/levels/functions.ts";
import { type Diff, diff, loadRun, toHtml, toMarkdown } from "../../mod.ts";
import { demo, fixture } from "../support/process.ts";

type Folder = (name: string) => string;
const words: Folder = (name) => fixture(`explain/${name}`);

/** Under other names, the debug sections are not found. */
function withoutDebugInfo(path: string) {
  const bytes = Buffer.from(Deno.readFileSync(path));
  for (let at = bytes.indexOf(".debug_"); at >= 0; at = bytes.indexOf(".debug_", at)) bytes.write(".other_", at);
  return bytes;
}

async function pair(folder: Folder, { debug = true, versions = ["v1", "v2"] } = {}) {
  const [before, after] = await Promise.all(
    versions.map((version) =>
      loadRun(debug ? folder(version) : withoutDebugInfo(folder(version)), folder(`${version}.fdata`))
    ),
  );
  return diff(before, after);
}

const bare = (name: string) => name.replace(/\(.*/, "");
const kinds = (result: Diff) => Object.fromEntries(result.explain().map(({ name, kind }) => [bare(name), kind]));
const about = (result: Diff, name: string) => result.explain().find((finding) => bare(finding.name) === name)!;

const DEMO_KINDS = {
  "run_vm": "per-call",
  "sort_batches": "removed",
  "count_suspicious": "added",
  "slot_of": "not-inlined",
  "integrity::checksum": "renamed",
};
const WORDS_KINDS = {
  encode: "branch",
  measure_line: "calls",
  smooth: "loop",
  mix: "inlined",
  fold_case: "added",
  rate_vowels: "renamed",
};
const demoDiff = await pair(demo);
const wordsDiff = await pair(words);

Deno.test("each planted change is one finding of its kind, and there are no others", () => {
  assert.deepEqual(kinds(demoDiff), DEMO_KINDS);
  assert.deepEqual(kinds(wordsDiff), WORDS_KINDS);
  assert.deepEqual([demoDiff.explain().length, wordsDiff.explain().length], [5, 6]);
});

Deno.test("without debug information, the same causes are found, and places are blocks", async () => {
  const result = await pair(demo, { debug: false });
  const { fold_case: _, ...visible } = WORDS_KINDS;
  assert.deepEqual(kinds(result), DEMO_KINDS);
  assert.deepEqual(kinds(await pair(words, { debug: false })), { ...visible, digest: "per-call" });
  assert.match(about(result, "slot_of").text, /seems to be no longer inlined into post_totals/);
  assert.match(about(result, "run_vm").evidence.places![0].location, /^b\d+ \(0x[0-9a-f]+\)$/);
});

Deno.test("swapping the builds gives the opposite findings", async () => {
  const back = await pair(words, { versions: ["v2", "v1"] });
  const { rate_vowels: _, ...same } = WORDS_KINDS;
  assert.deepEqual(kinds(back), { ...same, mix: "not-inlined", fold_case: "removed", vowel_score: "renamed" });
  for (const name of Object.keys(same)) assert.equal(about(back, name).delta, -about(wordsDiff, name).delta, name);
});

Deno.test("findings are in order of size, and add up with a small remainder", () => {
  for (const result of [demoDiff, wordsDiff]) {
    const findings = result.explain();
    const sizes = findings.toArray().map(({ delta }) => Math.abs(delta));
    assert.equal(findings.sum("delta") + findings.remainder, result.after.total - result.before.total);
    assert.ok(Math.abs(findings.remainder) < result.delta / 100);
    assert.deepEqual(sizes, sizes.toSorted((a, b) => b - a));
  }
});

Deno.test("a lost inlining costs what its two functions changed by together", () => {
  const net = demoDiff.function("slot_of").delta + demoDiff.function("post_totals").delta;
  const { delta, evidence } = about(demoDiff, "slot_of");
  assert.equal(delta, net);
  assert.deepEqual(evidence.hosts!.map(({ name }) => bare(name)), ["post_totals"]);
  assert.deepEqual(evidence.calls, { before: 0, after: 100_000 });
});

Deno.test("the evidence has the figures that the sources give", () => {
  assert.match(about(demoDiff, "run_vm").evidence.places![0].text!, /stack overflow/);
  assert.equal(
    about(demoDiff, "integrity::checksum").evidence.beforeName,
    "util::checksum(void const*, unsigned long)",
  );
  assert.deepEqual(about(wordsDiff, "measure_line").evidence.callers, [{ name: "lay_out", before: 2000, after: 4000 }]);
  const loop = about(wordsDiff, "smooth").evidence.loop!;
  const branch = about(wordsDiff, "encode").evidence.branch!;
  assert.deepEqual([loop.before, loop.after], [8, 24]);
  assert.match(loop.text!, /i < window/);
  assert.match(branch.text!, /<= last_plain/);
  // Seven characters in eight are letters, and 4 of the 26 come after v, and 22 after d.
  assert.ok(Math.abs(branch.before - 7 / 8 * 4 / 26) < 0.01 && Math.abs(branch.after - 7 / 8 * 22 / 26) < 0.01);
});

Deno.test("the added check is among the top lines, and lines that only moved are at zero", () => {
  assert.ok(demoDiff.lines().top(3).find(({ text }) => text?.includes("stack overflow")));
  for (const [result, name] of [[demoDiff, "generate_orders"], [wordsDiff, "make_text"]] as const) {
    const lines = result.lines().filter((row) => bare(row.name) === name).toArray();
    assert.ok(
      lines.length > 2 && lines.every(({ delta, line, beforeLine }) => delta === 0 && line !== beforeLine),
      name,
    );
  }
});

Deno.test("a run against itself has no findings", async () => {
  const result = await pair(demo, { versions: ["v1", "v1"] });
  assert.equal(result.explain().length, 0);
  assert.match(Deno.inspect(result), /Findings\nNone\.\n/);
});

Deno.test("a function that the profiler skipped is not called an improvement", async () => {
  const { symbol } = demoDiff.after.function("run_vm");
  const lines = Deno.readTextFileSync(demo("v1.fdata")).split("\n").filter((line) => !line.startsWith(`1 ${symbol}`));
  const skipped = await loadRun(demo("v1"), new TextEncoder().encode(lines.join("\n")));
  const { kind, evidence } = about(diff(demoDiff.before, skipped), "run_vm");
  assert.equal(kind, "cost");
  assert.match(evidence.caveat!, /no edges/);
});

Deno.test("every report opens with the findings, and JSON has them as data", async () => {
  for (const report of [Deno.inspect(demoDiff), toMarkdown(demoDiff), await toHtml(demoDiff)]) {
    const at = report.indexOf("was only renamed");
    assert.ok(at > 0 && at < report.indexOf("Functions"));
  }
  assert.deepEqual(JSON.parse(JSON.stringify(demoDiff)).findings, demoDiff.explain().toArray());
  assert.match(Deno.inspect(demoDiff.explain()), /^Findings\n1\. \+5,800,000: run_vm /);
});

Deno.test("the pairing accounts for all cost at each level", () => {
  const rows = demoDiff.pairing({ blocks: true });
  for (const level of ["function", "block"]) {
    const own = rows.filter((row) => row.level === level);
    assert.deepEqual([own.sum("before"), own.sum("after")], [demoDiff.before.total, demoDiff.after.total]);
  }
  const unpaired = demoDiff.pairing().find(({ matchedBy }) => matchedBy === "unpaired")!;
  assert.deepEqual([unpaired.count, unpaired.before], [3, demoDiff.before.function("sort_batches").cost]);
  assert.doesNotMatch(Deno.inspect(demoDiff), /Pairing of blocks/);
});

Deno.test("a mistyped option of diff is refused", () => {
  assert.throws(() => diff(demoDiff.before, demoDiff.after, { normalise: true } as object), /did you mean normalize/);
});

Deno.test("the short cut to the top functions gives the rows of the whole table", () => {
  for (const normalize of [false, true]) {
    const result = diff(demoDiff.before, demoDiff.after, { normalize });
    for (const count of [1, 7, 15, 100]) {
      assert.deepEqual(topFunctions(comparisonOf(result), count).toArray(), result.functions().top(count).toArray());
    }
  }
});
