/** Wall time, and what else is known beside the cost. */
import { coursesOf } from "../../diff/timing.ts";
import type { Costs } from "../../run/costs.ts";
import { mean } from "../../stats/intervals.ts";
import { formatCost, formatCount, formatShareDelta } from "../../table/numbers.ts";
import type { Part } from "../render/document.ts";

const EXACT_CAVEAT = "Counts of instructions leave out cache misses, the kernel and waiting.";
const BLOCKED_CAVEAT = "perf records where a thread blocks only for root, or with kernel.perf_event_paranoid=1.";
/** As a share of the wall time. */
const NOTABLE_BLOCKED = 0.02;

/** For one run, or for an old and a new one with the interval of the change in wall time. */
export function courseParts(runs: readonly Costs[], interval?: readonly number[]): Part[] {
  const [walls, blocked, systemCalls] = (["wall", "blocked", "systemCalls"] as const).map((figure) =>
    runs.map((costs) => mean(coursesOf(costs).map((course) => course[figure] ?? NaN)))
  );
  const time = (value: number) => formatCost(value, "nanoseconds");
  const sentence = (label: string, values: number[], format: (value: number) => string, more = "") =>
    mean(values) > 0 ? [`${label}: ${values.map(format).join(" → ")}${more}.`] : [];
  const change = interval ? ` (${formatShareDelta(walls[1] / walls[0] - 1)}, ${rangeOf(interval, walls[0])})` : "";
  const sentences = [
    ...runs.every(({ metric }) => metric.hasExecutions) ? [EXACT_CAVEAT] : [],
    ...sentence("Wall time", walls, time, change),
    ...sentence("Of that, blocked", blocked, time),
    ...mean(blocked) > NOTABLE_BLOCKED * mean(walls) && runs.some(({ metric }) => metric.excludes)
      ? [BLOCKED_CAVEAT]
      : [],
    ...sentence("System calls", systemCalls, formatCount),
  ];
  return sentences.length > 0 ? [{ kind: "paragraph", text: sentences.join(" ") }] : [];
}

export function rangeOf([low, high]: readonly number[], whole: number): string {
  return `between ${formatShareDelta(low / whole)} and ${formatShareDelta(high / whole)}`;
}
