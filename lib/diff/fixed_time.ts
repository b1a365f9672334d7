/** A workload that runs for a fixed time does less work when it is slower, and its total does not grow. */
import { HotlensError } from "../io/error.ts";
import type { Costs } from "../run/costs.ts";
import { median } from "../stats/intervals.ts";
import { type BySide, bySide, SIDES } from "../stats/sides.ts";
import { formatCost } from "../table/numbers.ts";
import type { Comparison } from "./comparison.ts";
import { noiseOf } from "./noise.ts";
import { courseSeries, coursesOf } from "./timing.ts";

/** The durations that people choose, times a power of ten from 0.1 s up. */
const ROUND = [1, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10];
const SHORTEST = 1e8;
/** How far a run may overshoot its time, for starting and for its last operation. */
const OVERSHOOT = 0.03;
/** How closely most runs of both sides agree. A fixed amount of work varies more, even on a quiet machine. */
const AGREEMENT = 0.003;

/** A cost for one operation does not compare with that of a whole run. */
export function checkOperations(runs: BySide<Costs>): void {
  const [before, after] = SIDES.map((side) => coursesOf(runs[side])[0].operations !== undefined);
  if (before !== after) throw new HotlensError("the operations done are given for one run, but not for the other");
}

/** Says so, if the runs look that way and the cost moved between functions, which a slowdown would then do. */
export function fixedTimeDoubt(comparison: Comparison): string | undefined {
  const duration = fixedDuration(comparison);
  if (duration === undefined) return undefined;
  const noise = noiseOf(comparison)!;
  const hasShifted = comparison.largest(comparison.groups, 3, false).some((group) => !noise.ofGroups([group]).noise);
  return hasShifted ? describe(duration) : undefined;
}

/** A slowdown of everything alike moves nothing, so where the clock proves the time to be fixed, that is said anyway. */
export function fixedTimeWarning(comparison: Comparison): string | undefined {
  const duration = courseSeries(comparison, "wall") && fixedDuration(comparison);
  return duration === undefined ? fixedTimeDoubt(comparison) : describe(duration);
}

function fixedDuration(comparison: Comparison): number | undefined {
  const courses = SIDES.flatMap((side) => coursesOf(comparison[side]));
  const isExempt = courses.some(({ operations, blocked = 0, wall = 0 }) => operations || blocked > wall / 2);
  if (isExempt || !comparison.after.metric.sampled) return undefined;
  const walls = courseSeries(comparison, "wall");
  if (!walls && comparison.scale.unit !== "nanoseconds") return undefined;
  const times = walls ?? bySide((side) => comparison[side].repeats.map(({ total }) => total));
  const usual = median([...times.before, ...times.after]);
  const agree = SIDES.every((side) => median(times[side].map((time) => Math.abs(time / usual - 1))) <= AGREEMENT);
  const power = 10 ** Math.floor(Math.log10(usual));
  // Samples miss a little of the time, and the clock adds a little.
  const isNear = (round: number) => usual >= round * (walls ? 1 : 1 - OVERSHOOT) && usual <= round * (1 + OVERSHOOT);
  return agree ? ROUND.map((digits) => digits * power).find((round) => round >= SHORTEST && isNear(round)) : undefined;
}

function describe(duration: number): string {
  return `the workload seems to run for a fixed time of ${
    formatCost(duration, "nanoseconds")
  }, which hides a slowdown; ` +
    "give the operations done with --before-operations and --after-operations, or to hotlens run with --operations";
}
