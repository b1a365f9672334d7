/** Which way each block of a new function is believed to go. */
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { BlockEvidence } from "../match/blocks/block_pairs.ts";
import { carriedWays } from "./carried_ways.ts";
import type { FlowEvidence } from "./evidence.ts";
import { arcCount, arcOf, countWays } from "./flow/network.ts";
import { addWaysIn, addWaysOut } from "./flow/reach.ts";
import { BlockSet, floats } from "./flow/scratch.ts";
import { takenEdge } from "./prediction/branch_counts.ts";
import type { BranchModel } from "./prediction/branch_model.ts";
import { predictBranch } from "./prediction/branch_predictor.ts";
import { poolSameTests } from "./prediction/same_tests.ts";

/** The part of a paired branch's probability that is predicted. It is never 0, so that no way is closed. */
const DOUBT: Record<BlockEvidence, number> = {
  "same function": 1e-12,
  "exact": 0.001,
  "loose": 0.001,
  "anchor": 0.01,
  "neighbour": 0.01,
};

/** The ways through a function that flow may take. */
export interface Priors {
  /** The others get no flow. */
  readonly blocks: BlockSet;
  /** By arc: the odds of the edges, and of leaving by a return or a tail call. */
  readonly weights: Float64Array;
}

/**
 * Half of a typical function is cold. Only the blocks that ran, and those that they are believed to lead to, get
 * predictions. Of the others, a minor function keeps just those that are needed to reach them or to leave them.
 */
export function branchPriors(evidence: FlowEvidence, likelihood: Float64Array, model: BranchModel): Priors {
  const { graph } = evidence.features;
  const ways = new Ways(evidence, likelihood, model);
  const { weights } = ways;
  const blocks = weighWarmBlocks(ways, evidence);
  if (ways.guessed.length > 0) poolSameTests(weights, evidence.features, blocks, ways.guessed);
  const warmCount = blocks.length;
  if (evidence.isMinor) {
    addWaysIn(graph, blocks);
    addWaysOut(graph, blocks);
  } else for (let block = 0; block < graph.blockCount; block++) blocks.add(block);
  for (let n = warmCount; n < blocks.length; n++) ways.weigh(blocks.at(n), false);
  for (let edge = 0; edge < graph.edgeCount; edge++) if (!blocks.has(graph.targets[edge])) weights[edge] = 0;
  return { blocks, weights };
}

/** Weighs the ways of the blocks that ran and of all that they are likely to lead to, and gives those blocks. */
function weighWarmBlocks(ways: Ways, { features, oldVersion }: FlowEvidence): BlockSet {
  const { graph } = features;
  const warm = new BlockSet(graph.blockCount);
  warm.add(0);
  for (let block = 1; oldVersion && block < graph.blockCount; block++) {
    const pair = oldVersion.pairs.ofAfter[block];
    if (pair && oldVersion.old.costs.counts.blocks[pair.before[0]] > 0) warm.add(block);
  }
  for (let n = 0; n < warm.length; n++) {
    const block = warm.at(n);
    ways.weigh(block, true);
    for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) {
      if (ways.weights[edge] > DOUBT.exact) warm.add(graph.targets[edge]);
    }
  }
  return warm;
}

/** The probabilities of one function's arcs, set block by block. */
class Ways {
  readonly weights: Float64Array;
  /** The warm blocks that have several ways and no counts for them. */
  readonly guessed: BlockSet;
  readonly #evidence: FlowEvidence;
  readonly #graph: FlowGraph;
  readonly #likelihood: Float64Array;
  readonly #model: BranchModel;

  constructor(evidence: FlowEvidence, likelihood: Float64Array, model: BranchModel) {
    const graph = this.#graph = evidence.features.graph;
    this.weights = floats(arcCount(graph));
    this.guessed = new BlockSet(graph.blockCount);
    this.#evidence = evidence;
    this.#likelihood = likelihood;
    this.#model = model;
  }

  weigh(block: number, isWarm: boolean): void {
    const { features, oldVersion, relatives, isMinor } = this.#evidence;
    const { weights } = this;
    const graph = this.#graph;
    const ways = countWays(graph, block);
    if (ways === 1) {
      weights[arcOf(graph, block, 0)] = 1;
      return;
    }
    const pair = isWarm ? oldVersion?.pairs.ofAfter[block] : undefined;
    const endsPair = pair !== undefined && pair.after[pair.after.length - 1] === block;
    const seen = endsPair ? carriedWays(pair, oldVersion!, features.blocks) : undefined;
    const doubt = seen ? DOUBT[pair!.matchedBy] : 1;
    // Predicting makes no difference where the old counts stand, or the same block never ran.
    const isSettled = seen !== undefined && (isMinor || doubt <= DOUBT.exact);
    const isOpen = isWarm && !isSettled && takenEdge(graph, block) >= 0;
    const taken = isOpen ? predictBranch(this.#model, features, block, relatives) : 0.5;
    let total = 0;
    let carried = 0;
    for (let way = 0; way < ways; way++) {
      const arc = arcOf(graph, block, way);
      const likelihood = arc < graph.edgeCount ? this.#likelihood[graph.targets[arc]] : 1;
      total += weights[arc] = (way === 0 ? taken : 1 - taken) * likelihood;
      if (seen) carried += seen[way];
    }
    for (let way = 0; way < ways; way++) {
      const arc = arcOf(graph, block, way);
      const guess = weights[arc] / total;
      weights[arc] = carried > 0 ? seen![way] / carried * (1 - doubt) + guess * doubt : guess;
    }
    if (isWarm && carried === 0) this.guessed.add(block);
  }
}
