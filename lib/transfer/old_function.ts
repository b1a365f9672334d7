import type { Matching } from "../match/functions/matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { BranchFeatures } from "./prediction/branch_features.ts";

/** All that is known of a function of the old build. It is large, so it is kept only while it is worked on. */
export class OldFunction {
  readonly costs: FunctionCosts;
  readonly features: BranchFeatures;

  constructor(costs: FunctionCosts, matching: Matching) {
    this.costs = costs.passing();
    this.features = new BranchFeatures(this.costs, "before", matching);
  }
}
