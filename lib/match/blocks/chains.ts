import type { BlockFeatures } from "./block_features.ts";
import { alone, type BlockPairs } from "./block_pairs.ts";

/** How much more alike a pair must get for a further block to count as a part of it. */
const MIN_GAIN = 0.1;

/** Where one side has as several blocks what the other has as one, adds the unpaired parts to the pair. With `counts`, only where the old block has one. */
export function joinChains(
  pairs: BlockPairs,
  before: BlockFeatures,
  after: BlockFeatures,
  counts?: ArrayLike<number>,
): void {
  for (let block = 0; block < pairs.ofBefore.length; block++) {
    const pair = pairs.ofBefore[block];
    if (!pair || counts?.[block] === 0 || pair.matchedBy === "exact" || pair.before.length + pair.after.length > 2) {
      continue;
    }
    const partner = pair.after[0];
    const parts = chainFrom(partner, after, pairs.ofAfter, before, block);
    const oldParts = parts ? undefined : chainFrom(block, before, pairs.ofBefore, after, partner);
    if (parts ?? oldParts) pairs.add(oldParts ?? pair.before, parts ?? pair.after, pair.matchedBy);
  }
}

/** The blocks around `first` that together are more like the other side's `whole` than it alone; nothing if none are. */
function chainFrom(
  first: number,
  side: BlockFeatures,
  partners: BlockPairs["ofBefore"],
  otherSide: BlockFeatures,
  whole: number,
): readonly number[] | undefined {
  let chain: readonly number[] = alone(first);
  let longer = longerChains(chain, side, partners);
  if (!longer) return undefined;
  let likeness = side.similarity(first, otherSide, whole);
  while (longer && likeness + MIN_GAIN <= 1) {
    let best = chain;
    let most = -1;
    for (const candidate of longer) {
      const own = side.bags.diceOfChains(candidate, otherSide.bags, alone(whole));
      if (own > most) best = candidate;
      most = Math.max(most, own);
    }
    if (most - likeness < MIN_GAIN) break;
    chain = best;
    likeness = most;
    longer = longerChains(chain, side, partners);
  }
  return chain.length > 1 ? chain : undefined;
}

/** The chain with each unpaired block that could come before it or after it; nothing if none could. */
function longerChains(
  chain: readonly number[],
  { predecessors, successors }: BlockFeatures,
  partners: BlockPairs["ofBefore"],
): number[][] | undefined {
  const first = chain[0];
  const last = chain[chain.length - 1];
  let longer: number[][] | undefined;
  if (first > 0 && predecessors.length(first) === 1) {
    const earlier = predecessors.items[predecessors.starts[first]];
    if (!partners[earlier] && !chain.includes(earlier)) longer = [[earlier, ...chain]];
  }
  for (let at = successors.starts[last]; successors.length(last) <= 2 && at < successors.starts[last + 1]; at++) {
    const later = successors.items[at];
    if (later === 0 || predecessors.length(later) > 1 || partners[later] || chain.includes(later)) continue;
    (longer ??= []).push([...chain, later]);
  }
  return longer;
}
