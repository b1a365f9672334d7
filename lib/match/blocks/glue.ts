import type { BlockFeatures } from "./block_features.ts";
import { alone, type BlockPair, type BlockPairs } from "./block_pairs.ts";

/** Glue is paired where it leads from the same block to the same block. `paired` are the old blocks to start from. */
export function pairGlue(pairs: BlockPairs, before: BlockFeatures, after: BlockFeatures, paired: number[]): void {
  const pending = paired.slice();
  for (const source of pending) {
    const pair = pairs.ofBefore[source]!;
    const own = glueAfter(before, pair.before[pair.before.length - 1]);
    const theirs = own && glueAfter(after, pair.after[pair.after.length - 1]);
    if (!theirs) continue;
    const byGoal = new Map<BlockPair | undefined, number>();
    for (const b of theirs.reverse()) byGoal.set(pairs.ofAfter[after.beyondGlue(b)], b);
    for (const a of own) {
      const goal = pairs.ofBefore[before.beyondGlue(a)];
      const b = goal && byGoal.get(goal);
      if (b === undefined || pairs.ofBefore[a] || pairs.ofAfter[b]) continue;
      pairs.add(alone(a), alone(b), before.strongestEvidence(a, after, b, "neighbour"));
      pending.push(a);
    }
  }
}

function glueAfter(side: BlockFeatures, block: number): number[] | undefined {
  const { edgeStarts, targets } = side.graph;
  let glue: number[] | undefined;
  for (let edge = edgeStarts[block]; edge < edgeStarts[block + 1]; edge++) {
    if (side.isGlue(targets[edge])) (glue ??= []).push(targets[edge]);
  }
  return glue;
}
