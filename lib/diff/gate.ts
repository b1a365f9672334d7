import { HotlensError } from "../io/error.ts";
import type { Interval } from "../stats/intervals.ts";
import { formatShare, formatShareDelta } from "../table/numbers.ts";
import type { Comparison } from "./comparison.ts";
import { cutShort, doubtsOf } from "./doubts.ts";
import { noiseOf } from "./noise.ts";
import { isApart, wallTimeOf } from "./timing.ts";

/** Whether the total, or the wall time of timed runs, grew by more than a limit. Growth is relative: 0.02 is 2%. */
export interface Verdict {
  /**
   * `"fail"` if growth is above the limit beyond noise. `"undecided"` if it is above the limit but noise could explain
   * that, or if the runs are not comparable. Otherwise `"pass"`.
   */
  outcome: "pass" | "fail" | "undecided";
  /** Whether the outcome is `"fail"`. */
  failed: boolean;
  /** The most growth that passes. */
  limit: number;
  /** Of the total, as measured. */
  growth: number;
  /** The least and the most that the true growth of the total may be; only for sampled runs. */
  interval?: [low: number, high: number];
  /** The verdict in words, with its reason. */
  text: string;
}

type GateOutcome = Verdict["outcome"];

/** The growth of one thing that is judged. */
interface Growth {
  subject: string;
  measured: number;
  interval: Interval | undefined;
}

const WORST_FIRST: readonly GateOutcome[] = ["fail", "undecided", "pass"];
const OPENINGS: Record<GateOutcome, string> = { pass: "Gate passed", fail: "Gate failed", undecided: "Gate undecided" };

/** `"2%"` and `0.02` are the same limit. Nothing for `"2"` and `2`, which could mean either 2% or 200%. */
export function parseLimit(limit: number | string): number | undefined {
  if (typeof limit === "number") return Math.abs(limit) < 1 ? limit : undefined;
  return /^[-+]?(\d+\.?\d*|\.\d+) ?%$/.test(String(limit).trim()) ? parseFloat(limit) / 100 : undefined;
}

export function checkedLimit(given: number | string): number {
  const limit = parseLimit(given);
  if (limit !== undefined) return limit;
  const remedy = Number.isFinite(given) ? `; write "${given}%", or "${Number(given) * 100}%" if that is meant` : "";
  const found = typeof given === "string" ? JSON.stringify(given) : given;
  throw new HotlensError(`expected a limit such as "2%", or a fraction below 1 such as 0.02, found ${found}${remedy}`);
}

export function judgeGrowth(comparison: Comparison, given: number | string): Verdict {
  const limit = checkedLimit(given);
  const growths = growthsOf(comparison);
  const [{ measured: growth, interval }] = growths;
  const outcomeOf = ({ measured, interval }: Growth): GateOutcome =>
    (interval?.[0] ?? measured) > limit ? "fail" : measured > limit ? "undecided" : "pass";
  const worst = WORST_FIRST.flatMap((outcome) => growths.filter((own) => outcomeOf(own) === outcome))[0];
  // Cost that was not measured cannot undo a growth that was, unless the old build's is what is missing.
  const doubts = outcomeOf(worst) === "fail"
    ? cutShort(comparison, ["before"])
    : doubtsOf(comparison, Math.max(0, limit - growth) * comparison.scale.before);
  const outcome = doubts.length > 0 ? "undecided" : outcomeOf(worst);
  const reason = doubts.length > 0
    ? `the runs are not comparable, as ${doubts.join("; and ")}. As measured, ${describe(growths[0])}.`
    : reasonFor(comparison, outcome, outcome === "pass" ? growths : [worst], limit);
  const text = `${OPENINGS[outcome]}: ${reason}`;
  return { outcome, failed: outcome === "fail", limit, growth, ...interval && { interval }, text };
}

/** The total's first. Beside exact counts, wall time is not judged. */
function growthsOf(comparison: Comparison): Growth[] {
  const relative = (subject: string, before: number, after: number, interval: Interval | undefined): Growth => ({
    subject,
    measured: (after - before) / before,
    interval: interval && [interval[0] / before, interval[1] / before],
  });
  const { before, after } = comparison.scale;
  const noise = noiseOf(comparison);
  const total = relative("the total", before, after, noise?.ofTotal().interval);
  const wall = comparison.after.metric.sampled ? wallTimeOf(comparison) : undefined;
  if (!wall) return [total];
  // A machine that was slower for one side's code was slower by the clock too.
  const drift = isApart(comparison) ? Math.max(0, (noise?.machineDrift ?? 1) - 1) : 0;
  return [
    total,
    relative("wall time", wall.before, wall.after, [wall.interval[0] - drift * wall.before, wall.interval[1]]),
  ];
}

function reasonFor(comparison: Comparison, outcome: GateOutcome, growths: Growth[], limit: number): string {
  const changes = growths.map(describe).join(" and ");
  const bound = `the limit of ${formatShare(limit, 2)}`;
  if (outcome === "fail") return `${changes}, above ${bound}.`;
  if (outcome === "undecided") {
    const remedy = isApart(comparison) ? "Runs made in turn, as by hotlens run," : "More repeats, or exact counts,";
    return `${changes}, above ${bound}, but noise could explain that. ${remedy} can tell.`;
  }
  const most = Math.max(...growths.map(({ interval }) => interval?.[1] ?? -Infinity));
  const missed = most > 0 ? ` A growth of up to ${formatShare(most, 2)} could have been missed.` : "";
  return `${changes}, within ${bound}.${missed}`;
}

function describe({ subject, measured, interval }: Growth): string {
  const percent = (share: number) => formatShareDelta(share, 2);
  const range = interval ? ` (${percent(interval[0])} to ${percent(interval[1])})` : "";
  return `${subject} changed by ${percent(measured)}${range}`;
}
