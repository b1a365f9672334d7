import assert from "node:assert/strict";
import { formatAmount, formatCostDelta } from "../../lib/table/numbers.ts";

Deno.test("a time has three digits and the unit that suits it", () => {
  const times = [1_290_000_000, 340_000, 999_600, 41_049_000, 12, 0.5, 0, 7_200_000_000_000];
  assert.deepEqual(
    times.map((time) => formatAmount(time, "nanoseconds")),
    ["1.29 s", "340 µs", "1 ms", "41 ms", "12 ns", "0.5 ns", "0", "7,200 s"],
  );
  assert.deepEqual([2500, -2500].map((delta) => formatCostDelta(delta, "nanoseconds")), ["+2.5 µs", "-2.5 µs"]);
  assert.equal(formatAmount(1_290_000, "cycles"), "1,290,000 cycles");
});
