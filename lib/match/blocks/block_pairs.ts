import type { FlowGraph } from "../../binary/flow_graph.ts";

/** The evidence by which two blocks were paired, strongest first. */
export type BlockEvidence = "same function" | "exact" | "loose" | "anchor" | "neighbour";

/** Blocks that stand for each other. Several on one side are a chain that the other side has as one block. */
export interface BlockPair {
  readonly before: readonly number[];
  readonly after: readonly number[];
  readonly matchedBy: BlockEvidence;
}

const singles: (readonly number[])[] = [];

/** The list of just one block. These are shared, as a large diff would otherwise hold millions. */
export function alone(block: number): readonly number[] {
  while (singles.length <= block) singles.push([singles.length]);
  return singles[block];
}

/** Which block of one graph is which of another. */
export class BlockPairs {
  readonly before: FlowGraph;
  readonly after: FlowGraph;
  /** By block of `before`. */
  readonly ofBefore: (BlockPair | undefined)[];
  /** By block of `after`. */
  readonly ofAfter: (BlockPair | undefined)[];

  constructor(before: FlowGraph, after: FlowGraph) {
    this.before = before;
    this.after = after;
    this.ofBefore = new Array(before.blockCount).fill(undefined);
    this.ofAfter = new Array(after.blockCount).fill(undefined);
  }

  /** It replaces the pairs that any of its blocks were in. */
  add(before: readonly number[], after: readonly number[], matchedBy: BlockEvidence): void {
    const pair = { before, after, matchedBy };
    for (let n = 0; n < before.length; n++) this.ofBefore[before[n]] = pair;
    for (let n = 0; n < after.length; n++) this.ofAfter[after[n]] = pair;
  }

  /** The same pairs, with the sides swapped. */
  mirrored(): BlockPairs {
    const mirror = new BlockPairs(this.after, this.before);
    for (let block = 0; block < this.ofAfter.length; block++) {
      const pair = this.ofAfter[block];
      if (pair?.after[0] === block) mirror.add(pair.after, pair.before, pair.matchedBy);
    }
    return mirror;
  }
}
