import { dice } from "../functions/tokens.ts";
import type { BlockFeatures } from "./block_features.ts";
import type { BlockPairs } from "./block_pairs.ts";

/** How much more alike a pair must get for a further block to count as a part of it. */
const MIN_GAIN = 0.1;

/** Where one side has as several blocks what the other has as one, adds the unpaired parts to the pair. */
export function joinChains(pairs: BlockPairs, before: BlockFeatures, after: BlockFeatures): void {
  for (let block = 0; block < pairs.ofBefore.length; block++) {
    const pair = pairs.ofBefore[block];
    if (!pair || pair.matchedBy === "exact" || pair.before.length + pair.after.length > 2) continue;
    const [partner] = pair.after;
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
): number[] | undefined {
  const { predecessors, successors } = side;
  const isOnlyWayInto = (block: number) => block > 0 && predecessors.length(block) === 1;
  let likeness = side.similarity(first, otherSide, whole);
  let chain = [first];
  let wholeBag: number[] | undefined;
  while (likeness + MIN_GAIN <= 1) {
    const last = chain.at(-1)!;
    const isFree = (block: number) => !partners[block] && !chain.includes(block);
    const earlier = isOnlyWayInto(chain[0]) ? predecessors.of(chain[0]).filter(isFree) : [];
    const later = successors.length(last) <= 2
      ? successors.of(last).filter((next) => isOnlyWayInto(next) && isFree(next))
      : [];
    if (earlier.length + later.length === 0) break;
    const [best] = [...earlier.map((block) => [block, ...chain]), ...later.map((block) => [...chain, block])]
      .map((longer) => ({ longer, likeness: dice(side.bag(longer), wholeBag ??= otherSide.bag([whole])) }))
      .sort((a, b) => b.likeness - a.likeness);
    if (best.likeness - likeness < MIN_GAIN) break;
    chain = best.longer;
    likeness = best.likeness;
  }
  return chain.length > 1 ? chain : undefined;
}
