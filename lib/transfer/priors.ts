/** Which way each block of a new function is believed to go. */
import { Flow } from "../arch/instructions.ts";
import type { BlockEvidence, BlockPair } from "../match/blocks/block_pairs.ts";
import { branchCounts, takenEdge } from "./branch_features.ts";
import type { FlowEvidence } from "./evidence.ts";
import { likelihoodOfBlocks } from "./likelihood.ts";
import { arcCount, exitArc, waysOut, zeros } from "./network.ts";
import { poolSameTests } from "./same_tests.ts";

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
  const { features, oldVersion } = evidence;
  const { graph } = features.blocks;
  const priors = zeros(arcCount(graph));
  const likelihood = likelihoodOfBlocks(evidence);
  // Predicting is costly, so it is spent on the blocks that ran and those that they are believed to lead to.
  const isWarm = new Array<boolean>(graph.blockCount).fill(false);
  const warm: number[] = [];
  const reach = (block: number) => {
    if (!isWarm[block]) warm.push(block);
    isWarm[block] = true;
  };
  for (let block = 0; block < graph.blockCount; block++) {
    const pair = oldVersion?.pairs.ofAfter[block];
    if (block === 0 || (pair && oldVersion.old.counts.blocks[pair.before[0]] > 0)) reach(block);
  }
  const guessed = new Set<number>();
  for (const block of warm) {
    if (setPriors(priors, block, true, likelihood, evidence) === "guessed") guessed.add(block);
    for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) {
      if (priors[edge] > DOUBT.exact) reach(graph.targets[edge]);
    }
  }
  for (let block = 0; block < graph.blockCount; block++) {
    if (!isWarm[block]) setPriors(priors, block, false, likelihood, evidence);
  }
  if (guessed.size > 0) poolSameTests(priors, features, warm, guessed);
  return priors;
}

/** Sets those of one block's arcs, and says where they come from. */
function setPriors(
  priors: number[],
  block: number,
  isWarm: boolean,
  likelihood: readonly number[],
  evidence: FlowEvidence,
): "known" | "guessed" {
  const { features, oldVersion, predictor, relatives } = evidence;
  const { graph } = features.blocks;
  const last = graph.last(block);
  const arcs = waysOut(graph, block);
  const isTailCall = graph.code.flow(last) === Flow.Branch && graph.code.jumpTarget(last) < 0;
  if (isTailCall || arcs.length === 0) arcs.unshift(exitArc(graph, block));
  if (arcs.length === 1) {
    priors[arcs[0]] = 1;
    return "known";
  }
  const pair = oldVersion?.pairs.ofAfter[block];
  const seen = isWarm && pair?.after.at(-1) === block ? carriedWays(arcs, pair, evidence) : undefined;
  const carried = seen?.some((count) => count > 0) ? normalized(seen) : undefined;
  const doubt = carried ? DOUBT[pair!.matchedBy] : 1;
  // Predicting makes no difference where the old counts stand, or the same block never ran.
  const isOpen = isWarm && (seen ? DOUBT[pair!.matchedBy] : 1) > DOUBT.exact && takenEdge(graph, block) >= 0;
  const taken = isOpen ? predictor.predict(features, block, relatives) : 0.5;
  let total = 0;
  for (let way = 0; way < arcs.length; way++) {
    const arc = arcs[way];
    total += priors[arc] = (way === 0 ? taken : 1 - taken) *
      (arc < graph.edgeCount ? likelihood[graph.targets[arc]] : 1);
  }
  for (let way = 0; way < arcs.length; way++) {
    priors[arcs[way]] = (carried ? carried[way] * (1 - doubt) : 0) + priors[arcs[way]] / total * doubt;
  }
  return carried ? "known" : "guessed";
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
