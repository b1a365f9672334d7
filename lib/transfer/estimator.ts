import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { matchChangedBlocks, matchExecutedBlocks } from "../match/blocks/match_blocks.ts";
import { haveSameCode, pairSameFunction } from "../match/blocks/same_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import { gatherBeliefs } from "./beliefs.ts";
import { copiedFlow, movedFlow, withRevealed } from "./copied_flow.ts";
import type { FlowEvidence, FunctionFlow } from "./evidence.ts";
import { fitFlow } from "./flow/fit_flow.ts";
import { networkOf } from "./flow/network.ts";
import { clearScratch } from "./flow/scratch.ts";
import { Likelihoods } from "./likelihood.ts";
import type { OldBuild } from "./old_build.ts";
import type { OldFunction } from "./old_function.ts";
import { BranchFeatures } from "./prediction/branch_features.ts";
import { BranchModel } from "./prediction/branch_model.ts";
import { branchPriors } from "./priors.ts";
import { hottestBlock, type Relative } from "./relative.ts";

/** No block is believed to run more than this many times as often as the hottest that it may come from. */
const MAX_GROWTH = 2;

/** Chooses how each new function gets its flow. A flow lies in scratch memory, and lasts until the next is asked for. */
export class Estimator {
  readonly #oldBuild: OldBuild;
  readonly #matching: Matching;
  readonly #model: BranchModel;
  readonly #likelihoods: Likelihoods;
  readonly #leastMajorCost: number;

  /** The functions that cost less than `leastMajorCost` are minor. */
  constructor(oldBuild: OldBuild, matching: Matching, leastMajorCost: number) {
    this.#oldBuild = oldBuild;
    this.#matching = matching;
    this.#model = new BranchModel(oldBuild.costs.hot.values().map((hot) => oldBuild.open(hot)));
    this.#likelihoods = new Likelihoods(oldBuild.costs, matching);
    this.#leastMajorCost = leastMajorCost;
  }

  /** For a function whose partner ran. */
  carry(old: OldFunction, fn: BinaryFunction): FunctionFlow {
    clearScratch();
    return haveSameCode(old.costs.function, fn) ? this.#ofSameCode(old, fn) : this.#ofChangedCode(old, fn);
  }

  /** Not for a PLT stub, nor for a function that the profiler skipped: nothing is known of what it does. */
  canInfer(fn: BinaryFunction): boolean {
    const { costs } = this.#oldBuild;
    const isSkipped = (old: BinaryFunction) => costs.cost(old) > 0 && costs.of(old).lacksEdges;
    return !fn.isPlt && fn.code.length > 0 && !this.#matching.after.partners(fn).some(isSkipped);
  }

  /** For a function that is new, or was inlined in the `relatives`. */
  infer(fn: BinaryFunction, relatives: readonly Relative[]): FunctionFlow {
    clearScratch();
    const features = this.#featuresOf(fn, fn.passingGraph());
    return this.#fit({ features, oldVersion: undefined, relatives, isMinor: false });
  }

  #ofSameCode(old: OldFunction, fn: BinaryFunction): FunctionFlow {
    const features = this.#featuresOf(fn, withRevealed(fn, old.costs));
    const relatives = [this.#oldBuild.relative(old.costs.function)];
    const flow = copiedFlow(old.costs, features.graph);
    if (flow) return { features, flow, old, pairs: undefined, relatives };
    const oldVersion = { old, pairs: pairSameFunction(old.costs.graph, features.graph) };
    return this.#fit({ features, oldVersion, relatives, isMinor: this.#isMinor(old) });
  }

  #ofChangedCode(old: OldFunction, fn: BinaryFunction): FunctionFlow {
    const features = this.#featuresOf(fn, fn.passingGraph());
    const isMinor = this.#isMinor(old);
    const pairs = isMinor
      ? matchExecutedBlocks(old.features.blocks, features.blocks, old.costs.counts.blocks)
      : matchChangedBlocks(old.features.blocks, features.blocks);
    const oldVersion = { old, pairs };
    const relatives = this.#oldBuild.relativesOf(old.costs.function, features.calls);
    const flow = isMinor ? movedFlow(oldVersion, features.blocks) : undefined;
    return flow ? { features, flow, old, pairs, relatives } : this.#fit({ features, oldVersion, relatives, isMinor });
  }

  #fit(evidence: FlowEvidence): FunctionFlow {
    const { features, oldVersion, relatives, isMinor } = evidence;
    const network = networkOf(features.graph);
    const priors = branchPriors(evidence, this.#likelihoods.ofBlocks(evidence), this.#model);
    const ceiling = oldVersion ? MAX_GROWTH * hottestBlock(relatives) : Infinity;
    const flow = fitFlow(network, gatherBeliefs(network, priors, evidence), { ceiling, isRough: isMinor });
    return { features, flow, old: oldVersion?.old, pairs: oldVersion?.pairs, relatives };
  }

  #featuresOf(fn: BinaryFunction, graph: FlowGraph): BranchFeatures {
    return new BranchFeatures({ function: fn, graph }, "after", this.#matching);
  }

  #isMinor(old: OldFunction): boolean {
    return old.costs.cost < this.#leastMajorCost;
  }
}
