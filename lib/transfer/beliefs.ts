/** What the old run says about the flow in a new function. */
import type { BlockLists } from "../binary/block_lists.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { BlockEvidence, BlockPair, BlockPairs } from "../match/blocks/block_pairs.ts";
import { hasCall } from "../run/counts.ts";
import type { FlowEvidence } from "./evidence.ts";
import { type Beliefs, UNKNOWN } from "./flow/fit_flow.ts";
import { countWaysOut, entryArc, exitArc, type FlowNetwork, imbalances, shares } from "./flow/network.ts";
import { blocksWithoutWayOut } from "./flow/reach.ts";
import { floats } from "./flow/scratch.ts";
import type { Priors } from "./priors.ts";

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

/** The weights of the entries, and of hidden exits, are added to the priors'. */
export function gatherBeliefs(
  network: FlowNetwork,
  { blocks: open, weights }: Priors,
  evidence: FlowEvidence,
): Beliefs {
  const { oldVersion, features: { blocks } } = evidence;
  const { graph } = blocks;
  const counts = floats(network.outside + 1).fill(UNKNOWN);
  const trust = floats(counts.length);
  if (oldVersion) {
    const { old: { costs: old }, pairs } = oldVersion;
    const { entries, exits } = imbalances(old.counts);
    const leaders = new Set(graph.facts.leaders);
    for (let n = 0; n < open.length; n++) {
      const block = open.at(n);
      const pair = pairs.ofAfter[block];
      if (pair?.after[0] !== block || blocks.isGlue(block)) continue;
      const first = pair.before[0];
      const count = old.counts.blocks[first];
      const lost = exits[first] / count;
      counts[block] = count;
      trust[block] = trustIn(pair, evidence);
      if (leaders.size > 0 && leaders.has(graph.starts[block])) weights[entryArc(graph, block)] = entries[first];
      // What an exact run lost in a block with a call was thrown, or left by `longjmp`.
      if (lost > 0 && !old.run.metric.sampled && callsAndGoesOn(old.graph, first) && callsAndGoesOn(graph, block)) {
        weights[exitArc(graph, block)] = lost / Math.max(1 - lost, HIDDEN_EXIT);
      }
    }
    weights[entryArc(graph, 0)] = entries[0];
  }
  // A sampled run may have seen a function's loop and never its entry.
  weights[entryArc(graph, 0)] ||= 1;
  counts[network.outside] = weights.subarray(entryArc(graph, 0)).reduce((sum, count) => sum + count);
  trust[network.outside] = 1;
  const trapped = blocksWithoutWayOut(graph, open, weights);
  for (let n = 0; n < trapped.length; n++) weights[exitArc(graph, trapped.at(n))] = HIDDEN_EXIT;
  return { priors: shares(network, weights), counts, trust };
}

/** A block that has other neighbours than before may be one of several copies, or stand for several. */
function trustIn(pair: BlockPair, { oldVersion, features }: FlowEvidence): number {
  if (pair.matchedBy === "same function") return TRUST[pair.matchedBy];
  const { old: { features: { blocks: before } }, pairs } = oldVersion!;
  const after = features.blocks;
  const behind = agreement(pairs, before.predecessors, pair.before[0], after.predecessors, pair.after[0]);
  const last = pair.before[pair.before.length - 1];
  const ahead = agreement(pairs, before.successors, last, after.successors, pair.after[pair.after.length - 1]);
  const disagreement = 1 - (behind + ahead) / 2;
  const similarity = pair.before.length + pair.after.length === 2
    ? before.similarity(pair.before[0], after, pair.after[0])
    : before.bags.diceOfChains(pair.before, after.bags, pair.after);
  return TRUST[pair.matchedBy] * similarity * (1 - NEIGHBOURS_PART * disagreement);
}

/** The share of two blocks' neighbours that are paired with each other. */
function agreement(pairs: BlockPairs, own: BlockLists, a: number, theirs: BlockLists, b: number): number {
  let shared = 0;
  for (let at = theirs.starts[b]; at < theirs.starts[b + 1]; at++) {
    const olds = pairs.ofAfter[theirs.items[at]]?.before;
    let n = 0;
    while (olds && n < olds.length && !own.has(a, olds[n])) n++;
    if (olds && n < olds.length) shared++;
  }
  return own.length(a) + theirs.length(b) === 0 ? 1 : shared / Math.max(own.length(a), theirs.length(b));
}

function callsAndGoesOn(graph: FlowGraph, block: number): boolean {
  return hasCall(graph, block) && countWaysOut(graph, block) > 0;
}
