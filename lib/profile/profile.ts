import type { BlockProfile } from "./branch/block_profile.ts";
import type { BranchProfile } from "./branch/branch_profile.ts";

/** A profile of any kind. Its `kind` field tells which. */
export type Profile = BranchProfile | BlockProfile;
