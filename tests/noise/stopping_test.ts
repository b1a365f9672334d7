import assert from "node:assert/strict";
import { isClear } from "../../lib/record/stopping.ts";
import { around, marginOf, meanChange, spreadOf } from "../../lib/stats/intervals.ts";
import { bySide } from "../../lib/stats/sides.ts";
import { seeded } from "../support/simulated_runs.ts";

const MOST_PAIRS = 50;

/** The 95% interval of the growth after runs that vary by 3%, and how many pairs were made. */
function recordUntilClear(normal: () => number, growth: number, limit: number | undefined) {
  const totals = bySide((): number[] => []);
  for (let pairs = 1;; pairs++) {
    totals.before.push(1 + 0.03 * normal());
    totals.after.push(1 + growth + 0.03 * normal());
    if (pairs < MOST_PAIRS && (pairs % 2 === 1 || !isClear({ series: [totals], samples: 2000 * pairs }, limit))) {
      continue;
    }
    const [low, high] = around(meanChange(totals), marginOf(spreadOf(totals), 0.05));
    return { low, high, pairs };
  }
}

Deno.test("stopping when the answer is clear keeps the error rate of the intervals", () => {
  const { normal } = seeded(11);
  for (const [growth, limit] of [[0, undefined], [0, 0.02], [0.02, 0.02], [0.04, 0.02]] as const) {
    const trials = Array.from({ length: 1000 }, () => recordUntilClear(normal, growth, limit));
    const held = trials.filter(({ low, high }) => low <= growth && growth <= high).length;
    assert.ok(held >= 930 && held <= 990, `${growth} ${limit}: ${held}`);
  }
});

Deno.test("a large change is clear soon, and one at the limit is not", () => {
  const { normal } = seeded(20_240_229);
  assert.ok(recordUntilClear(normal, 0.3, 0.02).pairs <= 8);
  assert.equal(recordUntilClear(normal, 0.02, 0.02).pairs, MOST_PAIRS);
});
