/** Which way each block of a new function is believed to go. */
import { Flow } from "../arch/instructions.ts";
import type { BlockEvidence, BlockPair } from "../match/blocks/block_pairs.ts";
import { branchCounts, takenEdge } from "./branch_features.ts";
import type { FlowEvidence } from "./evidence.ts";
import { likelihoodOfBlocks } from "./likelihood.ts";
import { arcCount, exitArc, waysOut, zeros } from "./network.ts";

/** The part of a paired branch's probability that is predicted. It is never 0, so that no way is closed. */
const DOUBT: Record<BlockEvidence, number> = {
  "same function": 1e-12,
  "exact": 0.001,
  "loose": 0.001,
  "anchor": 0.01,
  "neighbour": 0.01,
};

/** By arc: the probabilities of the edges, and of leaving by a return or a tail call. */
export function branchPriors(evidence: FlowEvidence): number[] {
  const { features, oldVersion, predictor, relatives } = evidence;
  const { graph } = features.blocks;
  const priors = zeros(arcCount(graph));
  const likelihood = likelihoodOfBlocks(evidence);
  for (let block = 0; block < graph.blockCount; block++) {
    const last = graph.last(block);
    const arcs = waysOut(graph, block);
    const isTailCall = graph.code.flow(last) === Flow.Branch && graph.code.jumpTarget(last) < 0;
    if (isTailCall || arcs.length === 0) arcs.unshift(exitArc(graph, block));
    const pair = oldVersion?.pairs.ofAfter[block];
    const seen = arcs.length > 1 && pair?.after.at(-1) === block ? carriedWays(arcs, pair, evidence) : undefined;
    const carried = seen?.some((count) => count > 0) ? normalized(seen) : undefined;
    const doubt = carried ? DOUBT[pair!.matchedBy] : 1;
    // Predicting is costly, and makes no difference where the old counts stand or the block never ran.
    const isOpen = doubt > DOUBT.exact && !(seen && !carried && DOUBT[pair!.matchedBy] <= DOUBT.exact);
    const taken = isOpen && takenEdge(graph, block) >= 0 ? predictor.predict(features, block, relatives) : 0.5;
    const predicted = normalized(
      arcs.map((arc, way) => (way === 0 ? taken : 1 - taken) * (likelihood[graph.targets[arc]] ?? 1)),
    );
    arcs.forEach((arc, way) => priors[arc] = (carried?.[way] ?? 0) * (1 - doubt) + predicted[way] * doubt);
  }
  return priors;
}

function normalized(weights: readonly number[]): number[] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** How often the old block went each of the new one's ways; `undefined` if those cannot be told apart. */
function carriedWays(arcs: readonly number[], pair: BlockPair, evidence: FlowEvidence): number[] | undefined {
  const { old, pairs } = evidence.oldVersion!;
  const source = pair.before.at(-1)!;
  const before = evidence.predictor.featuresOf(old).blocks;
  const after = evidence.features.blocks;
  const { graph } = after;
  const oldJump = old.graph.last(source);
  const jump = graph.last(pair.after.at(-1)!);
  const flow = graph.code.flow(jump);
  if (flow !== old.graph.code.flow(oldJump)) return undefined;
  const oldEdges = waysOut(old.graph, source);
  const oldGoals = oldEdges.map((edge) => pairs.ofBefore[before.beyondGlue(old.graph.targets[edge])]);
  const goals = arcs.map((arc) =>
    arc < graph.edgeCount ? pairs.ofAfter[after.beyondGlue(graph.targets[arc])] : undefined
  );
  if (flow === Flow.IndirectJump) {
    // The cases without a partner share what those of the old switch had.
    const counts = new Map<BlockPair | undefined, number>();
    const sharers = Map.groupBy(goals, (goal) => goal);
    oldGoals.forEach((goal, way) => counts.set(goal, (counts.get(goal) ?? 0) + old.counts.edges[oldEdges[way]]));
    return goals.map((goal) => (counts.get(goal) ?? 0) / sharers.get(goal)!.length);
  }
  // Where the ways lead tells whether the branch was inverted. Failing that, its condition does.
  const leadAlike = (oldWay: number, way: number) =>
    Number(goals[way] !== undefined && goals[way] === oldGoals[oldWay]);
  const votes = oldGoals.length === 2 ? leadAlike(0, 0) + leadAlike(1, 1) - leadAlike(0, 1) - leadAlike(1, 0) : 0;
  const difference = old.graph.code.condition(oldJump) ^ graph.code.condition(jump);
  const counts = branchCounts(old, source);
  if (votes === 0 && difference > 1) return undefined;
  return (votes === 0 ? difference === 1 : votes < 0) ? counts.reverse() : counts;
}
