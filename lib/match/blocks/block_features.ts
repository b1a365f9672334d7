import { Flow, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { BlockLists } from "../../binary/block_lists.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import { mix } from "../../io/hash.ts";
import type { SideName } from "../../stats/sides.ts";
import type { Matching } from "../functions/matching.ts";
import { isIncidental, operation, token, valueToken } from "../functions/tokens.ts";
import type { BlockEvidence } from "./block_pairs.ts";
import { NameTokens } from "./name_tokens.ts";

/** A function with the graph that its run gave it. */
export interface Graphed {
  readonly function: BinaryFunction;
  readonly graph: FlowGraph;
}

/** Constants below this are too common to identify a block. */
const MIN_ANCHOR_CONSTANT = 16;
/** A shared callee or string counts as much as this many shared operations. */
const ANCHOR_WEIGHT = 4;

/** A bag of up to this many tokens is sorted by insertion. */
const SHORT_BAG = 32;

let scratch = new Int32Array(1024);

/** What pairing knows of a function's blocks. No hash depends on the layout, or on which way a branch is written. */
export class BlockFeatures {
  readonly graph: FlowGraph;
  readonly codeHash: number;
  /** The instructions, with their registers and callees. */
  readonly exact: number[];
  /** The operations with their constants and field offsets, in any order and with any registers. */
  readonly valued: number[];
  /** The operations alone, in any order. */
  readonly loose: number[];
  /** The number of instructions that are not incidental. */
  readonly weights: number[];
  /** Callees, strings and larger constants. */
  readonly anchors: BlockLists;
  /** The next and the previous blocks, looking through glue. Successors keep the order of the edges. */
  readonly successors: BlockLists;
  readonly predecessors: BlockLists;
  /** The bags of tokens, end to end. Most are never compared, so each is sorted when it first is. */
  readonly #tokens: Int32Array;
  readonly #bagStarts: number[];
  readonly #isSorted: boolean[];
  readonly #isGlue: boolean[];
  readonly #beyondGlue: number[];

  constructor({ function: fn, graph }: Graphed, side: SideName, matched: Matching) {
    const { code, blockCount, starts, edgeStarts } = graph;
    this.graph = graph;
    this.codeHash = fn.codeHash;
    this.exact = new Array(blockCount).fill(0);
    this.valued = this.exact.slice();
    this.loose = this.exact.slice();
    this.weights = this.exact.slice();
    this.#bagStarts = new Array(blockCount + 1).fill(0);
    this.#isSorted = new Array(blockCount).fill(false);
    this.#isGlue = this.#isSorted.slice();
    const anchorStarts = this.#bagStarts.slice();
    const anchors: number[] = [];
    if (scratch.length < code.length * (2 + ANCHOR_WEIGHT)) scratch = new Int32Array(code.length * (2 + ANCHOR_WEIGHT));
    const tokens = scratch;
    const names = NameTokens.of(matched, side);
    let end = 0;
    for (let block = 0; block < blockCount; block++) {
      let exact = 0;
      let valued = 0;
      let loose = 0;
      let weight = 0;
      let hasCopy = false;
      for (let i = starts[block]; i < starts[block + 1]; i++) {
        if (code.isCopy(i)) {
          exact = mix(exact, code.hash(i));
          hasCopy = true;
        }
        if (isIncidental(code, i)) continue;
        const kind = operation(code, i);
        const operand = code.operand(i);
        const value = valueToken(code, i);
        const name = operand < Operand.Address ? 0 : names.at(fn, i);
        exact = mix(mix(exact, code.flow(i) === Flow.Branch ? kind : code.hash(i)), name);
        const plain = token(kind, 0);
        valued = valued + (value === name ? plain : token(kind, value ^ name)) | 0;
        loose = loose + (name ? token(kind, name) : plain) | 0;
        weight++;
        tokens[end++] = plain;
        if (value) tokens[end++] = value;
        if (name) anchors.push(name);
        for (let n = 0; name && n < ANCHOR_WEIGHT; n++) tokens[end++] = name;
        if (operand === Operand.Immediate && Math.abs(code.value(i)) >= MIN_ANCHOR_CONSTANT) anchors.push(value);
      }
      this.exact[block] = exact;
      this.valued[block] = valued;
      this.loose[block] = loose;
      this.weights[block] = weight;
      this.#isGlue[block] = block > 0 && weight === 0 && !hasCopy && edgeStarts[block + 1] - edgeStarts[block] === 1;
      this.#bagStarts[block + 1] = end;
      anchorStarts[block + 1] = anchors.length;
    }
    this.#tokens = tokens.slice(0, end);
    this.anchors = new BlockLists(anchorStarts, anchors);
    this.#beyondGlue = skipGlue(graph, this.#isGlue);
    const sources: number[] = [];
    const targets: number[] = [];
    for (let edge = 0; edge < graph.edgeCount; edge++) {
      if (this.#isGlue[graph.sources[edge]]) continue;
      sources.push(graph.sources[edge]);
      targets.push(this.#beyondGlue[graph.targets[edge]]);
    }
    this.successors = BlockLists.grouped(blockCount, sources, targets);
    this.predecessors = BlockLists.grouped(blockCount, targets, sources);
  }

  /** Whether a block holds only nops and a jump, which a different layout would not need. */
  isGlue(block: number): boolean {
    return this.#isGlue[block];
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

  /** The sorted tokens of some blocks together. */
  bag(blocks: readonly number[]): number[] {
    let bag: number[] = [];
    for (const block of blocks) {
      const merged: number[] = [];
      let next = 0;
      for (let at = this.#sortedStart(block); at < this.#bagStarts[block + 1]; at++) {
        while (next < bag.length && bag[next] < this.#tokens[at]) merged.push(bag[next++]);
        merged.push(this.#tokens[at]);
      }
      while (next < bag.length) merged.push(bag[next++]);
      bag = merged;
    }
    return bag;
  }

  /** The `dice` of the bags of a block and of one in another function. */
  similarity(block: number, other: BlockFeatures, otherBlock: number): number {
    if (this.exact[block] === other.exact[otherBlock]) return 1;
    const a = this.#tokens;
    const b = other.#tokens;
    const aEnd = this.#bagStarts[block + 1];
    const bEnd = other.#bagStarts[otherBlock + 1];
    let i = this.#sortedStart(block);
    let j = other.#sortedStart(otherBlock);
    const size = aEnd - i + bEnd - j;
    let shared = 0;
    while (i < aEnd && j < bEnd) {
      const own = a[i];
      const theirs = b[j];
      if (own === theirs) shared++;
      if (own <= theirs) i++;
      if (own >= theirs) j++;
    }
    return size === 0 ? 1 : 2 * shared / size;
  }

  /** No less than `similarity`, from the sizes of the bags alone. */
  mostSimilarity(block: number, other: BlockFeatures, otherBlock: number): number {
    const own = this.#bagStarts[block + 1] - this.#bagStarts[block];
    const theirs = other.#bagStarts[otherBlock + 1] - other.#bagStarts[otherBlock];
    return own === theirs || this.exact[block] === other.exact[otherBlock]
      ? 1
      : 2 * Math.min(own, theirs) / (own + theirs);
  }

  /** What a pair is said to rest on: its hashes if they agree, whatever first brought the two together. */
  strongestEvidence(block: number, other: BlockFeatures, otherBlock: number, found: BlockEvidence): BlockEvidence {
    if (this.exact[block] === other.exact[otherBlock]) return "exact";
    return this.loose[block] === other.loose[otherBlock] ? "loose" : found;
  }

  #sortedStart(block: number): number {
    const start = this.#bagStarts[block];
    if (this.#isSorted[block]) return start;
    this.#isSorted[block] = true;
    const end = this.#bagStarts[block + 1];
    const tokens = this.#tokens;
    if (end - start > SHORT_BAG) tokens.subarray(start, end).sort();
    for (let next = start + 1; next < end; next++) {
      const moved = tokens[next];
      let at = next;
      for (; at > start && tokens[at - 1] > moved; at--) tokens[at] = tokens[at - 1];
      tokens[at] = moved;
    }
    return start;
  }
}

/** For each block, the first from it on that is not glue; in a loop of glue, one of the loop. */
function skipGlue({ blockCount, targets, edgeStarts }: FlowGraph, isGlue: readonly boolean[]): number[] {
  const goals = new Array<number>(blockCount).fill(-1);
  for (let first = 0; first < blockCount; first++) {
    let last = first;
    for (; goals[last] < 0 && isGlue[last]; last = targets[edgeStarts[last]]) goals[last] = last;
    const goal = goals[last] < 0 ? goals[last] = last : goals[last];
    for (let block = first; block !== last; block = targets[edgeStarts[block]]) goals[block] = goal;
  }
  return goals;
}
