/** Runs on a machine that drifts and has bursts of load, with a known truth. */
import { NoiseModel } from "../../lib/diff/noise_model.ts";
import type { SampledCosts } from "../../lib/diff/noise_speed.ts";
import type { Series } from "../../lib/stats/intervals.ts";
import { bySide, SIDES } from "../../lib/stats/sides.ts";

/** The samples of each function in one run of the old build, and how much of the machine's slowness it feels. */
export const FUNCTIONS = [[600, 0.6], [400, 2], [300, 1], [250, 0.8], [200, 1], [150, 1.3], [100, 1]];
export const TOTAL = FUNCTIONS.reduce((sum, [samples]) => sum + samples, 0);

export interface Machine {
  /** The standard deviation of speed from run to run, and that of its slow drift. */
  jitter: number;
  drift: number;
  /** The chance that a burst of load starts in a run. It lasts for three runs on average, and costs up to 40%. */
  bursts: number;
}

export const MACHINES: Record<string, Machine> = {
  quiet: { jitter: 0.01, drift: 0, bursts: 0 },
  drifting: { jitter: 0.02, drift: 0.08, bursts: 0 },
  bursty: { jitter: 0.02, drift: 0, bursts: 0.08 },
  "drifting and bursty": { jitter: 0.03, drift: 0.08, bursts: 0.08 },
};

/** Lehmer's generator, and normal deviates by Box and Muller's method. */
export function seeded(seed: number) {
  const uniform = () => (seed = seed * 48271 % 2147483647) / 2147483647;
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

/** `growth` multiplies each function's cost in the new build. Each pair is run in a random order. */
export function simulateRuns(
  { uniform, normal }: ReturnType<typeof seeded>,
  { jitter, drift, bursts }: Machine,
  pairs: number,
  growth: readonly number[] = [],
) {
  const runs = bySide((): number[][] => []);
  const speeds: number[][] = [];
  let wander = drift * normal();
  let burst = 0;
  for (let pair = 0; pair < pairs; pair++) {
    for (const side of uniform() < 0.5 ? SIDES : SIDES.toReversed()) {
      wander = 0.95 * wander + Math.sqrt(1 - 0.95 ** 2) * drift * normal();
      if (uniform() < 1 / 3) burst = 0;
      if (uniform() < bursts) burst = 0.4 * uniform();
      const slowness = wander + burst + jitter * normal();
      const costs = FUNCTIONS.map(([samples, response]) => samples * Math.exp(response * slowness + 0.01 * normal()));
      speeds.push(costs);
      runs[side].push(costs.map((cost, fn) => {
        const expected = cost * (side === "after" ? growth[fn] ?? 1 : 1);
        return Math.round(expected + Math.sqrt(expected) * normal());
      }));
    }
  }
  const functions = FUNCTIONS.map((_, fn): SampledCosts => ({
    costs: bySide((side) => runs[side].map((run) => run[fn])),
    sampleCost: 1,
  }));
  const totals: Series = bySide((side) => runs[side].map((run) => run.reduce((sum, cost) => sum + cost)));
  // What each function's change would be if both builds had been run at each of these moments.
  const truths = FUNCTIONS.map((_, fn) =>
    ((growth[fn] ?? 1) - 1) * speeds.reduce((sum, costs) => sum + costs[fn], 0) / speeds.length
  );
  const model = new NoiseModel({
    total: TOTAL,
    costliest: functions,
    unchanged: functions,
    isTimed: true,
    isApart: false,
  });
  return {
    totals,
    truths,
    truth: truths.reduce((sum, truth) => sum + truth),
    total: model.ofTotal({ costs: totals, sampleCost: 1 }),
    rows: functions.map((sampled) => model.ofRow(sampled, functions.length)),
  };
}

/** The shares of `trials` in which the total's interval holds the truth, and in which all rows' intervals do. */
export function coverageOf(machine: Machine, pairs: number, growth: readonly number[], trials: number) {
  const random = seeded(20_240_229);
  const holds = ([low, high]: readonly number[], truth: number) => low <= truth && truth <= high;
  const results = Array.from({ length: trials }, () => simulateRuns(random, machine, pairs, growth));
  return {
    total: results.filter(({ total, truth }) => holds(total, truth)).length / trials,
    table: results.filter(({ rows, truths }) => rows.every((row, fn) => holds(row, truths[fn]))).length / trials,
  };
}
