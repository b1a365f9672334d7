import assert from "node:assert/strict";
import { describeEdit } from "../../lib/explain/culprit_words.ts";
import { canBecome, literalsIn, stateNamesIn } from "../../lib/explain/culprits/line_text.ts";
import type { Finding } from "../../lib/explain/findings.ts";
import { diff } from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { lineOf, type Samples, shopRun } from "./shop.ts";

const MAIN = "return drain(";
const MISSES = `while (n > 1) < value = work(key) < ^= look_up < ${MAIN}`;
const BATCHES = `while (n > 1) < i % g_batch < ${MAIN}`;
const OTHERS: Samples = {
  [`key % pool->limit < ^= look_up < ${MAIN}`]: 600,
  [BATCHES]: 100,
};
const USUAL: Samples = { ...OTHERS, [MISSES]: 200 };

/** The new build's source is at hand, and the old one's is gone. */
async function findingsOf(build: string, after: Samples, hasChains = true): Promise<Finding[]> {
  using folder = scratch();
  const runs = [
    await shopRun("pool", USUAL, hasChains),
    await shopRun(build, after, hasChains, { sourceFolder: folder.path }),
  ];
  return diff(runs[0], runs[1]).explain().toArray();
}

function assertBlames([{ culprit }]: Finding[], build: string, name: string, text: string) {
  assert.deepEqual([culprit?.name.replace(/(?<=\w)\(.*/, ""), culprit?.line], [name, lineOf(build, text)]);
}

Deno.test("a smaller macro is blamed where it is defined, though the code that uses it has no sample", async () => {
  for (const hasChains of [true, false]) {
    const findings = await findingsOf("pool-macro", { ...USUAL, [MISSES]: 700 }, hasChains);
    assertBlames(findings, "pool-macro", "open_pool", "#define SLOTS");
    assert.equal(findings[0].evidence.culprit!.setting, "SLOTS");
  }
});

Deno.test("a variable's new initial value is blamed, though no instruction shows it", async () => {
  assertBlames(
    await findingsOf("pool-variable", { ...USUAL, [BATCHES]: 600 }),
    "pool-variable",
    "drain",
    "int g_batch",
  );
});

Deno.test("a cold line that sets a field is likelier than a check in the code that has the cost", async () => {
  const findings = await findingsOf("pool-field", { ...USUAL, [MISSES]: 700 });
  assertBlames(findings, "pool-field", "tune", "limit >>= 5");
  assert.equal(findings[0].evidence.culprit!.confidence, "low");
});

Deno.test("a function that now jumps to its callee is blamed, though it has left the stack", async () => {
  const findings = await findingsOf("pool-forgetful", {
    ...OTHERS,
    [`while (n > 1) < ~look_up < ^= look_up < ${MAIN}`]: 700,
  });
  assertBlames(findings, "pool-forgetful", "look_up", "return value");
});

Deno.test("an edit in one of GCC's lambdas is blamed on its own line", async () => {
  const after = { ...USUAL, [`while (n > 1) < return work(at) < return repeat( < ${MAIN}`]: 400 };
  assert.equal((await findingsOf("pool-lambda", after))[0].culprit?.line, lineOf("pool-lambda", "return work(at)"));
});

Deno.test("a small function that was both renamed and edited is blamed for the edit", async () => {
  const findings = await findingsOf("pool-renamed", { ...USUAL, [`n > 9 < ${MAIN}`]: 400 });
  assertBlames(findings, "pool-renamed", "scramble", "n > 9");
  assert.equal(findings[0].evidence.culprit!.status, "added");
});

Deno.test("a function that is kept from being inlined is blamed at its attribute", async () => {
  const findings = await findingsOf("pool-apart", { ...USUAL, [`key >> 9 < ^= look_up < ${MAIN}`]: 300 });
  assertBlames(findings, "pool-apart", "mix", "noinline");
  assert.match(findings[0].text, /mix, .* is no longer inlined/);
});

Deno.test("a moderate gain in code that moved is put down to alignment, not to a check", async () => {
  const [finding] = await findingsOf("pool-check", { ...USUAL, [MISSES]: 140, [BATCHES]: 70 });
  assert.deepEqual([finding.name, finding.culprit], ["work(int)", null]);
  assert.match(finding.evidence.noCulprit!, /cache lines/);
});

Deno.test("a line's numbers and fields are read past its comments and strings", () => {
  assert.deepEqual(literalsIn("f(x2, 64 << 10, 0x1F, 1_000usize, 0.75f, '/', \"9\"); // 3"), [
    64,
    10,
    65536,
    31,
    1000,
    0.75,
    47,
  ]);
  assert.deepEqual(stateNamesIn("paths_.reserve(g->limit + self.len() + n); /* a.b */"), ["paths_", "limit"]);
  assert.deepEqual([63, 6, 0x42800000, 66].map((constant) => canBecome(64, constant)), [true, true, true, false]);
});

Deno.test("only a line that is known to be edited is called so, however sure the blame", () => {
  const culprit = { name: "parse", module: "app", file: "/src/http.c", line: 88 };
  const worded = (confidence: "low" | "high", isEdited: boolean) =>
    describeEdit(
      "parse",
      culprit,
      { text: null, status: "changed", link: "line", newCalls: [], confidence, isEdited },
      1,
      [],
    );
  assert.equal(worded("low", true), "perhaps parse, http.c:88 (edited) is costlier.");
  assert.equal(worded("high", false), "parse, http.c:88 (its code differs) is costlier.");
});
