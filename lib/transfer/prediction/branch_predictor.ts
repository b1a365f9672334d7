/** Guesses how branches without a partner go, from how those of the old run went. */
import type { BranchFeatures } from "./branch_features.ts";
import type { BranchModel } from "./branch_model.ts";
import type { Precedents } from "./precedents.ts";

/**
 * How far a like test in related code overrules what was believed so far, for each of a branch's identities. These and
 * the rest were tuned on the transfer scores of four pairs of Lua releases, of SQLite and of `llvm`.
 */
const PRECEDENT = { particular: [0.4, 0.6, 0.7], plain: [0.2, 0.45, 0.7] };
const LEAST_PROBABILITY = 0.02;
/** Nested loops multiply, so a loop of which nothing is known is taken to be short. */
const LEAST_EXIT = 0.2;
/** No more relatives than this are searched for precedents. */
const MAX_RELATIVES = 64;

/** The probability that a block takes its `takenEdge`. `relatives` are the old functions that its code may come from. */
export function predictBranch(
  model: BranchModel,
  features: BranchFeatures,
  block: number,
  relatives: readonly { precedents: Precedents }[],
): number {
  const test = features.testOf(block);
  const trust = test.isParticular ? PRECEDENT.particular : PRECEDENT.plain;
  let probability = model.probability(features, test);
  const sums = { made: [0, 0, 0], held: [0, 0, 0] };
  for (let n = 0; n < relatives.length && n < MAX_RELATIVES; n++) relatives[n].precedents.addTo(sums, test);
  for (let level = 0; level < trust.length; level++) {
    if (sums.made[level] === 0) continue;
    const held = sums.held[level] / sums.made[level];
    probability += trust[level] * ((test.inversion === 1 ? 1 - held : held) - probability);
  }
  // Most branches go one way nearly always, so the odds are raised to the power of 1.5.
  const against = 1 / probability - 1;
  const sharpened = 1 / (1 + against * Math.sqrt(against));
  const exit = features.loopExit(block);
  const least = exit === 0 ? LEAST_EXIT : LEAST_PROBABILITY;
  const most = 1 - (exit === 1 ? LEAST_EXIT : LEAST_PROBABILITY);
  return Math.min(Math.max(sharpened, least), most);
}
