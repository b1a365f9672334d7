/** The flow in one new function, before it is scaled to the calls that arrive. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { FlowGraph } from "../binary/flow_graph.ts";
import { BlockFeatures } from "../match/blocks/block_features.ts";
import { matchChangedBlocks } from "../match/blocks/match_blocks.ts";
import { counterparts, pairSameFunction } from "../match/blocks/same_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import { gatherBeliefs } from "./beliefs.ts";
import { BranchFeatures } from "./branch_features.ts";
import { BranchPredictor } from "./branch_predictor.ts";
import { type CallShare, callSharesOf, type FunctionFlow } from "./call_sites.ts";
import { copiedFlow, movedFlow } from "./copied_flow.ts";
import type { OldVersion } from "./evidence.ts";
import { fitFlow } from "./fit_flow.ts";
import { networkOf } from "./network.ts";
import type { Successor, TransferMethod } from "./outcome.ts";
import { clearScratch } from "./scratch.ts";

/** It keeps no more than is needed to scale the flow and write it: a large program has many thousands. */
export interface Estimate {
  readonly fn: BinaryFunction;
  readonly graph: FlowGraph;
  /** By arc. Without an old version it is that of one call. */
  readonly flow: Float64Array;
  readonly calls: readonly CallShare[];
  readonly old: FunctionCosts | undefined;
  readonly method: TransferMethod;
  /** The old cost in blocks that have a partner. */
  readonly carried: number;
  /** The new blocks that have none. */
  readonly unpaired: readonly number[];
  /** The old functions that its code may come from. */
  readonly relatives: readonly FunctionCosts[];
}

/** No block is believed to run more than this many times as often as the hottest that it may come from. */
const MAX_GROWTH = 2;
/** Functions beyond this rank in cost get less work, which leaves the transfer scores of `llvm` as they are. */
const MAJOR_FUNCTIONS = 1000;

export class Estimator {
  readonly #costs: ModuleCosts;
  readonly #matching: Matching;
  readonly #successorOf: Successor;
  readonly #predictor: BranchPredictor;
  readonly #hottestBlocks = new Map<FunctionCosts, number>();
  readonly #directCallees = new Map<FunctionCosts, BinaryFunction[]>();

  constructor(costs: ModuleCosts, matching: Matching, successorOf: Successor) {
    this.#costs = costs;
    this.#matching = matching;
    this.#successorOf = successorOf;
    this.#predictor = new BranchPredictor(costs.hot, matching);
  }

  /** For a function whose partner ran. */
  carry(old: FunctionCosts, fn: BinaryFunction): Estimate {
    clearScratch();
    if (old.function.codeHash !== fn.codeHash) {
      const after = new BlockFeatures({ function: fn, graph: fn.passingGraph() }, "after", this.#matching);
      const before = this.#predictor.featuresOf(old).blocks;
      const oldVersion = { old, pairs: matchChangedBlocks(before, after) };
      const relatives = [old, ...this.#inlined(old, fn)];
      const flow = this.#isMinor(old) && movedFlow(oldVersion, before, after);
      if (flow) return this.#finish({ fn, graph: after.graph, flow, oldVersion, isCopy: false, relatives });
      return this.#fit(fn, after, oldVersion, relatives);
    }
    const graph = withRevealed(fn, old);
    const oldVersion = { old, pairs: pairSameFunction(old.graph, graph) };
    const flow = copiedFlow(old, graph);
    if (flow) return this.#finish({ fn, graph, flow, oldVersion, isCopy: true, relatives: [old] });
    return this.#fit(fn, new BlockFeatures({ function: fn, graph }, "after", this.#matching), oldVersion, [old]);
  }

  /** Not for a PLT stub, nor for a function that the profiler skipped: nothing is known of what it does. */
  canInfer(fn: BinaryFunction): boolean {
    const isSkipped = (old: BinaryFunction) => this.#costs.cost(old) > 0 && this.#costs.of(old).lacksEdges;
    return !fn.isPlt && fn.code.length > 0 && !this.#matching.after.partners(fn).some(isSkipped);
  }

  /** For a function that is new, or was inlined in the `relatives`. */
  infer(fn: BinaryFunction, relatives: readonly FunctionCosts[]): Estimate {
    clearScratch();
    const blocks = new BlockFeatures({ function: fn, graph: fn.passingGraph() }, "after", this.#matching);
    return this.#fit(fn, blocks, undefined, relatives);
  }

  /** The highest count of any block of these functions. */
  hottestBlock(functions: readonly FunctionCosts[]): number {
    const hottest = ({ counts }: FunctionCosts) => counts.blocks.reduce((a, b) => Math.max(a, b), 0);
    return functions.reduce((most, old) => Math.max(most, this.#hottestBlocks.getOrInsertComputed(old, hottest)), 0);
  }

  #isMinor(old: FunctionCosts): boolean {
    return old.cost < (this.#costs.hot[MAJOR_FUNCTIONS]?.cost ?? 0);
  }

  #fit(
    fn: BinaryFunction,
    blocks: BlockFeatures,
    oldVersion: OldVersion | undefined,
    relatives: readonly FunctionCosts[],
  ): Estimate {
    const { graph } = blocks;
    const predictor = this.#predictor;
    const network = networkOf(graph);
    const isMinor = oldVersion !== undefined && this.#isMinor(oldVersion.old);
    const beliefs = gatherBeliefs(network, {
      fn,
      features: new BranchFeatures(blocks),
      oldVersion: oldVersion && { ...oldVersion, blocks: predictor.featuresOf(oldVersion.old).blocks },
      relatives,
      predictor,
      isMinor,
      matching: this.#matching,
    });
    const ceiling = oldVersion ? MAX_GROWTH * this.hottestBlock(relatives) : Infinity;
    const flow = fitFlow(network, beliefs, { ceiling, isRough: isMinor });
    return this.#finish({ fn, graph, flow, oldVersion, isCopy: false, relatives });
  }

  #finish(own: FunctionFlow): Estimate {
    const { fn, graph, flow, oldVersion, isCopy, relatives } = own;
    let carried = 0;
    oldVersion?.old.costs.forEach((cost, block) => carried += isCopy || oldVersion.pairs.ofBefore[block] ? cost : 0);
    const unpaired: number[] = [];
    for (let block = 0; !isCopy && block < graph.blockCount; block++) {
      if (!oldVersion?.pairs.ofAfter[block]) unpaired.push(block);
    }
    const method = isCopy ? "copied" : oldVersion ? "fitted" : "inferred";
    const calls = callSharesOf(own, this.#successorOf);
    return { fn, graph, flow: flow.slice(), calls, old: oldVersion?.old, method, carried, unpaired, relatives };
  }

  /** What the old function called and the new one does not, and likewise for those. */
  #inlined(old: FunctionCosts, fn: BinaryFunction): FunctionCosts[] {
    const stillCalled = new Set<BinaryFunction>();
    for (const callee of fn.callees()) {
      for (const partner of this.#matching.after.partners(callee)) stillCalled.add(partner);
    }
    const found = new Set<FunctionCosts>();
    const addCalleesOf = (caller: FunctionCosts) => {
      for (const callee of this.#directCallees.getOrInsertComputed(caller, directCallees)) {
        if (!stillCalled.has(callee)) found.add(this.#costs.of(callee));
      }
    };
    addCalleesOf(old);
    [...found].forEach(addCalleesOf);
    found.delete(old);
    return [...found];
  }
}

/** Those that the run saw it call, and not through a pointer. */
function directCallees({ function: fn, counts }: FunctionCosts): BinaryFunction[] {
  const callees = new Set<BinaryFunction>();
  for (const { callee, instruction } of counts.calls) if (callee && fn.calleeAt(instruction)) callees.add(callee);
  return [...callees];
}

/** The graph of a function with the same code as `old`, with the jump targets and entry points that its run revealed. */
function withRevealed(fn: BinaryFunction, old: FunctionCosts): FlowGraph {
  const graph = fn.passingGraph();
  const known = old.function.graph.facts;
  const seen = old.graph.facts;
  if (seen === known) return graph;
  const twins = counterparts(old.graph.code, graph.code);
  const tables = new Map(graph.facts.tables);
  const moved = (indexes: readonly number[]) => indexes.map((index) => twins[index]).filter((index) => index >= 0);
  for (const [jump, cases] of seen.tables) {
    const revealed = moved(cases.slice(known.tables.get(jump)?.length ?? 0));
    if (revealed.length > 0) tables.set(twins[jump], [...tables.get(twins[jump]) ?? [], ...revealed]);
  }
  const leaders = [...graph.facts.leaders, ...moved(seen.leaders.slice(known.leaders.length))];
  return new FlowGraph(graph.code, { ...graph.facts, tables, leaders });
}
