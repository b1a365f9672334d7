import type { Count } from "../../io/count.ts";
import { CountDistribution, type ProfileSummary, thresholds } from "../contract/summary.ts";
import type { Records } from "./records.ts";

/** The summary of an instrumentation profile, as the compiler sees it. Functions marked hot or warm are left out. */
export interface InstrSummary extends ProfileSummary {
  /** The largest counter that is not a function's first. */
  maxInternalCount: Count;
}

/** The thresholds always come from the compiler's own cutoffs, whichever `cutoffs` are asked for. */
export function summarize(records: Records, chosen: ArrayLike<number>, cutoffs?: readonly number[]): InstrSummary {
  const distribution = new CountDistribution();
  const { counters } = records;
  let functions = 0;
  let maxFunctionCount: Count = 0;
  let maxInternalCount: Count = 0;
  for (let index = 0; index < chosen.length; index++) {
    const record = chosen[index];
    if (records.mark(record)) continue;
    functions++;
    const first = records.firstCounter(record);
    const end = records.endCounter(record);
    for (let i = first; i < end; i++) {
      const count = counters.get(i);
      distribution.add(count);
      if (i > first && count > maxInternalCount) maxInternalCount = count;
    }
    if (counters.get(first) > maxFunctionCount) maxFunctionCount = counters.get(first);
  }
  const standard = distribution.detailed();
  return {
    functions,
    counts: distribution.length,
    total: distribution.total,
    maxCount: distribution.max,
    maxFunctionCount,
    maxInternalCount,
    ...thresholds(standard),
    cutoffs: cutoffs ? distribution.detailed(cutoffs) : standard,
  };
}
