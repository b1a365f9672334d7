import assert from "node:assert/strict";
import { diff } from "../../mod.ts";
import { LIBC, PIE, runOf, walk, walked } from "../perf/tiny.ts";

Deno.test("with branch records, a library that is not found has no cost, and a warning says so", async () => {
  const inLibrary = walked(PIE).mmap("/lib/libc.so.6", LIBC, 0x1000, 0).sample({ ip: LIBC, branches: walk(LIBC) }, 3);
  const result = diff(await runOf(PIE, walked(PIE)), await runOf(PIE, inLibrary));
  assert.equal(result.delta, 0);
  // Three walks of six branches.
  assert.equal(result.after.coverage().find(({ name }) => name === "[libc.so.6]")?.count, 18);
  // Those 18, beside the 21 of WALKED.
  assert.match(
    result.warnings.join(),
    /46\.2% of its counts are in code that is not at hand, most of them in \[libc\.so\.6\]/,
  );
  assert.equal(result.explain().sum("delta"), 0);
});
