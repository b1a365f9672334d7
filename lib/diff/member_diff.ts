import { Flow } from "../arch/instructions.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { alignInstructions, instructionsOf } from "../match/blocks/align.ts";
import { alone, type BlockPair, type BlockPairs } from "../match/blocks/block_pairs.ts";
import { matchBlocks } from "../match/blocks/match_blocks.ts";
import { missingLeaders } from "../match/blocks/same_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import { isSameCallee } from "../match/functions/same_code.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { Status } from "./rows.ts";

/** Blocks that make one row: a pair, or a block that only one side has. */
export interface BlockGroup {
  readonly before: readonly number[];
  readonly after: readonly number[];
  readonly matchedBy: BlockPair["matchedBy"] | null;
}

/** Edges that make one row; -1 on a side that lacks it. */
export interface EdgePair {
  readonly before: number;
  readonly after: number;
}

/** Instructions side by side; -1 on a side that lacks it. */
export interface AlignedInstructions {
  readonly before: number;
  readonly after: number;
  readonly same: boolean;
}

const NONE: readonly number[] = [];

/** One old function and one new one, either of which may be missing, block by block. */
export class MemberDiff {
  readonly before: FunctionCosts | undefined;
  readonly after: FunctionCosts | undefined;
  readonly pairs: BlockPairs | undefined;
  /** Every block of both sides once: in the new function's order, then those that were removed. */
  readonly blocks: BlockGroup[] = [];
  readonly #matching: Matching;

  constructor(before: FunctionCosts | undefined, after: FunctionCosts | undefined, matching: Matching) {
    if (before && after && before.function.codeHash === after.function.codeHash) {
      [before, after] = [
        before.splitAt(missingLeaders(after.graph, before.graph)),
        after.splitAt(missingLeaders(before.graph, after.graph)),
      ];
    }
    this.before = before;
    this.after = after;
    this.#matching = matching;
    this.pairs = before && after && matchBlocks(before, after, matching);
    for (let block = 0; after && block < after.graph.blockCount; block++) {
      const pair = this.pairs?.ofAfter[block];
      if (!pair || pair.after[0] === block) {
        this.blocks.push(pair ?? { before: NONE, after: alone(block), matchedBy: null });
      }
    }
    for (let block = 0; before && block < before.graph.blockCount; block++) {
      if (!this.pairs?.ofBefore[block]) this.blocks.push({ before: alone(block), after: NONE, matchedBy: null });
    }
  }

  status(group: BlockGroup): Status {
    if (!group.matchedBy) return group.after.length > 0 ? "added" : "removed";
    const before = realInstructions(this.before!, group.before);
    const after = realInstructions(this.after!, group.after);
    return before.length === after.length && before.every((i, n) => this.#isSame(i, after[n])) ? "same" : "changed";
  }

  /** Every edge of both sides once. Edges are paired when both of their ends are. */
  edges(): EdgePair[] {
    const { before, after, pairs } = this;
    const edges: EdgePair[] = [];
    const taken = new Set<number>();
    for (let edge = 0; after && edge < after.graph.edgeCount; edge++) {
      const target = after.graph.targets[edge];
      const from = pairs?.ofAfter[after.graph.sources[edge]];
      const to = pairs?.ofAfter[target];
      const partner = from && to && to.after[0] === target
        ? from.before.map((source) => before!.graph.edge(source, to.before[0])).find((other) =>
          other >= 0 && !taken.has(other)
        ) ?? -1
        : -1;
      taken.add(partner);
      edges.push({ before: partner, after: edge });
    }
    for (let edge = 0; before && edge < before.graph.edgeCount; edge++) {
      if (!taken.has(edge)) edges.push({ before: edge, after: -1 });
    }
    return edges;
  }

  /** The instructions of a group side by side, nops too. */
  align(group: BlockGroup): AlignedInstructions[] {
    // A side that is missing has no blocks in any group.
    const old = (this.before ?? this.after!).graph;
    const current = (this.after ?? this.before!).graph;
    const before = instructionsOf(old, group.before);
    const after = instructionsOf(current, group.after);
    const isNop = ({ code }: FlowGraph, i: number) => i < 0 || code.flow(i) === Flow.Nop;
    return alignInstructions(old.code, before, current.code, after).map(([i, j]) => ({
      before: i,
      after: j,
      same: (isNop(old, i) && isNop(current, j)) || (i >= 0 && j >= 0 && this.#isSame(i, j)),
    }));
  }

  #isSame(i: number, j: number): boolean {
    const before = this.before!.function;
    const after = this.after!.function;
    return before.code.hash(i) === after.code.hash(j) &&
      (before.code.flow(i) < Flow.Call || before.isPlt || isSameCallee(before, i, after, j, this.#matching));
  }
}

function realInstructions(fn: FunctionCosts, blocks: readonly number[]): number[] {
  return instructionsOf(fn.graph, blocks).filter((i) => fn.graph.code.flow(i) !== Flow.Nop);
}
