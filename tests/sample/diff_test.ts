import assert from "node:assert/strict";
import { encodeText } from "../../lib/io/text.ts";
import { diffProfiles, loadProfile, SampleProfile } from "../../mod.ts";
import { fc } from "../support/fast_check.ts";
import { demo, inRepository } from "../support/process.ts";
import { functions } from "./arbitrary.ts";
import { sampleFixture } from "./files.ts";
import { load, written } from "./profiles.ts";

const statuses = (before: SampleProfile, after: SampleProfile) =>
  Object.fromEntries(diffProfiles(before, after).functions().map((row) => [row.symbol, row.status]));

Deno.test("the symbol lists tell cold functions from removed and added ones", async () => {
  const before = await load("kept:1:0\ncooled:2:0\ngone:3:0\ninlined:4:0\n");
  const after = await load("kept:1:0\n 1: inlined:1\nwarmed:5:0\nfresh:6:0\n");
  const listed = after.withSymbolList(["kept", "cooled", "inlined"]);
  assert.deepEqual(statuses(before.withSymbolList(["warmed"]), listed), {
    kept: "sampled",
    cooled: "went-cold",
    gone: "removed",
    inlined: "elsewhere",
    warmed: "was-cold",
    fresh: "added",
  });
  assert.equal(statuses(before, after).gone, "unsampled");
  const hashed = await load(written(before, "extbinary", { md5: true }).bytes);
  assert.deepEqual(Object.values(statuses(hashed, listed)).slice(2), ["elsewhere", "removed", "went-cold", "sampled"]);
  assert.deepEqual(statuses(await load("f:1:0\n !CFGChecksum: 1\n"), await load("f:1:0\n !CFGChecksum: 2\n")), {
    f: "changed",
  });
});

Deno.test("lines are paired through inlinees, and what a total holds beyond them is a row", async () => {
  const d = diffProfiles(
    await load("_Z1fv:30:0\n 1: 10\n 2: g:20\n  3.1: 20\n"),
    await load("_Z1fv:95:0\n 2: g:90\n  3.1: 90\n"),
  );
  assert.deepEqual(d.lines().map(({ name, location, line, delta }) => [name, location, line, delta]).toArray(), [
    ["f()", "2 @ g:3.1", 3, 70],
    ["f()", "1", 1, -10],
    ["f()", "[rest of total]", null, 5],
  ]);
  assert.throws(() => d.counters(), /use lines\(\)/);
});

Deno.test("function and line rows add up to the totals", async () => {
  for (const contexts of [false, true]) {
    await fc.assert(
      fc.property(functions({ contexts }), functions({ contexts }), (before, after) => {
        const sides = [before, after];
        const d = diffProfiles(
          SampleProfile.from({ functions: sides[0] }),
          SampleProfile.from({ functions: sides[1] }),
        );
        const totals = sides.map((side) => side.reduce((sum, { total }) => sum + Number(total), 0));
        assert.deepEqual([d.before, d.after], totals);
        assert.deepEqual([d.functions().sum("before"), d.functions().sum("after")], totals);
        assert.deepEqual([d.lines().sum("before"), d.lines().sum("after")], totals);
      }),
      { seed: 4, numRuns: 40 },
    );
  }
});

Deno.test("the overlap ignores scale and hashing, and falls as the shares move", async () => {
  const profile = await load(sampleFixture("plain.binary"));
  assert.equal(diffProfiles(await load(sampleFixture("plain.md5")), profile.scale(3)).overlap, 1);
  // The lines' shares go from 3/4 and 1/4 to halves, so a quarter of the samples has moved.
  assert.equal(diffProfiles(await load("f:4:0\n 1: 3\n 2: 1\n"), await load("f:4:0\n 1: 2\n 2: 2\n")).overlap, 0.75);
});

Deno.test("instrumentation profiles are compared by counter, and unlike kinds are refused", async () => {
  const instr = (a: number, b: number) => loadProfile(encodeText(`:ir\nf\n1\n2\n${a}\n${b}\n`));
  const d = diffProfiles(await instr(3, 1), await instr(4, 4));
  assert.deepEqual([d.before, d.after, d.overlap, d.counters().map((row) => row.delta).toArray()], [4, 8, 0.75, [
    3,
    1,
  ]]);
  const sample = await load("f:1:1\n");
  const others = [await instr(1, 1), await load("[f]:1:1\n"), await loadProfile(demo("v1.fdata"))];
  for (const other of others) {
    assert.throws(() => diffProfiles(sample, other), /cannot compare|loadRun/);
    assert.throws(() => diffProfiles(other, sample), /cannot compare|loadRun/);
  }
});

Deno.test("profiles and their diffs display as summaries", async () => {
  const [before, after] = await Promise.all(
    ["before.prof", "after.afdo"].map((name) => loadProfile(inRepository(`examples/profiles/${name}`))),
  );
  assert.match(Deno.inspect(after), /88,021 samples in 3 functions\. The symbol list has 5 names[^]*run_vm\(/);
  assert.match(Deno.inspect(diffProfiles(before, after)), /82,041 → 88,021 samples \(\+5,980[^]*checksum.* went-cold/);
  const display = (value: unknown) =>
    (value as Record<symbol, () => Record<string, string>>)[Symbol.for("Jupyter.display")]();
  assert.doesNotMatch(display(await load("<script>:1:1\n"))["text/html"], /<script>/);
});
