import type { BinaryFunction } from "../binary/binary_function.ts";
import { CallShares } from "./call_shares.ts";
import { divideCalls } from "./divide_calls.ts";
import type { FunctionFlow } from "./evidence.ts";
import type { Arena } from "./flow/arena.ts";
import { entryArc, type FlowNetwork, networkOf } from "./flow/network.ts";
import { LEFT_OUT, Subnetwork } from "./flow/subnetwork.ts";
import type { TransferMethod } from "./outcome.ts";
import type { Relative } from "./relative.ts";
import type { Successor } from "./successors.ts";

/** The fields of a node. Addresses are distances from the function's. */
const FIRST_ADDRESS = 0;
const LAST_ADDRESS = 1;
const UNPAIRED_LENGTH = 2;
const IS_JOINED_JUMP = 3;
const FIELDS = 4;

/** An address at which a function can be entered, with its node or `LEFT_OUT`. */
export interface EntryPoint {
  readonly address: number;
  readonly node: number;
}

/**
 * The flow in one new function, before it is scaled to the calls that arrive. A large program has many thousands, so it
 * keeps no graph: its nodes are the blocks that have flow, with what is needed to write their records.
 */
export class Estimate implements FlowNetwork {
  readonly fn: BinaryFunction;
  readonly before: BinaryFunction | undefined;
  readonly method: TransferMethod;
  /** The old cost in blocks that have a partner. */
  readonly carried: number;
  /** The old functions that its code may come from. */
  readonly relatives: readonly Relative[];
  readonly outside: number;
  readonly sources: Int32Array;
  readonly targets: Int32Array;
  /** By arc. Without an old version it is that of one call. */
  readonly flow: Float64Array;
  /** How much of it starts at the first instruction. */
  readonly entered: number;
  readonly entryPoints: readonly EntryPoint[];
  readonly calls: CallShares;
  readonly #nodes: Int32Array;

  constructor(own: FunctionFlow, successorOf: Successor, arena: Arena) {
    const { features: { fn, graph }, flow, old, pairs } = own;
    const { code } = graph;
    const network = new Subnetwork(networkOf(graph), flow);
    this.fn = fn;
    this.before = old?.costs.function;
    this.method = !old ? "inferred" : pairs ? "fitted" : "copied";
    this.carried = carriedCost(own);
    this.relatives = own.relatives;
    this.outside = network.outside;
    (this.sources = arena.integers(network.sources.length)).set(network.sources);
    (this.targets = arena.integers(network.sources.length)).set(network.targets);
    (this.flow = arena.floats(network.sources.length)).set(network.ofArcs(flow));
    this.entered = flow[entryArc(graph, 0)];
    this.entryPoints = [...new Set([0, ...graph.facts.leaders])].map((start) => ({
      address: code.address(start),
      node: network.nodes[graph.blockOf(start)],
    }));
    this.calls = new CallShares(divideCalls(own, network.nodes, successorOf), arena);
    const nodes = this.#nodes = arena.integers(network.outside * FIELDS);
    for (let block = 0; block < graph.blockCount; block++) {
      if (network.nodes[block] === LEFT_OUT) continue;
      const at = network.nodes[block] * FIELDS;
      const isPaired = pairs ? pairs.ofAfter[block] !== undefined : old !== undefined;
      nodes[at + FIRST_ADDRESS] = graph.address(block) - fn.start;
      nodes[at + LAST_ADDRESS] = code.address(graph.last(block)) - fn.start;
      nodes[at + UNPAIRED_LENGTH] = isPaired ? 0 : graph.length(block);
      nodes[at + IS_JOINED_JUMP] = Number(graph.isJoinedJump(block));
    }
  }

  /** Of the block's first instruction. */
  firstAddress(node: number): number {
    return this.fn.start + this.#nodes[node * FIELDS + FIRST_ADDRESS];
  }

  lastAddress(node: number): number {
    return this.fn.start + this.#nodes[node * FIELDS + LAST_ADDRESS];
  }

  /** The instructions of a block without a partner; 0 for one with. */
  unpairedLength(node: number): number {
    return this.#nodes[node * FIELDS + UNPAIRED_LENGTH];
  }

  isJoinedJump(node: number): boolean {
    return this.#nodes[node * FIELDS + IS_JOINED_JUMP] === 1;
  }
}

function carriedCost({ old, pairs }: FunctionFlow): number {
  if (!old || !pairs) return old?.costs.cost ?? 0;
  return old.costs.costs.reduce((sum, cost, block) => pairs.ofBefore[block] ? sum + cost : sum, 0);
}
