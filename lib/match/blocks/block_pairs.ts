import type { FlowGraph } from "../../binary/flow_graph.ts";

/** The evidence by which two blocks were paired, strongest first. */
export type BlockEvidence = "same function" | "exact" | "loose" | "anchor" | "neighbour";

/** Blocks that stand for each other. Several on one side are a chain that the other side has as one block. */
export interface BlockPair {
  readonly before: number[];
  readonly after: number[];
  readonly matchedBy: BlockEvidence;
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

  add(before: number, after: number, matchedBy: BlockEvidence): BlockPair {
    return this.ofBefore[before] = this.ofAfter[after] = { before: [before], after: [after], matchedBy };
  }

  /** The same pairs, with the sides swapped. */
  mirrored(): BlockPairs {
    const mirror = new BlockPairs(this.after, this.before);
    this.ofAfter.forEach((pair, block) => {
      if (pair?.after[0] !== block) return;
      const swapped = { before: pair.after, after: pair.before, matchedBy: pair.matchedBy };
      for (const block of swapped.before) mirror.ofBefore[block] = swapped;
      for (const block of swapped.after) mirror.ofAfter[block] = swapped;
    });
    return mirror;
  }
}
