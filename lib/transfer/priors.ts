/** Which way each block of a new function is believed to go. */
import { Flow } from "../arch/instructions.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import type { BlockEvidence, BlockPair, BlockPairs } from "../match/blocks/block_pairs.ts";
import { branchCounts, takenEdge } from "./branch_features.ts";
import type { FlowEvidence } from "./evidence.ts";
import { likelihoodOfBlocks } from "./likelihood.ts";
import { arcCount, countWaysOut, exitArc } from "./network.ts";
import { poolSameTests } from "./same_tests.ts";
import { BlockSet, floats } from "./scratch.ts";

/** The part of a paired branch's probability that is predicted. It is never 0, so that no way is closed. */
const DOUBT: Record<BlockEvidence, number> = {
  "same function": 1e-12,
  "exact": 0.001,
  "loose": 0.001,
  "anchor": 0.01,
  "neighbour": 0.01,
};

/** By arc: the probabilities of the edges, and of leaving by a return or a tail call. */
export function branchPriors(evidence: FlowEvidence): Float64Array {
  const { features, oldVersion } = evidence;
  const { graph } = features.blocks;
  const priors = floats(arcCount(graph));
  const likelihood = likelihoodOfBlocks(evidence);
  // Predicting is costly, so it is spent on the blocks that ran and those that they are believed to lead to.
  const warm = new BlockSet(graph.blockCount);
  for (let block = 0; block < graph.blockCount; block++) {
    const pair = oldVersion?.pairs.ofAfter[block];
    if (block === 0 || (pair && oldVersion.old.counts.blocks[pair.before[0]] > 0)) warm.add(block);
  }
  const guessed = new BlockSet(graph.blockCount);
  for (let n = 0; n < warm.length; n++) {
    const block = warm.at(n);
    if (setPriors(priors, block, true, likelihood, evidence) === "guessed") guessed.add(block);
    for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) {
      if (priors[edge] > DOUBT.exact) warm.add(graph.targets[edge]);
    }
  }
  for (let block = 0; block < graph.blockCount; block++) {
    if (!warm.has(block)) setPriors(priors, block, false, likelihood, evidence);
  }
  if (guessed.length > 0) poolSameTests(priors, features, warm, guessed);
  return priors;
}

/** Sets those of one block's arcs, and says where they come from. */
function setPriors(
  priors: Float64Array,
  block: number,
  isWarm: boolean,
  likelihood: Float64Array,
  evidence: FlowEvidence,
): "known" | "guessed" {
  const { features, oldVersion, predictor, relatives, isMinor } = evidence;
  const { graph } = features.blocks;
  const ways = countWays(graph, block);
  if (ways === 1) {
    priors[arcOf(graph, block, 0)] = 1;
    return "known";
  }
  const pair = oldVersion?.pairs.ofAfter[block];
  const seen = isWarm && pair?.after.at(-1) === block ? carriedWays(pair, evidence) : undefined;
  const carried = seen?.reduce((sum, count) => sum + count) ?? 0;
  const doubt = carried > 0 ? DOUBT[pair!.matchedBy] : 1;
  // Predicting makes no difference where the old counts stand, or the same block never ran.
  const isSettled = seen && (isMinor || DOUBT[pair!.matchedBy] <= DOUBT.exact);
  const isOpen = isWarm && !isSettled && takenEdge(graph, block) >= 0;
  const taken = isOpen ? predictor.predict(features, block, relatives) : 0.5;
  let total = 0;
  for (let way = 0; way < ways; way++) {
    const arc = arcOf(graph, block, way);
    total += priors[arc] = (way === 0 ? taken : 1 - taken) *
      (arc < graph.edgeCount ? likelihood[graph.targets[arc]] : 1);
  }
  for (let way = 0; way < ways; way++) {
    const arc = arcOf(graph, block, way);
    priors[arc] = (carried > 0 ? seen![way] / carried * (1 - doubt) : 0) + priors[arc] / total * doubt;
  }
  return carried > 0 ? "known" : "guessed";
}

/** Whether a block's first way is out of the function. The others are its edges. */
function hasExit(graph: FlowGraph, block: number): boolean {
  const last = graph.last(block);
  return (graph.code.flow(last) === Flow.Branch && graph.code.jumpTarget(last) < 0) || countWaysOut(graph, block) === 0;
}

function countWays(graph: FlowGraph, block: number): number {
  return countWaysOut(graph, block) + Number(hasExit(graph, block));
}

function arcOf(graph: FlowGraph, block: number, way: number): number {
  const edge = way - Number(hasExit(graph, block));
  return edge < 0 ? exitArc(graph, block) : graph.edgeStarts[block] + edge;
}

/** How often the old block went each of the new one's ways; `undefined` if those cannot be told apart. */
function carriedWays(pair: BlockPair, evidence: FlowEvidence): number[] | undefined {
  const { old, pairs, blocks: before } = evidence.oldVersion!;
  const after = evidence.features.blocks;
  const { graph } = after;
  const source = pair.before.at(-1)!;
  const block = pair.after.at(-1)!;
  const flow = graph.code.flow(graph.last(block));
  if (flow !== old.graph.code.flow(old.graph.last(source))) return undefined;
  if (flow === Flow.IndirectJump) return carriedCases(source, block, evidence);
  // Where the ways lead tells whether the branch was inverted. Failing that, its condition does.
  const oldWays = countWaysOut(old.graph, source);
  let votes = 0;
  for (let way = 0; oldWays === 2 && way < 2; way++) {
    const goal = goalOf(after, pairs.ofAfter, arcOf(graph, block, way));
    for (let oldWay = 0; goal && oldWay < 2; oldWay++) {
      if (goal === goalOf(before, pairs.ofBefore, old.graph.edgeStarts[source] + oldWay)) {
        votes += way === oldWay ? 1 : -1;
      }
    }
  }
  const difference = old.graph.code.condition(old.graph.last(source)) ^ graph.code.condition(graph.last(block));
  if (votes === 0 && difference > 1) return undefined;
  const counts = branchCounts(old, source);
  return (votes === 0 ? difference === 1 : votes < 0) ? counts.reverse() : counts;
}

/** The same for a switch. The cases without a partner share what those of the old one had. */
function carriedCases(source: number, block: number, { oldVersion, features: { blocks } }: FlowEvidence): number[] {
  const { old, pairs, blocks: before } = oldVersion!;
  const { graph } = blocks;
  const counts = new Map<BlockPair | undefined, number>();
  const first = old.graph.edgeStarts[source];
  for (let edge = first + countWaysOut(old.graph, source) - 1; edge >= first; edge--) {
    const goal = goalOf(before, pairs.ofBefore, edge);
    counts.set(goal, (counts.get(goal) ?? 0) + old.counts.edges[edge]);
  }
  const goals = Array.from(
    { length: countWaysOut(graph, block) },
    (_, way) => goalOf(blocks, pairs.ofAfter, graph.edgeStarts[block] + way),
  );
  const sharers = Map.groupBy(goals, (goal) => goal);
  return goals.map((goal) => (counts.get(goal) ?? 0) / sharers.get(goal)!.length);
}

/** The pair that an arc leads to. */
function goalOf(side: BlockFeatures, partners: BlockPairs["ofAfter"], arc: number): BlockPair | undefined {
  return arc < side.graph.edgeCount ? partners[side.beyondGlue(side.graph.targets[arc])] : undefined;
}
