import { costsOf, type Run } from "../../api/run.ts";
import { coursesOf } from "../../diff/timing.ts";

/** "exact branch counts", or "cycles samples, the mean of 3 profiles". */
export function describeProfiles(run: Run): string {
  const { sampled, event, profiles } = run;
  const kind = !costsOf(run).isSamples
    ? `${sampled ? "sampled" : "exact"} branch counts`
    : sampled
    ? `${event ?? "plain"} samples`
    : "exact counts";
  const each = coursesOf(costsOf(run))[0].operations === undefined ? "" : ", for one operation";
  return (profiles.length > 1 ? `${kind}, the mean of ${profiles.length} profiles` : kind) + each;
}
