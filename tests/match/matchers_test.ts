/** pair.cpp says what happened to each function. */
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import {
  byCallGraph,
  byHash,
  byName,
  bySignature,
  bySimilarity,
  bySuffix,
  type Diff,
  diff,
  loadRun,
  type Matcher,
} from "../../mod.ts";
import { built, lines, pairDiff, refusal, tracedRun } from "../support/core.ts";

/** What became of a function of the old build. */
function fate(result: Diff, beforeSymbol: string) {
  const row = result.functions().find((row) => row.beforeSymbol === beforeSymbol)!;
  return [row.symbol, row.status, row.matchedBy];
}
const REMOVED = [null, "removed", null];
const RUST = ["_ZN4shop5total17h0123456789abcdefE", "_ZN4shop5total17hfedcba9876543210E"];

for (const pair of ["pair", "arm-pair"]) {
  const result = await pairDiff({}, pair);

  Deno.test(`${pair}: code that only moved is the same, and edited code is changed`, () => {
    assert.deepEqual(fate(result, "moved"), ["moved", "same", "name"]);
    assert.deepEqual(fate(result, "edited"), ["edited", "changed", "name"]);
  });

  Deno.test(`${pair}: locals are matched by their file, though their order changed`, () => {
    const helpers = result.functions().filter(({ symbol }) => symbol === "helper").sortBy("beforeCalls");
    assert.deepEqual(helpers.map((row) => [row.beforeCalls, row.afterCalls, row.status]).toArray(), [[2, 2, "same"], [
      6,
      6,
      "same",
    ]]);
  });

  Deno.test(`${pair}: a rename is matched by hash, and is no change to its caller`, () => {
    assert.deepEqual(fate(result, "old_name"), ["new_name", "same", "hash"]);
    assert.equal(result.function("calls_renamed").status, "same");
  });

  Deno.test(`${pair}: renamed twins match nothing`, () => {
    assert.deepEqual([fate(result, "old_twin_a"), fate(result, "old_twin_b")], [REMOVED, REMOVED]);
  });

  Deno.test(`${pair}: a different function called where a removed one was is no match, and changes its caller`, () => {
    assert.deepEqual(fate(result, "removed"), REMOVED);
    assert.deepEqual([result.function("replacement").status, result.function("calls_other").status], [
      "added",
      "changed",
    ]);
  });

  Deno.test(`${pair}: new parameters and a new Rust hash are matched by signature`, async () => {
    const signatures = await pairDiff({ matchers: [byName(), bySignature()] }, pair);
    assert.deepEqual(fate(signatures, "_ZN4shop5priceEi"), ["_ZN4shop5priceEl", "changed", "signature"]);
    assert.deepEqual(fate(signatures, RUST[0]), [RUST[1], "changed", "signature"]);
    assert.deepEqual(fate(signatures, "parse_header"), REMOVED);
  });

  Deno.test(`${pair}: a function that was renamed and edited is found by its neighbours, or by its code`, async () => {
    for (const matcher of [byCallGraph(), bySimilarity()]) {
      const alone = await pairDiff({ matchers: [byName(), matcher] }, pair);
      assert.deepEqual(fate(alone, "parse_header"), ["read_header", "changed", matcher.name]);
      assert.deepEqual(fate(alone, "removed"), REMOVED);
    }
    assert.equal(fate(result, "parse_header")[0], "read_header");
  });

  Deno.test(`${pair}: clones are one family, so heat that moves between them is no change`, () => {
    const row = result.function("scale.constprop.1").toJSON();
    const members = ["scale.constprop.0", "scale.constprop.1"];
    assert.deepEqual([row.status, row.beforeCalls, row.afterCalls], ["same", 6, 6]);
    assert.deepEqual([row.members!.before.toSorted(), row.members!.after.toSorted()], [members, members]);
  });
}

/** The old build again, with symbols spelled differently. A new name is no longer than the old one. */
async function renamedDiff(renames: Record<string, string>, matchers?: Matcher[]) {
  let bytes = Buffer.from(Deno.readFileSync(built("gcc-pie")));
  let profile = Deno.readTextFileSync(built("gcc-pie.fdata"));
  for (const [from, to] of Object.entries(renames)) {
    bytes = Buffer.from(
      bytes.toString("latin1").replace(`\0${from}\0`, `\0${to.padEnd(from.length, "\0")}\0`),
      "latin1",
    );
    profile = profile.replaceAll(` ${from} `, ` ${to} `);
  }
  return diff(await tracedRun("gcc-pie"), await loadRun(bytes, lines(profile)), { matchers });
}

Deno.test("one alias in common is enough", async () => {
  const result = await renamedDiff({ leaf: "twig", leaf_alias: "twig_alias" }, [byName()]);
  assert.deepEqual([result.function("twig").status, result.function("twig").delta], ["same", 0]);
});

Deno.test("each suffix of a compiler's is seen through", async () => {
  for (const suffix of ["lto_priv.0", "constprop.1", "llvm.1234", "isra.0", "part.12", "__uniq.99", "part.0.isra.1"]) {
    const renames = { through_pointer: `f.${suffix}`, through_table: "f" };
    const result = await renamedDiff(renames, [byName(), byHash(), bySuffix()]);
    const again = diff(result.after, result.after, { matchers: [byName(), bySuffix()] });
    const { members, matchedBy } = again.function("f").toJSON();
    assert.deepEqual([members?.after.toSorted(), matchedBy], [["f", `f.${suffix}`], "suffix"]);
  }
});

Deno.test("without matchers, everything is removed and added", async () => {
  const statuses = (await pairDiff({ matchers: [] })).functions().map(({ status }) => status);
  assert.deepEqual(new Set(statuses), new Set(["added", "removed"]));
});

Deno.test("a user's matcher gets what is left, costliest first, and may yield a family", async () => {
  const twins: Matcher = {
    name: "twins",
    *match(before, after, matched) {
      const costs = before.map((fn) => matched.before.cost(fn));
      assert.deepEqual(costs, costs.toSorted((a, b) => b - a));
      assert(before.every((fn) => fn.symbol !== "main" && matched.before.partners(fn).length === 0));
      const isTwin = ({ symbol }: { symbol: string }) => symbol.includes("twin");
      yield { before: before.filter(isTwin), after: after.filter(isTwin), confidence: 0.5 };
    },
  };
  const row = (await pairDiff({ matchers: [byName(), twins, byHash()] })).function("new_twin_b").toJSON();
  // Four instructions, six calls, two twins.
  assert.deepEqual([row.matchedBy, row.matchConfidence, row.status, row.before, row.after], [
    "twins",
    0.5,
    "same",
    48,
    48,
  ]);
});

Deno.test("the first match of a function stands", async () => {
  const greedy: Matcher = {
    name: "greedy",
    match: (_before, after, { before }) => [{ before: [before.binary.function("main")], after: [after[0]] }],
  };
  assert.deepEqual(fate(await pairDiff({ matchers: [byName(), greedy] }), "main"), ["main", "changed", "name"]);
});

Deno.test("a matcher's mistakes are explained", async () => {
  const yielding = (match: (before: unknown[], after: unknown[]) => unknown) =>
    pairDiff({ matchers: [{ name: "mine", match } as unknown as Matcher] });
  await assert.rejects(pairDiff({ matchers: [byName as unknown as Matcher] }), refusal(/call byName\(\)/));
  await assert.rejects(yielding((a, b) => [{ before: b, after: a }]), refusal(/mine .* no function of that build/));
  await assert.rejects(yielding((a, b) => [{ before: a[0], after: b[0] }]), refusal(/mine must yield a list/));
  await assert.rejects(yielding(() => [{ before: [null], after: [null] }]), refusal(/mine .* no function/));
  await assert.rejects(yielding(() => undefined), refusal(/mine must yield/));
});

Deno.test("identical functions are folded on request", async () => {
  const run = await tracedRun("pair-1");
  assert.equal(diff(run, run).function("old_twin_a").toJSON().members, undefined);
  const folded = diff(run, run, { foldIdentical: true }).functions();
  const families = folded.filter(({ matchedBy }) => matchedBy === "identical");
  assert.deepEqual(families.map(({ members }) => members!.before.toSorted()).toArray(), [["old_twin_a", "old_twin_b"]]);
  assert.equal(folded.sum("before"), run.total);
});

Deno.test("functions that the linker folded into one are a family with it", async () => {
  const result = diff(await tracedRun("arm-pair-1"), await tracedRun("arm-pair-folded"));
  const { status, delta, members } = result.function("old_twin_b").toJSON();
  assert.deepEqual([status, delta, members!.before.toSorted()], ["same", 0, ["old_twin_a", "old_twin_b"]]);
  assert.equal(members!.after.length, 1);
  assert.equal(result.function("main").status, "same");
});
