/** What the old run says about the flow in a new function. */
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import type { BlockEvidence, BlockPair } from "../match/blocks/block_pairs.ts";
import { dice } from "../match/functions/tokens.ts";
import { hasCall } from "../run/counts.ts";
import type { FlowEvidence } from "./evidence.ts";
import type { Beliefs } from "./fit_flow.ts";
import { entryArc, exitArc, type FlowNetwork, imbalances, shares, waysOut, zeros } from "./network.ts";
import { branchPriors } from "./priors.ts";

/** The trust in a pair's count. This and the next were tuned on the transfer scores of `lua` and `llvm`. */
const TRUST: Record<BlockEvidence, number> = {
  "same function": 1,
  "exact": 0.9,
  "loose": 0.85,
  "anchor": 0.85,
  "neighbour": 0.7,
};
/** The part of that which a pair loses if none of its neighbours agree. */
const NEIGHBOURS_PART = 0.7;
/** The odds of leaving, by `exit` or `longjmp`, a loop that has no other way out. */
const HIDDEN_EXIT = 1e-3;

export function gatherBeliefs(network: FlowNetwork, evidence: FlowEvidence): Beliefs {
  const { oldVersion, features: { blocks } } = evidence;
  const { graph } = blocks;
  const weights = branchPriors(evidence);
  const counts = new Array<number | undefined>(network.outside + 1).fill(undefined);
  const trust = zeros(counts.length);
  if (oldVersion) {
    const { old, pairs } = oldVersion;
    const { entries, exits } = imbalances(old.counts);
    const leaders = new Set(graph.facts.leaders);
    pairs.ofAfter.forEach((pair, block) => {
      if (pair?.after[0] !== block || blocks.isGlue(block)) return;
      const [first] = pair.before;
      const count = old.counts.blocks[first];
      const lost = exits[first] / count;
      counts[block] = count;
      trust[block] = trustIn(pair, evidence);
      if (leaders.has(graph.starts[block])) weights[entryArc(graph, block)] = entries[first];
      // What an exact run lost in a block with a call was thrown, or left by `longjmp`.
      if (lost > 0 && !old.run.metric.sampled && callsAndGoesOn(old.graph, first) && callsAndGoesOn(graph, block)) {
        weights[exitArc(graph, block)] = lost / Math.max(1 - lost, HIDDEN_EXIT);
      }
    });
    weights[entryArc(graph, 0)] = entries[0];
  }
  // A sampled run may have seen a function's loop and never its entry.
  weights[entryArc(graph, 0)] ||= 1;
  counts[network.outside] = weights.slice(entryArc(graph, 0)).reduce((sum, count) => sum + count);
  trust[network.outside] = 1;
  for (const block of blocksWithoutWayOut(graph, weights)) weights[exitArc(graph, block)] = HIDDEN_EXIT;
  return { priors: shares(network, weights), counts, trust };
}

/** A block that has other neighbours than before may be one of several copies, or stand for several. */
function trustIn(pair: BlockPair, { oldVersion, predictor, features }: FlowEvidence): number {
  if (pair.matchedBy === "same function") return TRUST[pair.matchedBy];
  const { old, pairs } = oldVersion!;
  const before = predictor.featuresOf(old).blocks;
  const after = features.blocks;
  const agreement = (way: "predecessors" | "successors", end: number) => {
    const own = before[way][pair.before.at(end)!];
    const theirs = after[way][pair.after.at(end)!];
    const goals = new Set(own.map((near) => pairs.ofBefore[near]));
    const shared = theirs.filter((near) => pairs.ofAfter[near] && goals.has(pairs.ofAfter[near])).length;
    return own.length + theirs.length === 0 ? 1 : shared / Math.max(own.length, theirs.length);
  };
  const disagreement = 1 - (agreement("predecessors", 0) + agreement("successors", -1)) / 2;
  const similarity = dice(bagOf(before, pair.before), bagOf(after, pair.after));
  return TRUST[pair.matchedBy] * similarity * (1 - NEIGHBOURS_PART * disagreement);
}

function bagOf({ bags }: BlockFeatures, chain: readonly number[]): Int32Array {
  return chain.length === 1 ? bags[chain[0]] : Int32Array.from(chain.flatMap((block) => [...bags[block]])).sort();
}

function callsAndGoesOn(graph: FlowGraph, block: number): boolean {
  return hasCall(graph, block) && waysOut(graph, block).length > 0;
}

function blocksWithoutWayOut(graph: FlowGraph, weights: readonly number[]): number[] {
  const leaves = Array.from({ length: graph.blockCount }, (_, block) => weights[exitArc(graph, block)] > 0);
  const pending = leaves.keys().filter((block) => leaves[block]).toArray();
  for (let block; (block = pending.pop()) !== undefined;) {
    for (const edge of graph.incoming(block)) {
      const source = graph.sources[edge];
      if (weights[edge] > 0 && !leaves[source]) {
        leaves[source] = true;
        pending.push(source);
      }
    }
  }
  return leaves.keys().filter((block) => !leaves[block]).toArray();
}
