/** What a conditional jump's code says about the way that it goes. */
import { Flow, Operand } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { FlowGraph } from "../../binary/flow_graph.ts";
import { Loops } from "../../binary/loops.ts";
import { BlockFeatures, type Graphed } from "../../match/blocks/block_features.ts";
import { NameTokens } from "../../match/blocks/name_tokens.ts";
import type { Matching } from "../../match/functions/matching.ts";
import { isIncidental } from "../../match/functions/tokens.ts";
import type { SideName } from "../../stats/sides.ts";
import { integers } from "../flow/scratch.ts";
import { CallList } from "./call_list.ts";
import { wayLengths } from "./way_lengths.ts";

/** So many of the callees, strings and constants that a way leads to are traits of it. */
const MAX_ANCHORS = 3;
/** Of one way out of a block. */
export const MAX_TRAITS = 20 + MAX_ANCHORS;

/** A conditional jump with what comes before it. */
export interface BranchTest {
  readonly block: number;
  /** 1 if the jump is written for the opposite of the condition that the identities stand for. */
  readonly inversion: number;
  /** The comparison's opcode; 0 if there is none. */
  readonly opcode: number;
  /** Whether that has a constant or a field, which say more than registers alone. */
  readonly isParticular: boolean;
  /** Keys under which the same test is found in other code, from the least particular to the most. */
  readonly identities: readonly [comparison: number, withOneBefore: number, block: number];
}

/** What only a prediction needs. It lies in scratch memory. */
interface BranchSurroundings {
  readonly loops: Loops;
  /** By block: the calls in it, and its `wayLengths`. */
  readonly callCounts: Int32Array;
  readonly lengths: Int32Array;
}

/** A function of either build, with all that its code says. It serves for the work on that function alone. */
export class BranchFeatures {
  readonly fn: BinaryFunction;
  readonly graph: FlowGraph;
  readonly blocks: BlockFeatures;
  readonly calls: CallList;
  #surroundings: BranchSurroundings | undefined;

  constructor(graphed: Graphed, side: SideName, matching: Matching) {
    this.fn = graphed.function;
    this.graph = graphed.graph;
    this.blocks = new BlockFeatures(graphed, side, matching);
    this.calls = new CallList(this.fn, this.blocks.calls, NameTokens.of(matching, side));
  }

  testOf(block: number): BranchTest {
    const { graph, valued } = this.blocks;
    const jump = graph.last(block);
    const condition = graph.code.condition(jump);
    const comparison = this.#significantBefore(block, jump);
    const earlier = comparison < 0 ? -1 : this.#significantBefore(block, comparison);
    const last = join(condition >> 1, this.#operation(comparison));
    return {
      block,
      inversion: condition & 1,
      opcode: comparison < 0 ? 0 : graph.code.opcode(comparison),
      isParticular: comparison >= 0 && this.#hasValue(comparison),
      identities: [join(last, 1), join(join(last, this.#operation(earlier)), 2), join(valued[block], 3)],
    };
  }

  /** A key that is equal for the tests of a function that are written alike, registers and all. */
  spelling(block: number): number {
    const { graph } = this;
    const jump = graph.last(block);
    const comparison = this.#significantBefore(block, jump);
    return join(graph.code.hash(comparison < 0 ? jump : comparison), graph.code.condition(jump) >> 1);
  }

  /** The way out of a block with a `takenEdge` that ends a loop which the other way continues; -1 if there is none. */
  loopExit(block: number): number {
    const { graph } = this;
    const { loops } = this.#surroundings ??= this.#findSurroundings();
    const edge = graph.edgeStarts[block];
    const jump = depthOf(loops, graph.targets[edge]);
    const fallThrough = depthOf(loops, graph.targets[edge + 1]);
    if (jump === fallThrough) return -1;
    const exit = jump < fallThrough ? 0 : 1;
    const stay = edge + 1 - exit;
    const next = graph.targets[stay];
    const isBeforeLatch = graph.edgeStarts[next + 1] - graph.edgeStarts[next] === 1 &&
      loops.isBackEdge(graph.edgeStarts[next]);
    return loops.isBackEdge(stay) || isBeforeLatch ? exit : -1;
  }

  /**
   * Writes the keys for one way out of a block that has a `takenEdge`, from `at` on, and gives where they end. Way 0 is
   * the jump, and 1 the fall-through.
   */
  writeTraits({ block, opcode, identities }: BranchTest, way: number, traits: Int32Array, at: number): number {
    const { blocks } = this;
    const { graph, successors, valued, loose } = blocks;
    const { code } = graph;
    const { loops, callCounts, lengths } = this.#surroundings ??= this.#findSurroundings();
    const edge = graph.edgeStarts[block] + way;
    const otherEdge = graph.edgeStarts[block] + 1 - way;
    const target = blocks.beyondGlue(graph.targets[edge]);
    const condition = code.condition(graph.last(block)) ^ way;
    const distance = graph.targets[edge] - block;
    const direction = join(way, Math.sign(distance));
    const ending = code.flow(graph.last(target));
    const loop = Math.sign(depthOf(loops, target) - depthOf(loops, block)) * 2 + Number(loops.isBackEdge(edge));
    const rejoins = Number(successors.has(target, blocks.beyondGlue(graph.targets[otherEdge])));
    const call = Math.min(callCounts[target], 1);
    // How much longer this way is than the other, on a logarithmic scale. People make the usual one short.
    const extra = lengths[graph.targets[edge]] - lengths[graph.targets[otherEdge]];
    const detour = Math.sign(extra) * Math.min(bitLength(Math.abs(extra) >> 1), 6) | 0;
    const testsAgain = Number(ending === Flow.Branch && this.#testOpcode(target) === opcode);
    const test = join(condition, opcode);
    const weight = blocks.weights[target];
    const start = at;
    traits[at++] = join(direction, bitLength(Math.abs(distance)));
    traits[at++] = join(way, condition);
    traits[at++] = join(direction, loop);
    traits[at++] = test;
    traits[at++] = join(identities[0], condition);
    traits[at++] = join(identities[1], condition);
    traits[at++] = join(identities[2], condition);
    traits[at++] = join(join(ending, Math.min(successors.length(target), 3)), call);
    traits[at++] = join(join(join(rejoins, call), Math.min(blocks.predecessors.length(target), 3)), way);
    traits[at++] = join(Number(graph.starts[target] >= code.rangeStarts[1]), way);
    traits[at++] = loose[target];
    traits[at++] = valued[target];
    traits[at++] = join(loose[block], loose[target]);
    traits[at++] = join(join(test, way), loop);
    traits[at++] = join(detour, loop);
    traits[at++] = join(test, Math.sign(detour));
    traits[at++] = join(join(way, ending), Math.sign(detour));
    traits[at++] = join(join(test, testsAgain), Math.min(3, weight >> 1));
    traits[at++] = join(direction, 4 * target / graph.blockCount | 0);
    traits[at++] = join(join(way, ending), Math.min(5, bitLength(weight)));
    for (let n = start; n < at; n++) traits[n] = join(traits[n], n - start);
    const { starts, items } = blocks.anchors;
    const end = Math.min(starts[target + 1], starts[target] + MAX_ANCHORS);
    for (let n = starts[target]; n < end; n++) traits[at++] = items[n];
    return at;
  }

  #findSurroundings(): BranchSurroundings {
    const { graph } = this;
    const loops = new Loops(graph);
    const callCounts = integers(graph.blockCount);
    const { starts, instructions } = this.calls;
    for (let block = 0; block < graph.blockCount; block++) {
      for (let n = starts[block]; n < starts[block + 1]; n++) {
        if (graph.code.isCall(instructions[n])) callCounts[block]++;
      }
    }
    return { loops, callCounts, lengths: wayLengths(graph, loops, callCounts) };
  }

  /** The last instruction of a block before `index` that is not incidental, or -1. */
  #significantBefore(block: number, index: number): number {
    const { code, starts } = this.graph;
    for (let i = index - 1; i >= starts[block]; i--) if (!isIncidental(code, i)) return i;
    return -1;
  }

  /** A key for an instruction's opcode with its constant or field; 0 for none. */
  #operation(index: number): number {
    const { code } = this.graph;
    if (index < 0) return 0;
    return this.#hasValue(index) ? join(join(code.opcode(index), code.value(index)), 1) : code.opcode(index) + 1;
  }

  #hasValue(index: number): boolean {
    const operand = this.graph.code.operand(index);
    return operand === Operand.Immediate || operand === Operand.Displacement;
  }

  #testOpcode(block: number): number {
    const { graph } = this;
    const comparison = this.#significantBefore(block, graph.last(block));
    return comparison < 0 ? 0 : graph.code.opcode(comparison);
  }
}

/** One key for two. A branch needs a hundred, so this mixes less well than `mix`: tables must spread the keys. */
function join(a: number, b: number): number {
  return Math.imul(a ^ (a >>> 15), 0x2c1b3c6d) + b | 0;
}

/** Many functions have no loop, and are then spared the search. */
function depthOf(loops: Loops, block: number): number {
  return loops.backEdges.size > 0 ? loops.depth(block) : 0;
}

function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}
