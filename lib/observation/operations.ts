import { HotlensError } from "../io/error.ts";
import { Points } from "./facts.ts";
import type { Observation } from "./observation.ts";

/** The same observation with costs and times for one operation, if its course says how many were done. */
export function perOperation(observation: Observation): Observation {
  const { course, metric, file } = observation;
  const operations = course?.operations;
  if (operations === undefined) return observation;
  if (!metric.hasExecutions && (metric.mode !== "samples" || metric.periodUnit === undefined)) {
    throw new HotlensError("only samples with periods, and callgrind's counts, can be divided by operations", { file });
  }
  const groups = observation.groups.map((group) => {
    const { length, places, counts, weights } = group.points;
    const points = new Points();
    for (let i = 0; i < length; i++) points.add(places.at(i), counts.get(i), weights[i] / operations);
    return { ...group, points };
  });
  const each = (whole: number | undefined) => whole && whole / operations;
  // Beside exact counts, the wall time is that of other runs, which did more operations in a fixed time.
  const wall = metric.hasExecutions ? undefined : each(course!.wall);
  const [blocked, systemCalls] = [course!.blocked, course!.systemCalls].map(each);
  return { ...observation, groups, course: { ...course, wall, blocked, systemCalls } };
}
