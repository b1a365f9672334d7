import type { Privilege } from "./event_name.ts";

/** What an observation measured. */
export interface Metric {
  /** What cost is made from: the instructions that counted branches ran, or the samples' own addresses. */
  mode: "branches" | "samples";
  /** False for exact counts. */
  sampled: boolean;
  /** By `eventKind`. */
  event: string | null;
  /** The unit of the cost, where the recording's periods scale it to the whole run. */
  periodUnit: string | undefined;
  /** Whether samples that make the cost also carry branch records, which give edges and calls but no cost. */
  alsoBranches?: boolean;
  /** Whether counted branches come with points that give each instruction's executions and cost. */
  hasExecutions?: boolean;
  /** The code that the event was told not to count. Its cost is unknown, not zero. */
  excludes?: Privilege;
}

export function unitOf({ mode, periodUnit }: Metric): string {
  return mode === "branches" ? "instructions" : periodUnit ?? "samples";
}

export function hasEdges({ mode, alsoBranches }: Metric): boolean {
  return mode === "branches" || alsoBranches === true;
}

/** Whether its costs grow with a rate of sampling that it does not state. */
export function lacksRate({ sampled, periodUnit }: Metric): boolean {
  return sampled && periodUnit === undefined;
}

/** The branch records of the same observation, taken as they are. */
export function branchesAlone(metric: Metric): Metric {
  return metric.alsoBranches ? { ...metric, mode: "branches", periodUnit: undefined, alsoBranches: false } : metric;
}

/** Whether costs of the two are in one unit. They may still differ in what they exclude. */
export function areComparable(a: Metric, b: Metric): boolean {
  if (a.mode !== b.mode) return false;
  if (a.mode === "branches") return a.periodUnit === b.periodUnit || !a.sampled || !b.sampled;
  return a.periodUnit === b.periodUnit && (a.periodUnit !== undefined || !a.event || !b.event || a.event === b.event);
}

export function describeMetric(metric: Metric): string {
  const { mode, event, periodUnit, excludes } = metric;
  if (metric.hasExecutions) return "callgrind's counts of instructions and jumps";
  const what = mode === "branches"
    ? `branch records (${lacksRate(metric) ? "sampled at an unknown rate" : "in instructions"})`
    : `plain samples${event ? ` of ${event}` : ""} (in ${periodUnit ?? "samples"})`;
  return what + (excludes ? ` without ${excludes} code` : "");
}
