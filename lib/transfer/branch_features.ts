/** What a conditional jump's code says about the way that it goes. */
import { Flow } from "../arch/instructions.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { Loops } from "../binary/loops.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import { isIncidental, token, valueToken } from "../match/functions/tokens.ts";
import { hasCall } from "../run/counts.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { IntegerList } from "./scratch.ts";
import { wayLengths } from "./way_lengths.ts";

/** So many of the callees, strings and constants that a way leads to are traits of it. */
const MAX_ANCHORS = 3;
export const MAX_TRAITS = 20 + MAX_ANCHORS;

/** The edge that a block's conditional jump takes, which is followed by the fall-through; -1 if it has not both. */
export function takenEdge(graph: FlowGraph, block: number): number {
  const edge = graph.edgeStarts[block];
  const isBranch = graph.code.flow(graph.last(block)) === Flow.Branch && edge + 1 < graph.edgeStarts[block + 1] &&
    graph.kinds[edge + 1] === "fallthrough";
  return isBranch ? edge : -1;
}

/** How often a block's conditional jump was taken and was not, also where it is a tail call. */
export function branchCounts({ graph, counts }: FunctionCosts, block: number): [taken: number, passed: number] {
  const edge = takenEdge(graph, block);
  const passed = counts.edges[graph.fallthrough(block)] ?? 0;
  return [edge >= 0 ? counts.edges[edge] : Math.max(0, counts.blocks[block] - passed), passed];
}

export class BranchFeatures {
  readonly blocks: BlockFeatures;
  #knownLoops: Loops | undefined;
  #wayLengths: number[] | undefined;

  constructor(blocks: BlockFeatures) {
    this.blocks = blocks;
  }

  get #loops(): Loops {
    return this.#knownLoops ??= new Loops(this.blocks.graph);
  }

  /** Keys under which the same test is found in other code, from the least particular to the most. */
  identities(block: number): number[] {
    return [token(1, this.#test(block, 1)), token(2, this.#test(block, 2)), token(3, this.blocks.valued[block])];
  }

  /** Whether its comparison has a constant or a field, which say more than registers alone. */
  isParticular(block: number): boolean {
    return valueToken(this.blocks.graph.code, this.#comparison(block)) !== 0;
  }

  /** A key that is equal for the tests of a function that are written alike, registers and all. */
  spelling(block: number): number {
    const { graph } = this.blocks;
    return token(graph.code.hash(this.#comparison(block)), graph.code.condition(graph.last(block)) >> 1);
  }

  /** 1 if the jump is written for the opposite of the condition that its `identities` stand for. */
  inversion(block: number): number {
    const { graph } = this.blocks;
    return graph.code.condition(graph.last(block)) & 1;
  }

  /** The way out of a block with a `takenEdge` that ends a loop which the other way continues; -1 if there is none. */
  loopExit(block: number): number {
    const { graph } = this.blocks;
    const loops = this.#loops;
    const edge = graph.edgeStarts[block];
    const jump = loops.depth(graph.targets[edge]);
    const fallThrough = loops.depth(graph.targets[edge + 1]);
    if (jump === fallThrough) return -1;
    const exit = jump < fallThrough ? 0 : 1;
    const stay = edge + 1 - exit;
    const next = graph.targets[stay];
    const isBeforeLatch = graph.edgeStarts[next + 1] - graph.edgeStarts[next] === 1 &&
      loops.isBackEdge(graph.edgeStarts[next]);
    return loops.isBackEdge(stay) || isBeforeLatch ? exit : -1;
  }

  /** Adds the tokens for one way out of a block that has a `takenEdge`: 0 is the jump, and 1 the fall-through. */
  addTraits(block: number, way: number, traits: IntegerList): void {
    const { blocks } = this;
    const { graph } = blocks;
    const { code } = graph;
    const loops = this.#loops;
    const edge = graph.edgeStarts[block] + way;
    const target = blocks.beyondGlue(graph.targets[edge]);
    const other = blocks.beyondGlue(graph.targets[graph.edgeStarts[block] + 1 - way]);
    const condition = code.condition(graph.last(block)) ^ way;
    const opcode = this.#testOpcode(block);
    const distance = graph.targets[edge] - block;
    const reach = Math.sign(distance) * bitLength(Math.abs(distance));
    const ending = code.flow(graph.last(target));
    const fanOut = Math.min(blocks.successors.length(target), 3);
    const loop = Math.sign(loops.depth(target) - loops.depth(block)) * 2 + Number(loops.isBackEdge(edge));
    const rejoins = Number(blocks.successors.has(target, other));
    const joins = Math.min(blocks.predecessors.length(target), 3);
    const call = Number(hasCall(graph, target));
    const detour = this.#detour(block, way);
    const testsAgain = Number(ending === Flow.Branch && this.#testOpcode(target) === opcode);
    const test = token(condition, opcode);
    let kind = 0;
    traits.push(token(kind++, token(way, reach)));
    traits.push(token(kind++, token(way, condition)));
    traits.push(token(kind++, token(loop, token(way, Math.sign(distance)))));
    traits.push(token(kind++, test));
    traits.push(token(kind++, token(condition, this.#test(block, 1))));
    traits.push(token(kind++, token(condition, this.#test(block, 2))));
    traits.push(token(kind++, token(condition, blocks.valued[block])));
    traits.push(token(kind++, token(token(ending, fanOut), call)));
    traits.push(token(kind++, token(token(rejoins, call), token(joins, way))));
    traits.push(token(kind++, token(Number(code.rangeOf(graph.starts[target]) > 0), way)));
    traits.push(token(kind++, blocks.loose[target]));
    traits.push(token(kind++, blocks.valued[target]));
    traits.push(token(kind++, token(blocks.loose[block], blocks.loose[target])));
    traits.push(token(kind++, token(test, token(way, loop))));
    traits.push(token(kind++, token(detour, loop)));
    traits.push(token(kind++, token(Math.sign(detour), test)));
    traits.push(token(kind++, token(Math.sign(detour), token(way, ending))));
    traits.push(token(kind++, token(test, token(testsAgain, Math.min(3, blocks.weights[target] >> 1)))));
    traits.push(token(kind++, token(way, token(Math.sign(distance), Math.floor(4 * target / graph.blockCount)))));
    traits.push(token(kind++, token(way, token(Math.min(5, bitLength(blocks.weights[target])), ending))));
    const { starts, items } = blocks.anchors;
    const end = Math.min(starts[target + 1], starts[target] + MAX_ANCHORS);
    for (let at = starts[target]; at < end; at++) traits.push(items[at]);
  }

  /** How much longer one way out of a block is than the other, on a logarithmic scale. People make the usual one short. */
  #detour(block: number, way: number): number {
    const { graph } = this.blocks;
    const lengths = this.#wayLengths ??= wayLengths(graph, this.#loops);
    const edge = graph.edgeStarts[block];
    const extra = lengths[graph.targets[edge + way]] - lengths[graph.targets[edge + 1 - way]];
    return Math.sign(extra) * Math.min(bitLength(Math.abs(extra) >> 1), 6);
  }

  /** The last instruction before a block's jump that is not incidental; else the jump itself. */
  #comparison(block: number): number {
    const { graph } = this.blocks;
    let i = graph.last(block) - 1;
    while (i >= graph.starts[block] && isIncidental(graph.code, i)) i--;
    return i >= graph.starts[block] ? i : graph.last(block);
  }

  /** A hash of the condition and of the last `length` instructions before the jump that are not incidental. */
  #test(block: number, length: number): number {
    const { graph } = this.blocks;
    const { code } = graph;
    let hash = code.condition(graph.last(block)) >> 1;
    for (let i = graph.last(block) - 1; i >= graph.starts[block] && length > 0; i--) {
      if (isIncidental(code, i)) continue;
      hash = token(hash, valueToken(code, i) || code.opcode(i));
      length--;
    }
    return hash;
  }

  /** The comparison's opcode; 0 if there is none. */
  #testOpcode(block: number): number {
    const { graph } = this.blocks;
    const comparison = this.#comparison(block);
    return comparison === graph.last(block) ? 0 : graph.code.opcode(comparison);
  }
}

function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}
