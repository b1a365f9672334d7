/** What a conditional jump's code says about the way that it goes. */
import { Flow } from "../arch/instructions.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { Loops } from "../binary/loops.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import { isIncidental, token, valueToken } from "../match/functions/tokens.ts";
import { hasCall } from "../run/counts.ts";
import type { FunctionCosts } from "../run/function_costs.ts";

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
    const reach = Math.sign(distance) * (32 - Math.clz32(Math.abs(distance)));
    const ending = code.flow(graph.last(target));
    const fanOut = Math.min(blocks.successors.length(target), 3);
    const loop = Math.sign(loops.depth(target) - loops.depth(block)) * 2 + Number(loops.isBackEdge(edge));
    const rejoins = Number(blocks.successors.has(target, other));
    const joins = Math.min(blocks.predecessors.length(target), 3);
    const call = Number(hasCall(graph, target));
    const values = [
      token(way, reach),
      token(way, condition),
      token(loop, token(way, Math.sign(distance))),
      token(condition, opcode),
      token(condition, last),
      token(condition, both),
      token(condition, blocks.valued[block]),
      token(token(ending, fanOut), call),
      token(token(rejoins, call), token(joins, way)),
      token(Number(code.rangeOf(graph.starts[target]) > 0), way),
      blocks.loose[target],
      blocks.valued[target],
      token(blocks.loose[block], blocks.loose[target]),
      token(token(condition, opcode), token(way, loop)),
    ];
    return values.map((value, kind) => token(kind, value)).concat(blocks.anchors.of(target).slice(0, 3));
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
