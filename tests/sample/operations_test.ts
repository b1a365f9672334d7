import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { encodeText } from "../../lib/io/text.ts";
import { nameMd5 } from "../../lib/symbols/md5.ts";
import { mergeProfiles, SampleProfile } from "../../mod.ts";
import { fc } from "../support/fast_check.ts";
import { demo } from "../support/process.ts";
import { functions } from "./arbitrary.ts";
import { sampleFixture } from "./files.ts";
import { load, textOf } from "./profiles.ts";

const fixtureText = (name: string) => new TextDecoder().decode(sampleFixture(name));
const mergeTexts = (...texts: string[]) => mergeProfiles(texts.map(encodeText));

Deno.test("a name's hash is the start of its MD5, at every length around a block's end", () => {
  for (let length = 0; length < 130; length++) {
    const name = "é".padEnd(length, "xyz");
    assert.equal(nameMd5(name), createHash("md5").update(name).digest().readBigUInt64LE(0));
  }
});

Deno.test("weights multiply every count, and leave the inputs alone", async () => {
  const text = "f:10:1\n 1: 4 g:2\n 1: vtables V:3 \n 2: h:6\n  1: 6\n";
  const profile = await load(text);
  const merged = await mergeProfiles([profile, { profile, weight: 2 }]);
  assert.equal(textOf(merged), "f:30:3\n 1: 12 g:6\n 1: vtables V:9 \n 2: h:18\n  1: 18\n");
  assert.equal(textOf(profile), text);
});

Deno.test("sums are exact above 2^53, and stop at 2^64 - 1 with a warning", async () => {
  const merged = await mergeTexts("f:9007199254740991:18446744073709551615\n", "f:2:1\n");
  assert.equal(textOf(merged), "f:9007199254740993:18446744073709551615\n");
  assert.match(merged.warnings.join(), /f: counter overflow/);
});

Deno.test("of two checksums the first stays, with a warning", async () => {
  const merged = await mergeTexts("f:1:1\n !CFGChecksum: 1\n", "f:5:5\n !CFGChecksum: 2\n");
  assert.equal(textOf(merged), "f:1:1\n !CFGChecksum: 1\n");
  assert.match(merged.warnings.join(), /f: function hash mismatch/);
});

Deno.test("unlike profiles are refused in either order", async () => {
  const others: [Uint8Array, RegExp][] = [
    [encodeText("[f]:1:1\n"), /context-sensitive/],
    [encodeText("f:1:1\n !CFGChecksum: 1\n"), /probe-based/],
    [encodeText(":ir\nf\n1\n1\n1\n"), /instrumentation profile/],
    [Deno.readFileSync(demo("v1.fdata")), /BOLT/],
  ];
  for (const [other, message] of others) {
    await assert.rejects(mergeProfiles([encodeText("f:1:1\n"), other]), message);
    await assert.rejects(mergeProfiles([other, encodeText("f:1:1\n")]), message);
  }
});

Deno.test("a hashed name merges with the name that it stands for, in either order", async () => {
  const files = ["plain.md5", "plain.binary"].map(sampleFixture);
  const doubled = textOf((await load(files[1])).scale(2));
  assert.equal(textOf(await mergeProfiles(files)), doubled);
  assert.equal(textOf(await mergeProfiles(files.toReversed())), doubled);
});

Deno.test("merging is associative", async () => {
  for (const contexts of [false, true]) {
    const profile = functions({ huge: true, probes: true, attributes: true, vtables: true, contexts })
      .map((functions) => SampleProfile.from({ functions }));
    await fc.assert(
      fc.asyncProperty(profile, profile, profile, async (a, b, c) => {
        const left = await mergeProfiles([await mergeProfiles([a, b]), c]);
        assert.equal(textOf(await mergeProfiles([a, await mergeProfiles([b, c])])), textOf(left));
      }),
      { seed: 4, numRuns: 40 },
    );
  }
});

Deno.test("filter keeps whole functions and the symbol list, and scale rounds", async () => {
  const profile = await load(sampleFixture("plain.extbinary"));
  const kept = profile.filter(({ name, total }) => name !== "main" && total > 30);
  assert.equal(textOf(kept.scale(1 / 7)), "foo:34:34\n 1: 34\n");
  assert.deepEqual(kept.symbolList(), ["foo", "main", "unused"]);
  assert.throws(() => profile.scale(-1), /a factor/);
});

Deno.test("the summary's thresholds are the counts that reach 99% and 99.9999% of the total", async () => {
  const { cutoffs, ...summary } = (await load("f:0:7\n 1: 9000000\n 2: 950000\n 3: g:0\n  1: 49995\n  2: 5\n"))
    .summary();
  assert.deepEqual(summary, {
    total: 10_000_000,
    maxCount: 9_000_000,
    maxFunctionCount: 7,
    counts: 4,
    functions: 1,
    hotThreshold: 950_000,
    coldThreshold: 49_995,
  });
  assert.deepEqual(cutoffs[0], { cutoff: 10_000, minCount: 9_000_000, counts: 1 });
});

Deno.test("flattening, nesting and folding give llvm-profdata's results", async () => {
  const plain = await load(sampleFixture("plain.prof"));
  const contexts = await load(sampleFixture("contexts.prof"));
  assert.equal(textOf(plain.flatten()), fixtureText("plain.flat.txt"));
  assert.equal(textOf(contexts.nest()), fixtureText("contexts.nest.txt"));
  assert.equal(textOf(contexts.foldColdContexts({ threshold: 50 })), fixtureText("contexts.folded.txt"));
  assert.equal(contexts.foldColdContexts({ threshold: 50, trim: true }).functionCount, 1);
});

Deno.test("renaming reaches every name, keeps checksums, and adds up what collides", async () => {
  const text = "[a:1 @ b]:5:1\n 1: 5 a:5\n 1: vtables b:2\n !CFGChecksum: 7\n[b:1 @ a]:1:1\n !CFGChecksum: 7\n";
  const renamed = (await load(text)).withSymbolList(["a", "b"]).renamed(() => "c");
  assert.equal(textOf(renamed), "[c:1 @ c]:6:2\n 1: 5 c:5\n 1: vtables c:2 \n !CFGChecksum: 7\n");
  assert.deepEqual(renamed.symbolList(), ["c"]);
  const hashed = (await load(sampleFixture("plain.md5"))).renamed((name) => name, new Map([[nameMd5("bar"), "foo"]]));
  assert.equal(hashed.function("foo").total, 270);
});

Deno.test("a function is found by its demangled name, and a miss lists the candidates", async () => {
  const profile = await load("_Z3fooi:1:0\n_Z3food:2:0\n_Z3barv:3:0\n");
  assert.deepEqual(["foo(double)", "bar"].map((name) => profile.function(name).total), [2, 3]);
  assert.throws(() => profile.function("foo"), /fits 2 profiles; try "_Z3food", "_Z3fooi"/);
  assert.throws(() => profile.function("_Z3bazv"), /no profile of its own; try "_Z3barv"/);
});

Deno.test("plain data is checked", () => {
  const from = (fields: object) => () =>
    SampleProfile.from({ functions: [{ name: "f", total: 1, head: 0, lines: [], ...fields }] });
  assert.throws(from({ total: 1.5 }), /function f: `total` must be a whole number/);
  assert.throws(from({ lines: [{ line: -1, count: 1 }] }), /`line` must be/);
  assert.throws(from({ name: "a\0" }), /without NUL/);
});
