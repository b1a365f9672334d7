import type { BinaryFunction } from "../../binary/binary_function.ts";
import { BlockLists } from "../../binary/block_lists.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import type { SideName } from "../../stats/sides.ts";
import type { Matching } from "../functions/matching.ts";
import { BlockContents } from "./block_contents.ts";
import type { BlockEvidence } from "./block_pairs.ts";
import { filled } from "./filled.ts";
import { NameTokens } from "./name_tokens.ts";

/** A function with the graph that its run gave it. */
export interface Graphed {
  readonly function: BinaryFunction;
  readonly graph: FlowGraph;
}

/** What pairing knows of a function's blocks: their contents, and their neighbours. */
export class BlockFeatures extends BlockContents {
  readonly graph: FlowGraph;
  readonly #function: BinaryFunction;
  readonly #beyondGlue: number[];
  #successors: BlockLists | undefined;
  #predecessors: BlockLists | undefined;

  constructor({ function: fn, graph }: Graphed, side: SideName, matched: Matching) {
    super(fn, graph, NameTokens.of(matched, side));
    this.graph = graph;
    this.#function = fn;
    this.#beyondGlue = skipGlue(this);
  }

  get codeHash(): number {
    return this.#function.codeHash;
  }

  /** The next blocks, looking through glue, in the order of the edges. */
  get successors(): BlockLists {
    return this.#successors ??= successorsOf(this);
  }

  /** The previous ones. */
  get predecessors(): BlockLists {
    return this.#predecessors ??= reversed(this.successors);
  }

  /** Whether a block holds only nops and a jump, which a different layout would not need. */
  isGlue(block: number): boolean {
    const { edgeStarts } = this.graph;
    return this.exact[block] === 0 && block > 0 && edgeStarts[block + 1] - edgeStarts[block] === 1;
  }

  /** The first block that does something, from this one on. */
  beyondGlue(block: number): number {
    return this.#beyondGlue[block];
  }

  isSwitch(block: number): boolean {
    const { tables } = this.graph.facts;
    return tables.size > 0 && tables.has(this.graph.last(block));
  }

  /** The cases of the switch that ends a block, in the table's order. */
  cases(block: number): number[] {
    const { graph } = this;
    return graph.facts.tables.get(graph.last(block))!.map((start) => this.#beyondGlue[graph.blockOf(start)]);
  }

  /** The `dice` of the bags of a block and of one in another function. */
  similarity(block: number, other: BlockFeatures, otherBlock: number): number {
    return this.valued[block] === other.valued[otherBlock] ? 1 : this.bags.dice(block, other.bags, otherBlock);
  }

  /** No less than `similarity`, from the sizes of the bags alone. */
  mostSimilarity(block: number, other: BlockFeatures, otherBlock: number): number {
    const own = this.bags.size(block);
    const theirs = other.bags.size(otherBlock);
    return own === theirs ? 1 : 2 * Math.min(own, theirs) / (own + theirs);
  }

  /** What a pair is said to rest on: its hashes if they agree, whatever first brought the two together. */
  strongestEvidence(block: number, other: BlockFeatures, otherBlock: number, found: BlockEvidence): BlockEvidence {
    if (this.exact[block] === other.exact[otherBlock]) return "exact";
    return this.loose[block] === other.loose[otherBlock] ? "loose" : found;
  }
}

/** For each block, the first from it on that is not glue; in a loop of glue, one of the loop. */
function skipGlue(side: BlockFeatures): number[] {
  const { blockCount, targets, edgeStarts } = side.graph;
  const goals = filled(blockCount, -1);
  for (let first = 0; first < blockCount; first++) {
    let last = first;
    for (; goals[last] < 0 && side.isGlue(last); last = targets[edgeStarts[last]]) goals[last] = last;
    const goal = goals[last] < 0 ? goals[last] = last : goals[last];
    for (let block = first; block !== last; block = targets[edgeStarts[block]]) goals[block] = goal;
  }
  return goals;
}

function successorsOf(side: BlockFeatures): BlockLists {
  const { blockCount, edgeCount, targets, edgeStarts } = side.graph;
  const starts = filled(blockCount + 1, 0);
  const items = filled(edgeCount, 0);
  let count = 0;
  for (let block = 0; block < blockCount; block++) {
    const end = side.isGlue(block) ? 0 : edgeStarts[block + 1];
    for (let edge = edgeStarts[block]; edge < end; edge++) items[count++] = side.beyondGlue(targets[edge]);
    starts[block + 1] = count;
  }
  return new BlockLists(starts, items);
}

/** For each block, those whose lists have it. */
function reversed(lists: BlockLists): BlockLists {
  const blockCount = lists.starts.length - 1;
  const starts = filled(blockCount + 1, 0);
  const items = filled(lists.starts[blockCount], 0);
  for (let at = 0; at < items.length; at++) starts[lists.items[at]]++;
  for (let block = 1; block <= blockCount; block++) starts[block] += starts[block - 1];
  for (let block = blockCount - 1, at = items.length - 1; at >= 0; at--) {
    while (lists.starts[block] > at) block--;
    items[--starts[lists.items[at]]] = block;
  }
  return new BlockLists(starts, items);
}
