/** What an observation measured. */
export interface Metric {
  mode: "branches" | "samples";
  /** False for exact counts. */
  sampled: boolean;
  /** By `eventKind`. */
  event: string | null;
  /** The unit of plain samples' periods, if they have periods and are weighed by them. */
  periodUnit: string | undefined;
}

export function unitOf({ mode, periodUnit }: Metric): string {
  return mode === "branches" ? "instructions" : periodUnit ?? "samples";
}

/** An event's name without perf's modifiers, which do not change what is counted: `cycles:u:` is `cycles`. */
export function eventKind(event: string): string {
  return event.replace(/:[ukhpPGHSDIWe]*:?$/, "").replace(/^cpu\w*\/(.*)\/\w*$/, "$1")
    .replace(/^cpu-cycles$/, "cycles");
}

/** Whether costs of the two may be added or subtracted. */
export function areComparable(a: Metric, b: Metric): boolean {
  if (a.mode !== b.mode || a.periodUnit !== b.periodUnit) return false;
  return a.mode === "branches" || a.periodUnit !== undefined || !a.event || !b.event || a.event === b.event;
}

export function describeMetric({ mode, event, periodUnit }: Metric): string {
  if (mode === "branches") return "branch records (in instructions)";
  return `plain samples${event ? ` of ${event}` : ""} (in ${periodUnit ?? "samples"})`;
}
