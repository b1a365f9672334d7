/** How often the intervals hold the truth, in seeded simulations. */
import { formatShare } from "../../lib/table/numbers.ts";
import { coverageOf, FUNCTIONS, MACHINES } from "../support/simulated_runs.ts";

const TRIALS = 2000;
const CHANGES = {
  "unchanged": [],
  "one function +10%": [1.1],
  "all +15%": FUNCTIONS.map(() => 1.15),
  "most +10%": [1.1, 1.1, 1.1, 1.1, 1.1],
};

export function bench() {
  console.log(`Of ${TRIALS} trials, the total's interval / all rows' intervals held the truth, by pairs of runs`);
  for (const [name, machine] of Object.entries(MACHINES)) {
    for (const [change, growth] of Object.entries(CHANGES)) {
      const cells = [2, 3, 5, 10, 40].map((pairs) => {
        const { total, table } = coverageOf(machine, pairs, growth, TRIALS);
        return `${pairs}: ${formatShare(total)} / ${formatShare(table)}`;
      });
      console.log(`${name}, ${change}`.padEnd(40), cells.join("  "));
    }
  }
}
