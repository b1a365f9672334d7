import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { BlockFeatures } from "../match/blocks/block_features.ts";
import { matchChangedBlocks, matchExecutedBlocks } from "../match/blocks/match_blocks.ts";
import { pairSameFunction } from "../match/blocks/same_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import { Arena } from "./arena.ts";
import { gatherBeliefs } from "./beliefs.ts";
import { BranchFeatures } from "./branch_features.ts";
import { BranchModel } from "./branch_model.ts";
import { CallList } from "./call_list.ts";
import { copiedFlow, movedFlow, withRevealed } from "./copied_flow.ts";
import { Estimate } from "./estimate.ts";
import type { FlowEvidence, FunctionFlow } from "./evidence.ts";
import { fitFlow } from "./fit_flow.ts";
import { Likelihoods } from "./likelihood.ts";
import { networkOf } from "./network.ts";
import type { OldBuild } from "./old_build.ts";
import type { OldFunction } from "./old_function.ts";
import { branchPriors } from "./priors.ts";
import { hottestBlock, type Relative } from "./relative.ts";
import { clearScratch } from "./scratch.ts";
import type { Successor } from "./successors.ts";

/** No block is believed to run more than this many times as often as the hottest that it may come from. */
const MAX_GROWTH = 2;

/** Chooses how each new function gets its flow. */
export class Estimator {
  readonly #oldBuild: OldBuild;
  readonly #matching: Matching;
  readonly #successorOf: Successor;
  readonly #model: BranchModel;
  readonly #likelihoods: Likelihoods;
  readonly #arena = new Arena();
  readonly #leastMajorCost: number;

  /** The functions that cost less than `leastMajorCost` are minor. */
  constructor(oldBuild: OldBuild, matching: Matching, successorOf: Successor, leastMajorCost: number) {
    this.#oldBuild = oldBuild;
    this.#matching = matching;
    this.#successorOf = successorOf;
    this.#model = new BranchModel(oldBuild.costs.hot.values().map((hot) => oldBuild.open(hot)));
    this.#likelihoods = new Likelihoods(oldBuild.costs, matching);
    this.#leastMajorCost = leastMajorCost;
  }

  /** For a function whose partner ran. */
  carry(old: OldFunction, calls: CallList): Estimate {
    clearScratch();
    const isSame = old.costs.function.codeHash === calls.fn.codeHash;
    return this.#keep(isSame ? this.#ofSameCode(old, calls) : this.#ofChangedCode(old, calls));
  }

  /** Not for a PLT stub, nor for a function that the profiler skipped: nothing is known of what it does. */
  canInfer(fn: BinaryFunction): boolean {
    const { costs } = this.#oldBuild;
    const isSkipped = (old: BinaryFunction) => costs.cost(old) > 0 && costs.of(old).lacksEdges;
    return !fn.isPlt && fn.code.length > 0 && !this.#matching.after.partners(fn).some(isSkipped);
  }

  /** For a function that is new, or was inlined in the `relatives`. */
  infer(fn: BinaryFunction, relatives: readonly Relative[]): Estimate {
    clearScratch();
    const features = this.#featuresOf(new CallList(fn), fn.passingGraph());
    return this.#keep(this.#fit({ features, oldVersion: undefined, relatives, isMinor: false }));
  }

  #ofSameCode(old: OldFunction, calls: CallList): FunctionFlow {
    const graph = withRevealed(calls.fn, old.costs);
    const relatives = [this.#oldBuild.relative(old.costs.function)];
    const flow = copiedFlow(old.costs, graph);
    if (flow) return { calls, graph, flow, old, pairs: undefined, relatives };
    const features = this.#featuresOf(calls, graph);
    const oldVersion = { old, pairs: pairSameFunction(old.costs.graph, graph) };
    return this.#fit({ features, oldVersion, relatives, isMinor: this.#isMinor(old) });
  }

  #ofChangedCode(old: OldFunction, calls: CallList): FunctionFlow {
    const graph = calls.fn.passingGraph();
    const features = this.#featuresOf(calls, graph);
    const isMinor = this.#isMinor(old);
    const pairs = isMinor
      ? matchExecutedBlocks(old.features.blocks, features.blocks, old.costs.counts.blocks)
      : matchChangedBlocks(old.features.blocks, features.blocks);
    const oldVersion = { old, pairs };
    const relatives = this.#oldBuild.relativesOf(old.costs.function, calls);
    const flow = isMinor ? movedFlow(oldVersion, features.blocks) : undefined;
    if (flow) return { calls, graph, flow, old, pairs, relatives };
    return this.#fit({ features, oldVersion, relatives, isMinor });
  }

  #fit(evidence: FlowEvidence): FunctionFlow {
    const { features: { calls, blocks: { graph } }, oldVersion, relatives, isMinor } = evidence;
    const network = networkOf(graph);
    const priors = branchPriors(evidence, this.#likelihoods.ofBlocks(evidence), this.#model);
    const ceiling = oldVersion ? MAX_GROWTH * hottestBlock(relatives) : Infinity;
    const flow = fitFlow(network, gatherBeliefs(network, priors, evidence), { ceiling, isRough: isMinor });
    return { calls, graph, flow, old: oldVersion?.old, pairs: oldVersion?.pairs, relatives };
  }

  #featuresOf(calls: CallList, graph: FlowGraph): BranchFeatures {
    return new BranchFeatures(new BlockFeatures({ function: calls.fn, graph }, "after", this.#matching), calls);
  }

  #isMinor(old: OldFunction): boolean {
    return old.costs.cost < this.#leastMajorCost;
  }

  #keep(flow: FunctionFlow): Estimate {
    return new Estimate(flow, this.#successorOf, this.#arena);
  }
}
