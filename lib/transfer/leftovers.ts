/**
 * Counts for blocks that have no partner. Code that was duplicated, merged or rearranged still does the same things
 * about as often: a callee is called, and a field compared, as many times by the new leftover blocks as by the old.
 */
import { Flow } from "../arch/instructions.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import { isIncidental, operation, token, valueToken } from "../match/tokens.ts";
import type { Precursor } from "./beliefs.ts";
import type { Beliefs } from "./fit_flow.ts";
import { T } from "./tune.ts";

const WEIGHTS = { anchor: T("wa", 2), value: T("wv", 1), sequence: T("ws", 0.5) };
const MAX_TRUST = T("lt", 0.6), HALF = T("half", 1), MIN = T("lmin", 0.3);

interface Usage {
  blocks: number;
  count: number;
}

function marksOf(side: BlockFeatures, block: number): Map<number, number> {
  const { graph } = side, { code } = graph, marks = new Map<number, number>();
  for (let i = graph.starts[block], previous = 0; i <= graph.last(block); i++) {
    if (isIncidental(code, i)) continue;
    const value = valueToken(code, i), own = value || operation(code, i);
    if (value) marks.set(value, WEIGHTS.value);
    if (previous) marks.set(token(previous, own), WEIGHTS.sequence);
    previous = own;
  }
  for (const anchor of side.anchors[block]) marks.set(anchor, WEIGHTS.anchor);
  return marks;
}

export function withLeftovers(
  beliefs: Beliefs,
  { old, pairs }: Precursor,
  before: BlockFeatures,
  after: BlockFeatures,
  blocks: readonly number[],
): Beliefs {
  const usages = (side: BlockFeatures, partners: readonly unknown[], counts: readonly number[]) => {
    const sums = new Map<number, Usage>();
    partners.forEach((partner, block) => {
      for (const mark of partner ? [] : marksOf(side, block).keys()) {
        const sum = sums.getOrInsert(mark, { blocks: 0, count: 0 });
        sum.blocks++, sum.count += counts[block] + 0.01;
      }
    });
    return sums;
  };
  const theirs = usages(before, pairs.ofBefore, old.counts.blocks), own = usages(after, pairs.ofAfter, blocks);
  const counts = [...beliefs.counts], trust = [...beliefs.trust];
  pairs.ofAfter.forEach((pair, block) => {
    if (pair) return;
    const votes: [ratio: number, weight: number][] = [];
    let total = 0;
    for (const [mark, weight] of marksOf(after, block)) {
      const was = theirs.get(mark), is = own.get(mark)!;
      if (!was) continue;
      const w = weight * (Math.min(was.blocks, is.blocks) / Math.max(was.blocks, is.blocks)) ** T("pa", 1) /
        is.blocks ** T("pb", 0.5);
      votes.push([was.count / is.count, w]), total += w;
    }
    if (total < MIN) return;
    let seen = 0;
    const [median] = votes.sort((a, b) => a[0] - b[0]).find(([, weight]) => (seen += weight) >= total / 2)!;
    counts[block] = (blocks[block] + 0.01) * median, trust[block] = MAX_TRUST * total / (total + HALF);
  });
  return { ...beliefs, counts, trust };
}
