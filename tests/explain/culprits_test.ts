import assert from "node:assert/strict";
import { isOwnFile } from "../../lib/explain/culprits/own_code.ts";
import { type Diff, diff, loadRun } from "../../mod.ts";
import { demo, fixture } from "../support/process.ts";
import { lineOf, PERIOD, type Samples, shopDiff, shopRun } from "./shop.ts";

const MAIN = "return serve(";
const TALLY = `int result = < ${MAIN}`;
const FIND = `result += find < ${MAIN}`;
const COMPARE = "text_compare < while (field";
const USUAL: Samples = {
  [`while (width--) < result ^= < ${MAIN}`]: 500,
  [`name.bytes[1] < ${TALLY}`]: 100,
  [`name.size * 3 < ^= weigh < ${TALLY}`]: 100,
  [`sum * 31 < ${FIND}`]: 40,
  [`${COMPARE} < ${FIND}`]: 60,
  [`field->next < ${FIND}`]: 20,
};
const COPIES: Samples = {
  [`text_allocate < Text name = < ${TALLY}`]: 120,
  [`text_free < // next field < ${TALLY}`]: 80,
};

function assertOnly(result: Diff, build: string, name: string, text: string, samples: number) {
  const findings = result.explain().filter(({ kind }) => kind !== "renamed").toArray();
  const culprit = { name, module: build, file: "/shop/shop.cpp", line: lineOf(build, text) };
  assert.deepEqual(findings.map((own) => [own.culprit, own.delta]), [[culprit, samples * PERIOD]]);
  assert.equal(result.explain().sum("delta") + result.explain().remainder, result.delta);
  return findings[0];
}

Deno.test("a copy is blamed on its line, through the library's header, with the cost of freeing it", async () => {
  for (const hasChains of [true, false]) {
    const result = await shopDiff(USUAL, "copy", { ...USUAL, ...COPIES }, { hasChains });
    const { text, evidence } = assertOnly(result, "copy", "tally(Field*, int)", "Text name =", 200);
    assert.match(text, /tally, shop\.cpp:\d+ \(edited\) now calls Text::Text; .* text_allocate and text_free/);
    assert.equal(evidence.culprit!.confidence, hasChains ? "high" : "medium");
    assert.equal(/--call-graph dwarf/.test(Deno.inspect(result.explain())), !hasChains);
  }
});

Deno.test("a parameter that is now passed by value is blamed, not the call that copies it", async () => {
  const result = await shopDiff(USUAL, "by-value", { ...USUAL, [`text_allocate < ^= weigh < ${TALLY}`]: 150 });
  assertOnly(result, "by-value", "weigh(Text)", "weigh(Text name)", 150);
});

Deno.test("code that is called more is blamed on the new call, although it has a harmless edit itself", async () => {
  const loop = `result -= find < ${MAIN}`;
  const more = { [`sum * 31 < ${loop}`]: 80, [`${COMPARE} < ${loop}`]: 120, [`field->next < ${loop}`]: 40 };
  assertOnly(await shopDiff(USUAL, "loop", { ...USUAL, ...more }), "loop", "serve(Field*, int)", "result -=", 240);
});

Deno.test("a worse hash is blamed for the longer search that it feeds", async () => {
  const after = { ...USUAL, [`${COMPARE} < ${FIND}`]: 260, [`field->next < ${FIND}`]: 80 };
  const { evidence } = assertOnly(await shopDiff(USUAL, "hash", after), "hash", "hash", "i < 2", 260);
  assert.equal(evidence.culprit!.link, "feeds");
});

Deno.test("a new function is blamed at its costliest line", async () => {
  const result = await shopDiff(USUAL, "audit", { ...USUAL, [`while (n > 1) < += audit < ${MAIN}`]: 200 });
  assertOnly(result, "audit", "audit(int)", "while (n > 1)", 200);
});

Deno.test("an edited function may have been inlined into one that is gone", async () => {
  for (const hasChains of [true, false]) {
    const before = await shopRun("peek", { ...USUAL, [`hash(key) < += peek < ${MAIN}`]: 200 }, hasChains);
    const findings = diff(before, await shopRun("base", USUAL, hasChains)).explain();
    assert.equal(Math.round(findings.sum("delta") / PERIOD), -200);
  }
});

Deno.test("harmless edits have no culprit, on the same machine or a slower one", async () => {
  for (const factor of [1, 1.2]) {
    const after = Object.fromEntries(Object.entries(USUAL).map(([stack, count]) => [stack, count * factor]));
    const findings = (await shopDiff(USUAL, "harmless", after)).explain().toArray();
    assert.deepEqual(findings.filter(({ culprit }) => culprit), [], `${factor}`);
  }
});

Deno.test("a statement that only moved has no culprit, and is blamed if it costs more where it is now", async () => {
  const usual = { ...USUAL, [`while (width--) < result ^= < ${MAIN}`]: 2000 };
  assert.deepEqual((await shopDiff(usual, "moved", usual)).explain().toArray(), []);
  const slower = { ...usual, [`${COMPARE} < ${FIND}`]: 460 };
  assertOnly(await shopDiff(usual, "moved", slower), "moved", "serve(Field*, int)", "result += find", 400);
});

Deno.test("code that was only moved into a function of its own has no culprit", async () => {
  // The host's other work varies a little, so that only the new function's cost is beyond noise by itself.
  const samples = (rest: number) => ({ [`count; i++ < ${TALLY}`]: rest, [`bytes[1] < ${TALLY}`]: 100 });
  assert.deepEqual((await shopDiff(samples(1500), "extracted", samples(1530))).explain().toArray(), []);
});

Deno.test("work that is only reached through another function now has no culprit, unless it grew", async () => {
  const WEIGH = "name.size * 3";
  const before = { ...USUAL, [`${WEIGH} < ^= weigh < ${TALLY}`]: 600 };
  const after = { ...USUAL, [`${WEIGH} < + weigh(key) < += peek < ${MAIN}`]: 500 };
  assert.deepEqual((await shopDiff(before, "peek", after)).explain().toArray(), []);
  const more = await shopDiff(before, "peek", { ...after, [`${WEIGH} < + weigh(key) < += peek < ${MAIN}`]: 1200 });
  assert.equal(more.explain().at(0)!.culprit!.name, "peek(Text const&)");
});

Deno.test("more work for the same code has no culprit, and the report says why", async () => {
  const findings = (await shopDiff(USUAL, "base", { ...USUAL, [`${COMPARE} < ${FIND}`]: 400 })).explain();
  assert.deepEqual(findings.toArray().map(({ name, culprit }) => [name, culprit]), [["text_compare", null]]);
  assert.match(Deno.inspect(findings), /None of your code that ran has changed/);
});

Deno.test("a build whose file is gone is not said to be unchanged", async () => {
  const before = await shopRun("base", USUAL, true, { isFound: false });
  const after = await shopRun("hash", { ...USUAL, [`${COMPARE} < ${FIND}`]: 400 }, true);
  assert.match(Deno.inspect(diff(before, after).explain()), /The code of \w+ was not at hand for both runs/);
});

async function culpritsOf(folder: (name: string) => string) {
  const [before, after] = await Promise.all(["v1", "v2"].map((name) => loadRun(folder(name), folder(`${name}.fdata`))));
  const findings = diff(before, after).explain().toArray();
  return Object.fromEntries(findings.map(({ name, culprit, evidence }) => [
    name.replace(/\(.*/, ""),
    culprit && `${culprit.name.replace(/\(.*/, "")}: ${evidence.culprit!.text}`,
  ]));
}

Deno.test("exact counts lead from each finding to the line that was edited", async () => {
  const ofDemo = await culpritsOf(demo);
  assert.match(ofDemo.run_vm!, /^run_vm: .*stack overflow/);
  assert.match(ofDemo.count_suspicious!, /^count_suspicious: /);
  assert.match(ofDemo.slot_of!, /^slot_of: .*noinline/);
  assert.equal(ofDemo["integrity::checksum"], null);
  const ofWords = await culpritsOf((name) => fixture(`explain/${name}`));
  assert.match(ofWords.encode!, /^main: .*encode\('d'\)/);
  assert.match(ofWords.smooth!, /^main: .*smooth\(at, 24\)/);
  assert.match(ofWords.measure_line!, /^lay_out: area \+= measure_line/);
  assert.match(ofWords.fold_case!, /^(digest|fold_case): /);
});

Deno.test("the user's own code is whatever no compiler, system or package manager installed", () => {
  const own = ["/usr/src/app/main.c", "/opt/app/src/a.cpp", "./lib/gcd.c", "/home/me/app/include/core.h"];
  const others = [
    "/usr/include/c++/12/bits/stl_vector.h",
    "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/string",
    "/opt/cross/sysroot/usr/include/string.h",
    "/rustc/59807616e/library/core/src/ptr/mod.rs",
    "/home/me/.cargo/registry/src/index/serde-1.0.0/src/de.rs",
  ];
  assert.deepEqual([...own, ...others].filter(isOwnFile), own);
});
