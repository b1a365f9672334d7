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
import type { OldVersion } from "./evidence.ts";
import { fitFlow } from "./fit_flow.ts";
import { imbalances, networkOf } from "./network.ts";

export interface Estimate {
  readonly fn: BinaryFunction;
  readonly graph: FlowGraph;
  /** By arc. Without an old version it is that of one call. */
  readonly flow: readonly number[];
  readonly oldVersion: OldVersion | undefined;
  /** Whether the counts are the old version's own, on the same instructions. */
  readonly isCopy: boolean;
  /** The old functions that its code may come from. */
  readonly relatives: readonly FunctionCosts[];
}

/** No block is believed to run more than this many times as often as the hottest that it may come from. */
const MAX_GROWTH = 2;

export function hottestBlock(functions: readonly FunctionCosts[]): number {
  return functions.reduce((most, { counts }) => counts.blocks.reduce((a, b) => Math.max(a, b), most), 0);
}

export class Estimator {
  readonly #costs: ModuleCosts;
  readonly #matching: Matching;
  readonly #predictor: BranchPredictor;

  constructor(costs: ModuleCosts, matching: Matching) {
    this.#costs = costs;
    this.#matching = matching;
    this.#predictor = new BranchPredictor(costs.hot, matching);
  }

  /** For a function whose partner ran. */
  carry(old: FunctionCosts, fn: BinaryFunction): Estimate {
    if (old.function.codeHash !== fn.codeHash) {
      const after = new BlockFeatures({ function: fn, graph: fn.passingGraph() }, "after", this.#matching);
      const pairs = matchChangedBlocks(this.#predictor.featuresOf(old).blocks, after);
      return this.#fit(fn, after, { old, pairs }, [old, ...this.#inlined(old, fn)]);
    }
    const graph = withRevealed(fn, old);
    const oldVersion = { old, pairs: pairSameFunction(old.graph, graph) };
    const flow = copiedFlow(old, graph);
    if (flow) return { fn, graph, flow, oldVersion, isCopy: true, relatives: [old] };
    return this.#fit(fn, new BlockFeatures({ function: fn, graph }, "after", this.#matching), oldVersion, [old]);
  }

  /** Not for a PLT stub, nor for a function that the profiler skipped: nothing is known of what it does. */
  canInfer(fn: BinaryFunction): boolean {
    const isSkipped = (old: BinaryFunction) => this.#costs.cost(old) > 0 && this.#costs.of(old).lacksEdges;
    return !fn.isPlt && fn.code.length > 0 && !this.#matching.after.partners(fn).some(isSkipped);
  }

  /** For a function that is new, or was inlined in the `relatives`. */
  infer(fn: BinaryFunction, relatives: readonly FunctionCosts[]): Estimate {
    const blocks = new BlockFeatures({ function: fn, graph: fn.passingGraph() }, "after", this.#matching);
    return this.#fit(fn, blocks, undefined, relatives);
  }

  #fit(
    fn: BinaryFunction,
    blocks: BlockFeatures,
    oldVersion: OldVersion | undefined,
    relatives: readonly FunctionCosts[],
  ): Estimate {
    const { graph } = blocks;
    const network = networkOf(graph);
    const features = new BranchFeatures(blocks);
    const evidence = { fn, features, oldVersion, relatives, predictor: this.#predictor, matching: this.#matching };
    const ceiling = oldVersion ? MAX_GROWTH * hottestBlock(relatives) : Infinity;
    const flow = fitFlow(network, gatherBeliefs(network, evidence), ceiling);
    return { fn, graph, flow, oldVersion, isCopy: false, relatives };
  }

  /** What the old function called and the new one does not, and likewise for those. */
  #inlined(old: FunctionCosts, fn: BinaryFunction): FunctionCosts[] {
    const stillCalled = new Set(fn.callees().flatMap((callee) => this.#matching.after.partners(callee)));
    const calledBy = (caller: FunctionCosts) =>
      caller.counts.calls.flatMap(({ callee, instruction }) =>
        callee && !stillCalled.has(callee) && caller.function.calleeAt(instruction) ? [this.#costs.of(callee)] : []
      );
    const direct = new Set(calledBy(old));
    return [...new Set([...direct, ...[...direct].flatMap(calledBy)])].filter((callee) => callee !== old);
  }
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

/** The old counts by arc, if the two graphs have the same blocks and every edge that ran. */
function copiedFlow(old: FunctionCosts, graph: FlowGraph): number[] | undefined {
  const { starts, sources, targets, kinds } = old.graph;
  const edges = new Array<number>(graph.edgeCount).fill(0);
  if (starts.length !== graph.starts.length || starts.some((start, i) => start !== graph.starts[i])) return undefined;
  for (const [edge, count] of old.counts.edges.entries()) {
    if (count === 0 || kinds[edge] === "exception") continue;
    const twin = graph.edge(sources[edge], targets[edge]);
    if (twin < 0) return undefined;
    edges[twin] = count;
  }
  const { entries, exits } = imbalances(old.counts);
  return edges.concat(exits, entries);
}
