import type { BranchProfile } from "../profile/branch/branch_profile.ts";

/** Why records of a recording are not in the binary's profile. */
export type OutsideReason = "kernel" | "other object" | "other process" | "no function" | "lost";

/** A part of a recording that fell outside the binary's functions. */
export interface Outside {
  reason: OutsideReason;
  /** The name of its row in a diff, the same for both builds: `[kernel]`, `[libc.so.6]`. */
  name: string;
  /** Plain samples or, in a branch recording, branches. */
  count: number;
  /** The sum of their periods, where the observation has periods. */
  period?: number;
}

/** One profile or recording, in the form that is laid on a binary. */
export interface Observation {
  file: string;
  profile: BranchProfile;
  /** True where the branches are known to be sampled. */
  sampled?: boolean;
  /** What plain samples weigh: the event's unit, and the sum of the periods of each record of the profile, in order. */
  periods?: { unit: string; sums: ArrayLike<number> };
  outside?: readonly Outside[];
  warnings: readonly string[];
}

/** A list of functions for a warning. */
export function firstFew(names: readonly string[]): string {
  return names.slice(0, 3).join(", ") + (names.length > 3 ? ` and ${names.length - 3} more` : "");
}
