import type { BinaryFunction } from "../binary/binary_function.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import type { BlockPairs } from "../match/blocks/block_pairs.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { BranchFeatures } from "./branch_features.ts";
import type { BranchPredictor } from "./branch_predictor.ts";

/** A function that ran in the old build, and which of its blocks are which of the new one's. */
export interface OldVersion {
  old: FunctionCosts;
  pairs: BlockPairs;
}

/** A new function, with all that there is to go by. */
export interface FlowEvidence {
  fn: BinaryFunction;
  features: BranchFeatures;
  oldVersion: OldVersion & { blocks: BlockFeatures } | undefined;
  /** The old functions that its code may come from, the likeliest first. */
  relatives: readonly FunctionCosts[];
  predictor: BranchPredictor;
  matching: Matching;
  /** Whether it is one of the many functions of a large program that cost little. */
  isMinor: boolean;
}
