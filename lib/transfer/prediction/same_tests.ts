import { type BlockSet, floats, integers } from "../flow/scratch.ts";
import { takenEdge } from "./branch_counts.ts";
import type { BranchFeatures } from "./branch_features.ts";
import { KeySlots } from "./key_slots.ts";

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
  const { graph } = features;
  const size = KeySlots.sizeFor(blocks.length);
  const spellings = new KeySlots(integers(size));
  // By spelling: how many tests have it, and the sum of the probabilities that they hold.
  const tests = integers(size);
  const sums = floats(size);
  const heldEdge = (block: number) => graph.edgeStarts[block] + (graph.code.condition(graph.last(block)) & 1);
  for (let n = 0; n < blocks.length; n++) {
    const block = blocks.at(n);
    if (takenEdge(graph, block) < 0) continue;
    const slot = spellings.add(features.spelling(block));
    tests[slot]++;
    sums[slot] += priors[heldEdge(block)];
  }
  for (let n = 0; n < guessed.length; n++) {
    const block = guessed.at(n);
    if (takenEdge(graph, block) < 0) continue;
    const slot = spellings.find(features.spelling(block));
    const others = tests[slot] - 1;
    if (others === 0) continue;
    const held = heldEdge(block);
    const failed = 2 * graph.edgeStarts[block] + 1 - held;
    const own = logOdds(priors[held]);
    if (Math.abs(own) > MAX_LOG_ODDS) continue;
    const moved = own + (logOdds(sums[slot] / tests[slot]) - own) * POOLING.most * others / (others + POOLING.halfAt);
    priors[held] = 1 / (1 + Math.exp(-moved));
    priors[failed] = 1 - priors[held];
  }
}

function logOdds(probability: number): number {
  return Math.log(Math.max(probability, LEAST_PROBABILITY) / Math.max(1 - probability, LEAST_PROBABILITY));
}
