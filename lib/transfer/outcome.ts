import type { BinaryFunction } from "../binary/binary_function.ts";
import type { BranchProfile } from "../profile/branch/branch_profile.ts";

/** How a function got its counts: `copied` onto equal code, `fitted` to changed code, `inferred` from calls, or not. */
export type TransferMethod = "copied" | "fitted" | "inferred" | "dropped";

/** What became of one function. */
export interface Outcome {
  before: BinaryFunction | undefined;
  after: BinaryFunction | undefined;
  method: TransferMethod;
  /** The old cost in blocks that have a partner. */
  carried: number;
  /** The new cost in blocks that have none. */
  inferred: number;
}

/** A new profile, and an outcome for each function that it has counts for. */
export interface Transferred {
  profile: BranchProfile;
  outcomes: Outcome[];
}
