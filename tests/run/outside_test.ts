import assert from "node:assert/strict";
import { diff } from "../../mod.ts";
import { RecordingBuilder } from "../perf/recording_builder.ts";
import { LIBC, map, PIE, runOf, walk } from "../perf/tiny.ts";

Deno.test("sampled by taken branch, a library that is not found has no cost, and a warning says so", async () => {
  const walked = () => {
    const recording = new RecordingBuilder(["br_inst_retired.near_taken:u"]);
    return recording.sample({ period: 5, branches: walk(map(recording, PIE)) }, 3);
  };
  const inLibrary = walked().mmap("/lib/libc.so.6", LIBC, 0x1000, 0).sample({ period: 5, branches: walk(LIBC) }, 3);
  const result = diff(await runOf(PIE, walked()), await runOf(PIE, inLibrary));
  assert.equal(result.delta, 0);
  // Three periods of five branches.
  assert.equal(result.after.coverage().find(({ name }) => name === "[libc.so.6]")?.count, 15);
  // Those 15, beside the 21 of WALKED less its three newest branches.
  assert.match(
    result.warnings.join(),
    /45\.5% of its counts are in code that is not at hand, most of them in \[libc\.so\.6\]/,
  );
  assert.equal(result.explain().sum("delta"), 0);
});
