import type { Run } from "../../api/run.ts";

/** "exact branch counts", or "cycles samples, the mean of 3 profiles". */
export function describeProfiles({ mode, sampled, event, profiles }: Run): string {
  const kind = mode === "branches"
    ? `${sampled ? "sampled" : "exact"} branch counts`
    : sampled
    ? `${event ?? "plain"} samples`
    : "exact counts";
  return profiles.length > 1 ? `${kind}, the mean of ${profiles.length} profiles` : kind;
}
