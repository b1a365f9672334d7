/** What a conditional jump's code says about the way that it goes. */
import { Flow } from "../arch/instructions.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { Loops } from "../binary/loops.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import { isIncidental, token, valueToken } from "../match/functions/tokens.ts";
import { hasCall } from "../run/counts.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { wayLengths } from "./way_lengths.ts";

/** How far before a conditional jump its comparison is looked for, in instructions that are not incidental. */
const TEST_LENGTH = 2;

/** The edge that a block's conditional jump takes, which is followed by the fall-through; -1 if it has not both. */
export function takenEdge(graph: FlowGraph, block: number): number {
  const edge = graph.edgeStarts[block];
  const isBranch = graph.code.flow(graph.last(block)) === Flow.Branch && graph.fallthrough(block) === edge + 1;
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
    const [last, both] = this.#test(block);
    return [token(1, last), token(2, both), token(3, this.blocks.valued[block])];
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
    const [jump, fallThrough] = [edge, edge + 1].map((way) => loops.depth(graph.targets[way]));
    if (jump === fallThrough) return -1;
    const exit = jump < fallThrough ? 0 : 1;
    const stay = edge + 1 - exit;
    const next = graph.targets[stay];
    const isBeforeLatch = graph.edgeStarts[next + 1] - graph.edgeStarts[next] === 1 &&
      loops.isBackEdge(graph.edgeStarts[next]);
    return loops.isBackEdge(stay) || isBeforeLatch ? exit : -1;
  }

  /** Tokens for one way out of a block that has a `takenEdge`: 0 is the jump, and 1 the fall-through. */
  traits(block: number, way: number): number[] {
    const { blocks } = this;
    const { graph } = blocks;
    const { code } = graph;
    const loops = this.#loops;
    const edge = graph.edgeStarts[block] + way;
    const target = blocks.beyondGlue(graph.targets[edge]);
    const other = blocks.beyondGlue(graph.targets[graph.edgeStarts[block] + 1 - way]);
    const condition = code.condition(graph.last(block)) ^ way;
    const [last, both, opcode] = this.#test(block);
    const distance = graph.targets[edge] - block;
    const reach = Math.sign(distance) * bitLength(Math.abs(distance));
    const ending = code.flow(graph.last(target));
    const fanOut = Math.min(blocks.successors.length(target), 3);
    const loop = Math.sign(loops.depth(target) - loops.depth(block)) * 2 + Number(loops.isBackEdge(edge));
    const rejoins = Number(blocks.successors.has(target, other));
    const joins = Math.min(blocks.predecessors.length(target), 3);
    const call = Number(hasCall(graph, target));
    const detour = this.#detour(block, way);
    const testsAgain = Number(ending === Flow.Branch && this.#test(target)[2] === opcode);
    const test = token(condition, opcode);
    const values = [
      token(way, reach),
      token(way, condition),
      token(loop, token(way, Math.sign(distance))),
      test,
      token(condition, last),
      token(condition, both),
      token(condition, blocks.valued[block]),
      token(token(ending, fanOut), call),
      token(token(rejoins, call), token(joins, way)),
      token(Number(code.rangeOf(graph.starts[target]) > 0), way),
      blocks.loose[target],
      blocks.valued[target],
      token(blocks.loose[block], blocks.loose[target]),
      token(test, token(way, loop)),
      token(detour, loop),
      token(Math.sign(detour), test),
      token(Math.sign(detour), token(way, ending)),
      token(test, token(testsAgain, Math.min(3, blocks.weights[target] >> 1))),
      token(way, token(Math.sign(distance), Math.floor(4 * target / graph.blockCount))),
      token(way, token(Math.min(5, bitLength(blocks.weights[target])), ending)),
    ];
    for (let kind = 0; kind < values.length; kind++) values[kind] = token(kind, values[kind]);
    const { starts, items } = blocks.anchors;
    for (let at = starts[target]; at < Math.min(starts[target + 1], starts[target] + 3); at++) values.push(items[at]);
    return values;
  }

  /** How much longer one way out of a block is than the other, on a logarithmic scale. People make the usual one short. */
  #detour(block: number, way: number): number {
    const { graph } = this.blocks;
    const lengths = this.#wayLengths ??= wayLengths(graph, this.#loops.postorder);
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

  /** The comparison with its condition; that with the instruction before it; and the comparison's opcode. */
  #test(block: number): [last: number, both: number, opcode: number] {
    const { graph } = this.blocks;
    const { code } = graph;
    const hashes: number[] = [];
    let hash = code.condition(graph.last(block)) >> 1;
    let opcode = 0;
    for (let i = graph.last(block) - 1; i >= graph.starts[block] && hashes.length < TEST_LENGTH; i--) {
      if (isIncidental(code, i)) continue;
      opcode ||= code.opcode(i);
      hashes.push(hash = token(hash, valueToken(code, i) || code.opcode(i)));
    }
    return [hashes[0] ?? hash, hash, opcode];
  }
}

function bitLength(value: number): number {
  return 32 - Math.clz32(value);
}
