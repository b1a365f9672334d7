import assert from "node:assert/strict";
import { diff } from "../../mod.ts";
import { LIBC, PIE, runOf, walk, walked } from "../perf/tiny.ts";

Deno.test("with branch records, another object is a row that has its branches and no cost, and a warning", async () => {
  const inLibrary = walked(PIE).mmap("/lib/libc.so.6", LIBC, 0x1000, 0).sample({ ip: LIBC, branches: walk(LIBC) }, 3);
  const result = diff(await runOf(PIE, walked(PIE)), await runOf(PIE, inLibrary));
  for (const table of [result.functions(), result.blocks(), result.lines()]) {
    const row = table.find(({ name }) => name === "[libc.so.6]")!;
    // Three walks of six branches.
    assert.deepEqual([row.status, row.after, row.beforeSamples, row.afterSamples], ["unknown", 0, 0, 18]);
    assert.equal(table.sum("after"), result.before.total);
    assert(!Object.values(row).some(Number.isNaN));
  }
  // Those 18, beside the 21 of WALKED.
  assert.match(result.warnings.join(), /46\.2% of its counts are outside the binary, most of them in \[libc\.so\.6\]/);
  assert.equal(result.explain().sum("delta"), 0);
});
