import type { BlockPairs } from "../match/blocks/block_pairs.ts";
import type { OldFunction } from "./old_function.ts";
import type { BranchFeatures } from "./prediction/branch_features.ts";
import type { Relative } from "./relative.ts";

/** A function that ran in the old build, and which of its blocks are which of the new one's. */
export interface OldVersion {
  old: OldFunction;
  pairs: BlockPairs;
}

/** A new function, with all that there is to go by. */
export interface FlowEvidence {
  features: BranchFeatures;
  oldVersion: OldVersion | undefined;
  /** The old functions that its code may come from, the likeliest first. */
  relatives: readonly Relative[];
  /** Whether it is one of the many functions of a large program that cost little. */
  isMinor: boolean;
}

/** A new function's flow, and where it comes from. */
export interface FunctionFlow {
  readonly features: BranchFeatures;
  /** By arc. Without an old version it is that of one call. */
  readonly flow: Float64Array;
  readonly old: OldFunction | undefined;
  /** None where the counts are the old version's own, on the same instructions. */
  readonly pairs: BlockPairs | undefined;
  readonly relatives: readonly Relative[];
}
