import { Flow, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import { mix } from "../../io/hash.ts";
import type { SideName } from "../../stats/sides.ts";
import type { Matching } from "../functions/matching.ts";
import { calleeToken, isIncidental, operation, stringToken, token, valueToken } from "../functions/tokens.ts";

/** A function with the graph that its run gave it. */
export interface Graphed {
  readonly function: BinaryFunction;
  readonly graph: FlowGraph;
}

/** Constants below this are too common to identify a block. */
const MIN_ANCHOR_CONSTANT = 16;
/** A shared callee or string counts as much as this many shared operations. */
const ANCHOR_WEIGHT = 4;

/** What pairing knows of a function's blocks. No hash depends on the layout, or on which way a branch is written. */
export class BlockFeatures {
  readonly graph: FlowGraph;
  readonly codeHash: number;
  /** The instructions, with their registers and callees. */
  readonly exact: number[] = [];
  /** The operations with their constants and field offsets, in any order and with any registers. */
  readonly valued: number[] = [];
  /** The operations alone, in any order. */
  readonly loose: number[] = [];
  /** Callees, strings and larger constants. */
  readonly anchors: number[][] = [];
  /** A sorted bag of tokens. */
  readonly bags: Int32Array[] = [];
  /** The number of instructions that are not incidental. */
  readonly weights: number[] = [];
  /** The next and the previous blocks, looking through glue. Successors keep the order of the edges. */
  readonly successors: number[][] = [];
  readonly predecessors: number[][] = [];
  readonly #isGlue: boolean[] = [];

  constructor({ function: fn, graph }: Graphed, side: SideName, matched: Matching) {
    this.graph = graph;
    this.codeHash = fn.codeHash;
    const { code } = graph;
    const tokens = new Int32Array(code.length * (2 + ANCHOR_WEIGHT));
    for (let block = 0, end = 0; block < graph.blockCount; block++) {
      const anchors: number[] = [];
      const start = end;
      let exact = 0;
      let valued = 0;
      let loose = 0;
      let weight = 0;
      let isGlue = block > 0 && graph.edgeStarts[block + 1] - graph.edgeStarts[block] === 1;
      for (let i = graph.starts[block]; i < graph.starts[block + 1]; i++) {
        if (code.isCopy(i)) {
          exact = mix(exact, code.hash(i));
          isGlue = false;
        }
        if (isIncidental(code, i)) continue;
        const kind = operation(code, i);
        const value = valueToken(code, i);
        const name = calleeToken(fn, i, side, matched) || stringToken(fn, i);
        exact = mix(mix(exact, code.flow(i) === Flow.Branch ? kind : code.hash(i)), name);
        valued = valued + token(kind, value ^ name) | 0;
        loose = loose + token(kind, name) | 0;
        weight++;
        isGlue = false;
        tokens[end++] = token(kind, 0);
        if (value) tokens[end++] = value;
        if (name) {
          anchors.push(name);
          tokens.fill(name, end, end += ANCHOR_WEIGHT);
        }
        if (code.operand(i) === Operand.Immediate && Math.abs(code.value(i)) >= MIN_ANCHOR_CONSTANT) {
          anchors.push(value);
        }
      }
      this.exact.push(exact);
      this.valued.push(valued);
      this.loose.push(loose);
      this.weights.push(weight);
      this.anchors.push(anchors);
      this.bags.push(tokens.subarray(start, end).sort());
      this.#isGlue.push(isGlue);
      this.successors.push([]);
      this.predecessors.push([]);
    }
    graph.targets.forEach((target, edge) => {
      const from = graph.sources[edge];
      const to = this.beyondGlue(target);
      if (!this.#isGlue[from]) {
        this.successors[from].push(to);
        this.predecessors[to].push(from);
      }
    });
  }

  /** Whether a block holds only nops and a jump, which a different layout would not need. */
  isGlue(block: number): boolean {
    return this.#isGlue[block];
  }

  /** The first block that does something, from this one on. */
  beyondGlue(block: number): number {
    const { graph } = this;
    for (let steps = 0; this.#isGlue[block] && steps < graph.blockCount; steps++) {
      block = graph.targets[graph.edgeStarts[block]];
    }
    return block;
  }

  /** The cases of the switch that ends a block, in the table's order. */
  cases(block: number): number[] {
    return this.graph.facts.tables.get(this.graph.last(block))?.map((start) =>
      this.beyondGlue(this.graph.blockOf(start))
    ) ?? [];
  }
}
