import type { Matching } from "../functions/matching.ts";
import { BlockFeatures, type Graphed } from "./block_features.ts";
import type { BlockPairs } from "./block_pairs.ts";
import { Pairer } from "./pairer.ts";
import { pairSameFunction } from "./same_function.ts";

export function matchBlocks(before: Graphed, after: Graphed, matched: Matching): BlockPairs {
  if (before.function.codeHash === after.function.codeHash) return pairSameFunction(before.graph, after.graph);
  return matchChangedBlocks(new BlockFeatures(before, "before", matched), new BlockFeatures(after, "after", matched));
}

export function matchChangedBlocks(before: BlockFeatures, after: BlockFeatures): BlockPairs {
  // Ties are broken by the first side's order, and swapping the builds must not change the pairs.
  const isSwapped = before.codeHash > after.codeHash;
  return isSwapped ? new Pairer(after, before).run().mirrored() : new Pairer(before, after).run();
}

/** The same with less work: only the old blocks with a count vouch for their neighbours, so cold code has few pairs. */
export function matchExecutedBlocks(
  before: BlockFeatures,
  after: BlockFeatures,
  counts: ArrayLike<number>,
): BlockPairs {
  return new Pairer(before, after, counts).run();
}
