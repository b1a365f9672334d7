/** Functions whose names mislead. The sources in tests/fixtures/binaries say which is which. */
import assert from "node:assert/strict";
import type { BinaryFunction } from "../../lib/binary/binary_function.ts";
import { defaultMatchers } from "../../lib/match/functions/default_matchers.ts";
import { matchFunctions, type Matching } from "../../lib/match/functions/matching.ts";
import { pairMembers } from "../../lib/match/functions/members.ts";
import { diff, loadBinary, loadRun } from "../../mod.ts";
import { lines } from "../support/core.ts";
import { fixture } from "../support/process.ts";

const build = async (name: string) => ({ binary: await loadBinary(fixture(`binaries/built/${name}`)) });
const match = async (name: string) =>
  matchFunctions(await build(`${name}-1`), await build(`${name}-2`), defaultMatchers());
const calleesOf = (side: Matching["before"], caller: string) => side.binary.function(caller).callees();

function assertPartners(matched: Matching, before: BinaryFunction[], after: BinaryFunction[]) {
  const label = (fn: BinaryFunction) => `${fn.name} at ${fn.address}`;
  assert(before.length > 0);
  assert.deepEqual(before.map((fn) => matched.before.partners(fn).map(label)), after.map((fn) => [label(fn)]));
}

for (const compiler of ["gcc", "clang"]) {
  const matched = await match(`numbered-${compiler}`);

  Deno.test(`${compiler}: renumbered lambdas, edited or not, and the templates made for them keep their partners`, () => {
    const before = calleesOf(matched.before, "start");
    const [added, ...after] = calleesOf(matched.after, "start");
    assertPartners(matched, before, after);
    assertPartners(matched, before.flatMap((fn) => fn.callees()), after.flatMap((fn) => fn.callees()));
    assert.deepEqual([added, ...added.callees()].flatMap((fn) => matched.after.partners(fn)), []);
  });

  Deno.test(`${compiler}: instances of a template for unrelated types do not pair, but for a renamed type they do`, () => {
    assert.deepEqual(matched.before.partners(calleesOf(matched.before, "weigh")[0]), []);
    assertPartners(matched, calleesOf(matched.before, "pick"), calleesOf(matched.after, "pick"));
  });
}

Deno.test("edited statics in files of one name keep their partners when the link order changes", async () => {
  for (const name of ["statics", "statics-lto"]) {
    const matched = await match(name);
    const skips = (side: Matching["before"]) =>
      ["net", "disk"].flatMap((caller) => calleesOf(side, caller)).filter(({ symbol }) => symbol.startsWith("skip"));
    assertPartners(matched, skips(matched.before), skips(matched.after));
  }
});

Deno.test("statics of equal code are told apart by the folders of their sources", async () => {
  const matched = await match("statics-debug");
  for (const caller of ["net", "disk"]) {
    assertPartners(matched, calleesOf(matched.before, caller), calleesOf(matched.after, caller));
  }
});

Deno.test("an edited function pairs with its body, not with the stub that control-flow integrity names after it", async () => {
  const matched = await match("indirect");
  const members = pairMembers(matched.before.group(matched.before.binary.function("steps"))!, matched);
  assert.deepEqual(members.map((pair) => pair.map((fn) => fn?.symbol)), [["steps", "steps.cfi"], [undefined, "steps"]]);
});

Deno.test("in two copies of a stripped build, code without a name has a partner too", async () => {
  const copies = [await build("libsystem-stripped.so"), await build("libsystem-stripped.so")] as const;
  const matched = matchFunctions(...copies, defaultMatchers());
  assertPartners(matched, [...copies[0].binary.all], [...copies[1].binary.all]);
});

const sampled = (name: string, ...samples: string[]) =>
  loadRun(fixture(`binaries/built/${name}`), lines("no_lbr cycles:u:", ...samples));

Deno.test("a new hash of a Rust crate renames nothing, even where the code could not tell two functions apart", async () => {
  const run = (name: string, hash: string) =>
    sampled(name, `1 _RNvCs${hash}_3app4left 0 900`, `1 _RNvCs${hash}_3app5right 0 100`);
  const result = diff(await run("crate-1", "1a2B3c"), await run("crate-2", "9z8Y7x"));
  assert.deepEqual(["app::left", "app::right"].map((name) => result.function(name).delta), [0, 0]);
  assert.equal(result.explain().length, 0);
});

Deno.test("no source function or line comes or goes when the linker stops folding two functions", async () => {
  const folded = await sampled("twins-folded", "1 sum_prices 0 700");
  const result = diff(folded, await sampled("twins-apart", "1 sum_prices 0 300", "1 sum_weights 0 400"));
  for (const rows of [result.sourceFunctions(), result.lines()]) {
    assert.deepEqual(rows.map(({ before, after }) => [before, after]).toArray(), [[700, 700]]);
  }
});
