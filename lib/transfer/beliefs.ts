/** What the old run says about the flow in a new function. */
import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { BlockEvidence, BlockPair, BlockPairs } from "../match/blocks/block_pairs.ts";
import type { Matching } from "../match/matching.ts";
import type { FunctionRun } from "../run/function_run.ts";
import { branchCounts, type BranchFeatures, takenEdge } from "./branch_features.ts";
import type { BranchPredictor } from "./branch_predictor.ts";
import type { Beliefs } from "./fit_flow.ts";
import { arcCount, entryArc, exitArc, type Network, shares, zeros } from "./network.ts";
import { T } from "./tune.ts";

/** A function that ran in the old build, and which of its blocks are which of the new one's. */
export interface Precursor {
  old: FunctionRun;
  pairs: BlockPairs;
}

/** A new function, with all that there is to go by. */
export interface Evidence {
  fn: BinaryFunction;
  features: BranchFeatures;
  precursor: Precursor | undefined;
  /** The old functions that its code may come from. */
  relatives: readonly FunctionRun[];
  predictor: BranchPredictor;
  matching: Matching;
}

/** These constants were tuned on the transfer scores of the `lua` and `llvm` pairs. */
const TRUST: Record<BlockEvidence, number> = {
  "same function": 1,
  "exact": T("te", 0.9),
  "loose": T("tl", 0.85),
  "anchor": T("ta", 0.85),
  "neighbour": T("tn", 0.7),
};
/** The part of a paired branch's probability that is still predicted. */
const DOUBT: Record<BlockEvidence, number> = {
  "same function": 0,
  "exact": T("de", 0.001),
  "loose": T("dl", 0.001),
  "anchor": T("da", 0.05),
  "neighbour": T("dn", 0.05),
};
/** The odds of a way to a call that never returns, or to a function that never ran, are multiplied by these. */
const UNLIKELY = { deadEnd: T("dead", 0.001), coldCallee: T("cold", 0.01) };
/** The probability of leaving, by `exit` or `longjmp`, a loop that has no other way out. */
const HIDDEN_EXIT = 1e-3;

export function gatherBeliefs(network: Network, evidence: Evidence): Beliefs {
  const { precursor } = evidence, { graph } = evidence.features.blocks, weights = zeros(arcCount(graph));
  const counts = new Array<number | undefined>(network.outside + 1).fill(undefined), trust = zeros(counts.length);
  const appeal = appealOfBlocks(evidence), old = precursor && imbalances(precursor.old);
  for (let block = 0; block < graph.blockCount; block++) {
    weighWaysOut(weights, block, evidence, appeal);
    const pair = precursor?.pairs.ofAfter[block];
    if (!pair || pair.after[0] !== block || evidence.features.blocks.isGlue(block)) continue;
    const [first] = pair.before, count = precursor.old.counts.blocks[first];
    counts[block] = count, trust[block] = TRUST[pair.matchedBy];
    if (graph.facts.leaders.includes(graph.starts[block])) weights[entryArc(graph, block)] = old!.entries[first];
    // What an exact run lost in a block with a call was thrown, or left by `longjmp`.
    const lost = old!.exits[first] / count;
    if (
      lost > 0 && !precursor.old.run.sampled && callsAndGoesOn(precursor.old.graph, first) &&
      callsAndGoesOn(graph, block)
    ) {
      weights[exitArc(graph, block)] = lost / Math.max(1 - lost, HIDDEN_EXIT);
    }
  }
  weights[entryArc(graph, 0)] = Math.max(old?.entries[0] ?? 0, 1);
  counts[network.outside] = weights.slice(entryArc(graph, 0)).reduce((sum, count) => sum + count);
  trust[network.outside] = 1;
  for (const block of blocksWithoutWayOut(graph, weights)) weights[exitArc(graph, block)] = HIDDEN_EXIT;
  return { priors: shares(network, weights), counts, trust };
}

/** What came into each block, and went out of it, along no edge. */
export function imbalances({ graph, counts }: FunctionRun): { entries: number[]; exits: number[] } {
  const entries = [...counts.blocks], exits = [...counts.blocks];
  counts.edges.forEach((count, edge) => {
    if (graph.kinds[edge] !== "exception") entries[graph.targets[edge]] -= count, exits[graph.sources[edge]] -= count;
  });
  return { entries: entries.map((count) => Math.max(count, 0)), exits: exits.map((count) => Math.max(count, 0)) };
}

function callsAndGoesOn(graph: FlowGraph, block: number): boolean {
  if (waysOut(graph, block).length === 0) return false;
  for (let i = graph.starts[block]; i <= graph.last(block); i++) if (graph.code.isCall(i)) return true;
  return false;
}

/** A block's edges but those to landing pads, which a BOLT profile has no records for. */
function waysOut(graph: FlowGraph, block: number): number[] {
  const edges: number[] = [];
  for (let edge = graph.edgeStarts[block]; edge < graph.edgeStarts[block + 1]; edge++) {
    if (graph.kinds[edge] !== "exception") edges.push(edge);
  }
  return edges;
}

/** Gives the arcs out of a block weights that add up to 1. */
function weighWaysOut(weights: number[], block: number, evidence: Evidence, appeal: readonly number[]): void {
  const { features, precursor, predictor, relatives } = evidence, { graph } = features.blocks;
  const last = graph.last(block), edges = waysOut(graph, block);
  const isTailCall = graph.code.flow(last) === Flow.Branch && graph.code.jumpTarget(last) < 0;
  const arcs = isTailCall || edges.length === 0 ? [exitArc(graph, block), ...edges] : edges;
  if (arcs.length === 1) return void (weights[arcs[0]] = 1);
  const taken = takenEdge(graph, block) >= 0 ? predictor.predict(features, block, relatives) : 0.5;
  const predicted = normalized(
    arcs.map((arc, way) => (way === 0 ? taken : 1 - taken) * (appeal[graph.targets[arc]] ?? 1)),
  );
  const pair = precursor?.pairs.ofAfter[block];
  const seen = pair?.after.at(-1) === block ? carriedWays(block, arcs, pair, evidence) : undefined;
  const doubt = seen?.some((count) => count > 0) ? Math.max(DOUBT[pair!.matchedBy], 1e-12) : 1;
  const carried = seen && doubt < 1 ? normalized(seen) : predicted;
  arcs.forEach((arc, way) => weights[arc] = carried[way] * (1 - doubt) + predicted[way] * doubt);
}

function normalized(weights: readonly number[]): number[] {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** How often the old block went each of the new one's ways; `undefined` if those cannot be told apart. */
function carriedWays(
  block: number,
  arcs: readonly number[],
  pair: BlockPair,
  evidence: Evidence,
): number[] | undefined {
  const { old, pairs } = evidence.precursor!,
    after = evidence.features.blocks,
    before = evidence.predictor.featuresOf(old).blocks;
  const source = pair.before.at(-1)!, { graph } = after, flow = graph.code.flow(graph.last(block));
  if (flow !== old.graph.code.flow(old.graph.last(source))) return undefined;
  const oldEdges = waysOut(old.graph, source),
    goals = arcs.map((arc) => arc < graph.edgeCount ? after.beyondGlue(graph.targets[arc]) : -1);
  const oldGoals = oldEdges.map((edge) => before.beyondGlue(old.graph.targets[edge]));
  if (flow === Flow.IndirectJump) {
    const counts = new Map<BlockPair | undefined, number>();
    oldEdges.forEach((edge, way) => {
      const goal = pairs.ofBefore[oldGoals[way]];
      counts.set(goal, (counts.get(goal) ?? 0) + old.counts.edges[edge]);
    });
    // The cases without a partner share what those of the old switch had.
    const unpaired = goals.filter((goal) => !pairs.ofAfter[goal]).length;
    return goals.map((goal) => (counts.get(pairs.ofAfter[goal]) ?? 0) / (pairs.ofAfter[goal] ? 1 : unpaired));
  }
  const leadsAlike = (oldWay: number, way: number) => {
    const goal = pairs.ofAfter[goals[way]];
    return Number(goal !== undefined && goal === pairs.ofBefore[oldGoals[oldWay]]);
  };
  const votes = oldGoals.length === 2 ? leadsAlike(0, 0) + leadsAlike(1, 1) - leadsAlike(0, 1) - leadsAlike(1, 0) : 0;
  const difference = old.graph.code.condition(old.graph.last(source)) ^ graph.code.condition(graph.last(block));
  if (votes === 0 && difference > 1) return undefined;
  const counts = branchCounts(old, source);
  const isSure = difference <= 1 && T("cond", 0) &&
    (pair.matchedBy === "exact" || Math.abs(votes) < 2 && T("cond", 0) > 1);
  return (votes === 0 || isSure ? difference === 1 : votes < 0) ? counts.reverse() : counts;
}

/** For each block, 1, or less if it or all that follows it is unlikely to run. */
function appealOfBlocks({ fn, features: { blocks: { graph } }, matching, precursor }: Evidence): number[] {
  const { code } = graph,
    isCold = (callee: BinaryFunction | undefined) => {
      const partners = callee && !callee.isPlt ? matching.after.partners(callee) : [];
      return partners.length > 0 && partners.every((partner) => matching.before.cost(partner) === 0);
    };
  const own = zeros(graph.blockCount).map((_, block) => {
    const last = code.flow(graph.last(block));
    if (last === Flow.Trap || (last < Flow.Branch && waysOut(graph, block).length === 0)) return UNLIKELY.deadEnd;
    for (let i = graph.starts[block]; i <= graph.last(block); i++) {
      if (code.flow(i) >= Flow.Call && code.flow(i) !== Flow.Branch && isCold(fn.calleeAt(i))) {
        return UNLIKELY.coldCallee;
      }
    }
    return 1;
  });
  const pending = own.keys().filter((block) => own[block] < 1).toArray();
  for (let block; (block = pending.pop()) !== undefined;) {
    for (const edge of graph.incoming(block)) {
      const source = graph.sources[edge];
      const best = waysOut(graph, source).reduce((most, way) => Math.max(most, own[graph.targets[way]]), 0);
      if (best > 0 && best < own[source]) own[source] = best, pending.push(source);
    }
  }
  return own;
}

function blocksWithoutWayOut(graph: FlowGraph, weights: readonly number[]): number[] {
  const leaves = zeros(graph.blockCount).map((_, block) => weights[exitArc(graph, block)] > 0);
  const pending = leaves.keys().filter((block) => leaves[block]).toArray();
  for (let block; (block = pending.pop()) !== undefined;) {
    for (const edge of graph.incoming(block)) {
      const source = graph.sources[edge];
      if (weights[edge] > 0 && !leaves[source]) leaves[source] = true, pending.push(source);
    }
  }
  return leaves.keys().filter((block) => !leaves[block]).toArray();
}
