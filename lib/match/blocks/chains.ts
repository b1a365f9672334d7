import { dice } from "../functions/tokens.ts";
import type { BlockFeatures } from "./block_features.ts";
import type { BlockPair, BlockPairs } from "./block_pairs.ts";

/** How much more alike a pair must get for a further block to count as a part of it. */
const MIN_GAIN = 0.1;

/** Where one side has as several blocks what the other has as one, adds the unpaired parts to the pair. */
export function joinChains(pairs: BlockPairs, before: BlockFeatures, after: BlockFeatures): void {
  for (const pair of new Set(pairs.ofBefore)) {
    if (!pair || pair.matchedBy === "exact") continue;
    if (!extend(pair, pair.after, after, pairs.ofAfter, before.bags[pair.before[0]])) {
      extend(pair, pair.before, before, pairs.ofBefore, after.bags[pair.after[0]]);
    }
  }
}

function extend(
  pair: BlockPair,
  chain: number[],
  side: BlockFeatures,
  partners: BlockPairs["ofBefore"],
  whole: Int32Array,
): boolean {
  let bag = side.bags[chain[0]];
  const isOnlyWayInto = (block: number) => block > 0 && side.predecessors[block].length === 1;
  for (;;) {
    const earlier = isOnlyWayInto(chain[0]) ? side.predecessors[chain[0]] : [];
    const later = side.successors[chain.at(-1)!].length <= 2
      ? side.successors[chain.at(-1)!].filter(isOnlyWayInto)
      : [];
    const [best] = [...earlier, ...later].filter((block) => !partners[block]).map((block) => {
      const joined = Int32Array.from([...bag, ...side.bags[block]]).sort();
      return { block, joined, gain: dice(joined, whole) - dice(bag, whole) };
    }).sort((a, b) => b.gain - a.gain);
    if (!best || best.gain < MIN_GAIN) return chain.length > 1;
    if (earlier.includes(best.block)) chain.unshift(best.block);
    else chain.push(best.block);
    partners[best.block] = pair;
    bag = best.joined;
  }
}
