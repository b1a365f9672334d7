import assert from "node:assert/strict";
import { spreadOf } from "../../lib/stats/intervals.ts";
import { studentQuantile } from "../../lib/stats/student.ts";
import { coverageOf, MACHINES, seeded, simulateRuns } from "../support/simulated_runs.ts";

const HARSH = MACHINES["drifting and bursty"];

Deno.test("quantiles agree with the printed tables of Student's t", () => {
  const table = [[0.025, Infinity, 1.96], [0.025, 1, 12.706], [0.025, 2, 4.303], [0.005, 5, 4.032], [0.0005, 60, 3.46]];
  for (const [tail, freedom, expected] of table) {
    assert.ok(Math.abs(studentQuantile(tail, freedom) / expected - 1) < 0.002, `${tail} ${freedom}`);
  }
});

Deno.test("pairs cancel a drift that both sides share", () => {
  // The differences are 1, 3, 1 and 3, whose variance is 4/3.
  const { variance, freedom } = spreadOf({ before: [100, 200, 300, 400], after: [101, 203, 301, 403] });
  assert.deepEqual([variance.toFixed(6), freedom], [(1 / 3).toFixed(6), 3]);
});

Deno.test("95% intervals hold the truth in 93% to 99% of runs with drift and bursts", () => {
  for (const [pairs, growth] of [[5, []], [10, [1.1]]] as const) {
    const { total, table } = coverageOf(HARSH, pairs, growth, 400);
    assert.ok(total >= 0.93 && total <= 0.99 && table >= 0.97, `${pairs} pairs: ${total}, ${table}`);
  }
});

Deno.test("functions are not blamed for a share that fell because others grew", () => {
  const random = seeded(7);
  for (const growth of [[1.5], [1.3, 1.3, 1.3], [1.3, 1.3, 1.3, 1.3, 1.3]]) {
    const trials = Array.from({ length: 40 }, () => simulateRuns(random, HARSH, 20, growth).rows);
    const blamed = trials.filter((rows) => rows.slice(growth.length).some(([low, high]) => low > 0 || high < 0));
    assert.ok(blamed.length <= 1, `${growth}: ${blamed.length}`);
    assert.ok(trials.filter(([[low]]) => low > 0).length >= 38, `${growth}`);
  }
});
