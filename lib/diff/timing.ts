/** What the clock says of two runs, beside their cost. */
import type { Course } from "../observation/observation.ts";
import type { Costs } from "../run/costs.ts";
import { around, type Interval, marginOf, mean, meanChange, type Series, spreadOf } from "../stats/intervals.ts";
import { type BySide, bySide, SIDES } from "../stats/sides.ts";
import type { Comparison } from "./comparison.ts";
import { SINGLE_RUN_DOUBT, TOTAL_RISK } from "./noise_model.ts";

/** The time from the start of a command to its end, in nanoseconds, averaged over the repeats. */
export interface WallTime {
  /** Of the old build. */
  before: number;
  /** Of the new build. */
  after: number;
  /** The least and the most that the true change may be. */
  interval: [low: number, high: number];
}

/** A figure of every repeat of both sides; nothing if one lacks it. */
export function courseSeries(
  runs: BySide<Costs>,
  figure: "start" | "wall" | "blocked" | "systemCalls",
): Series | undefined {
  const series = bySide((side) => coursesOf(runs[side]).map((course) => course[figure]));
  return SIDES.some((side) => series[side].includes(undefined)) ? undefined : series as Series;
}

export function coursesOf({ placements }: Costs): Course[] {
  return placements.map(({ course }) => course);
}

/** Whether all runs of one side are known to have come before all of the other. */
export function isApart(runs: BySide<Costs>): boolean {
  if (SIDES.some((side) => runs[side].placements.length === 1)) return true;
  const starts = courseSeries(runs, "start");
  if (!starts) return false;
  return Math.max(...starts.before) < Math.min(...starts.after) ||
    Math.max(...starts.after) < Math.min(...starts.before);
}

export function wallTimeOf(comparison: Comparison): WallTime | undefined {
  const walls = courseSeries(comparison, "wall");
  return walls && { ...bySide((side) => mean(walls[side])), interval: timeInterval(walls) };
}

/** For the change in a time that is known exactly for each run. */
export function timeInterval(times: Series, risk = TOTAL_RISK): Interval {
  const spread = spreadOf(times);
  const margin = spread.freedom > 0
    ? marginOf(spread, risk)
    : SINGLE_RUN_DOUBT.timed * mean([...times.before, ...times.after]);
  return around(meanChange(times), margin);
}
