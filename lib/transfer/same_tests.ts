import { type BranchFeatures, takenEdge } from "./branch_features.ts";
import type { BlockSet } from "./scratch.ts";

/** How far a guess moves towards the mean of very many like tests, and with how many others it moves half as far. */
const POOLING = { most: 0.8, halfAt: 3 };
/** A guess with log-odds beyond these rests on what the ways lead to, which says more than like tests do. */
const MAX_LOG_ODDS = 4.5;
const LEAST_PROBABILITY = 1e-9;

/**
 * A test that a function repeats, as a macro's or an inlined function's is, tends to go one way everywhere. This moves
 * the `guessed` priors towards those of the `blocks` with the very same test.
 */
export function poolSameTests(
  priors: Float64Array,
  features: BranchFeatures,
  blocks: BlockSet,
  guessed: BlockSet,
): void {
  const { graph } = features.blocks;
  const held = (block: number) => graph.edgeStarts[block] + features.inversion(block);
  const failed = (block: number) => graph.edgeStarts[block] + 1 - features.inversion(block);
  const branches: number[] = [];
  for (let n = 0; n < blocks.length; n++) if (takenEdge(graph, blocks.at(n)) >= 0) branches.push(blocks.at(n));
  for (const alike of Map.groupBy(branches, (block) => features.spelling(block)).values()) {
    const others = alike.length - 1;
    if (others === 0) continue;
    const mean = logOdds(alike.reduce((sum, block) => sum + priors[held(block)], 0) / alike.length);
    for (const block of alike) {
      const own = logOdds(priors[held(block)]);
      if (!guessed.has(block) || Math.abs(own) > MAX_LOG_ODDS) continue;
      const moved = own + (mean - own) * POOLING.most * others / (others + POOLING.halfAt);
      priors[held(block)] = 1 / (1 + Math.exp(-moved));
      priors[failed(block)] = 1 / (1 + Math.exp(moved));
    }
  }
}

function logOdds(probability: number): number {
  return Math.log(Math.max(probability, LEAST_PROBABILITY) / Math.max(1 - probability, LEAST_PROBABILITY));
}
