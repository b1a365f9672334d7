import assert from "node:assert/strict";
import { diff, loadRun } from "../../mod.ts";
import { demo } from "../support/process.ts";

const before = await loadRun(demo("v1"), demo("v1.fdata"));
const after = await loadRun(demo("v2"), demo("v2.fdata"));

Deno.test("one group of all of a diff's rows has the whole of each side's share", () => {
  const [all] = diff(before, after).functions().groupBy(() => "all");
  assert.deepEqual([all.before, all.after], [before.total, after.total]);
  for (const share of [all.beforeShare, all.afterShare]) assert.ok(Math.abs(share as number - 1) < 1e-12);
});

Deno.test("groups of edges add up their counts, and not their probabilities", () => {
  assert.deepEqual(Object.keys(after.edges().groupBy("name").at(0)!), ["key", "count", "rows"]);
  assert.equal("afterProbability" in diff(before, after).edges().groupBy("name").at(0)!, false);
});
