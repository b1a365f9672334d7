/** What the old run says about the flow in a new function. */
import type { BlockLists } from "../binary/block_lists.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { BlockEvidence, BlockPair, BlockPairs } from "../match/blocks/block_pairs.ts";
import { dice } from "../match/functions/tokens.ts";
import { hasCall } from "../run/counts.ts";
import type { FlowEvidence } from "./evidence.ts";
import type { Beliefs } from "./fit_flow.ts";
import { entryArc, exitArc, type FlowNetwork, hasWayOut, imbalances, shares, zeros } from "./network.ts";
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
  const disagreement = 1 - (
        agreement(pairs, before.predecessors, pair.before[0], after.predecessors, pair.after[0]) +
        agreement(
          pairs,
          before.successors,
          pair.before[pair.before.length - 1],
          after.successors,
          pair.after[pair.after.length - 1],
        )
      ) / 2;
  const similarity = pair.before.length + pair.after.length === 2
    ? before.similarity(pair.before[0], after, pair.after[0])
    : dice(before.bag(pair.before), after.bag(pair.after));
  return TRUST[pair.matchedBy] * similarity * (1 - NEIGHBOURS_PART * disagreement);
}

/** The share of two blocks' neighbours that are paired with each other. */
function agreement(pairs: BlockPairs, own: BlockLists, a: number, theirs: BlockLists, b: number): number {
  let shared = 0;
  for (let at = theirs.starts[b]; at < theirs.starts[b + 1]; at++) {
    if (pairs.ofAfter[theirs.items[at]]?.before.some((near) => own.has(a, near))) shared++;
  }
  return own.length(a) + theirs.length(b) === 0 ? 1 : shared / Math.max(own.length(a), theirs.length(b));
}

function callsAndGoesOn(graph: FlowGraph, block: number): boolean {
  return hasCall(graph, block) && hasWayOut(graph, block);
}

function blocksWithoutWayOut(graph: FlowGraph, weights: readonly number[]): number[] {
  const { starts, items } = graph.incomingEdges;
  const leaves = new Array<boolean>(graph.blockCount).fill(false);
  const pending: number[] = [];
  const reach = (block: number) => {
    leaves[block] = true;
    pending.push(block);
  };
  for (let block = 0; block < graph.blockCount; block++) if (weights[exitArc(graph, block)] > 0) reach(block);
  for (let n = 0; n < pending.length; n++) {
    for (let at = starts[pending[n]]; at < starts[pending[n] + 1]; at++) {
      if (weights[items[at]] > 0 && !leaves[graph.sources[items[at]]]) reach(graph.sources[items[at]]);
    }
  }
  return pending.length === leaves.length ? [] : leaves.keys().filter((block) => !leaves[block]).toArray();
}
