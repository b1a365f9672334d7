import { Flow } from "../arch/instructions.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { NO_CALLEE } from "../match/blocks/name_tokens.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import type { FlowEvidence } from "./evidence.ts";
import { countWaysOut } from "./flow/network.ts";
import { floats, IntegerList } from "./flow/scratch.ts";

/** Factors for the odds of a way to a call that never returns, to a function that never ran, and to a new one. */
const UNLIKELY = { deadEnd: 1e-6, coldCallee: 0.01, newCallee: 0.15 };
/**
 * A callee is rare below this share of its caller's count. The odds fall in steps, since each level may take another
 * pass over the graph.
 */
const RARE = { below: 0.5, step: 4 };

/** In place of how often a function was called in the old run. */
const NOT_LOOKED_UP = -1;
const WAS_COLD = -2;
const IS_NEW = -3;

/** Which blocks of the new functions are unlikely to run, by what they call and where they lead. */
export class Likelihoods {
  readonly #costs: ModuleCosts;
  readonly #matching: Matching;
  /** By the id of a new function. */
  readonly #oldCalls: Float64Array;

  constructor(costs: ModuleCosts, matching: Matching) {
    this.#costs = costs;
    this.#matching = matching;
    this.#oldCalls = new Float64Array(matching.after.binary.all.length).fill(NOT_LOOKED_UP);
  }

  /** For each block, 1, or less if it or all that follows it is unlikely to run. */
  ofBlocks({ features: { graph, calls: { starts, instructions, callees } }, oldVersion }: FlowEvidence): Float64Array {
    const { code } = graph;
    const entered = oldVersion?.old.costs.calls ?? 0;
    const own = floats(graph.blockCount);
    for (let block = 0; block < graph.blockCount; block++) {
      const last = code.flow(graph.last(block));
      const isDeadEnd = last === Flow.Trap || (last < Flow.Branch && countWaysOut(graph, block) === 0);
      own[block] = isDeadEnd ? UNLIKELY.deadEnd : 1;
      for (let n = starts[block]; n < starts[block + 1]; n++) {
        const isCertain = code.isCall(instructions[n]) || last === Flow.Jump;
        if (isCertain && callees[n] !== NO_CALLEE) own[block] = Math.min(own[block], this.#ofCall(callees[n], entered));
      }
    }
    return likeliestWays(graph, own);
  }

  /** `entered` is how often the caller was called in the old run. */
  #ofCall(callee: number, entered: number): number {
    if (this.#oldCalls[callee] === NOT_LOOKED_UP) this.#oldCalls[callee] = this.#countOldCalls(callee);
    const calls = this.#oldCalls[callee];
    if (calls < 0) return calls === IS_NEW ? UNLIKELY.newCallee : UNLIKELY.coldCallee;
    // A function cannot be on the usual way through another if it ran far less often.
    const share = entered > 0 ? calls / entered / RARE.below : 1;
    let odds = 1;
    while (odds >= share * RARE.step && odds > UNLIKELY.coldCallee) odds /= RARE.step;
    return Math.max(odds, UNLIKELY.coldCallee);
  }

  #countOldCalls(id: number): number {
    const fn = this.#matching.after.binary.all[id];
    // A stub is never taken to be rare.
    if (fn.isPlt) return Infinity;
    const partners = this.#matching.after.partners(fn);
    const ran = partners.filter((old) => this.#costs.cost(old) > 0);
    if (ran.length === 0) return partners.length === 0 ? IS_NEW : WAS_COLD;
    return ran.reduce((sum, old) => sum + this.#costs.of(old).calls!, 0);
  }
}

/** A block is as likely as the likeliest way from it to the end, so a loop is no likelier than its exits. */
function likeliestWays(graph: FlowGraph, own: Float64Array): Float64Array {
  const likelihood = floats(graph.blockCount);
  const pending = new IntegerList(graph.blockCount);
  for (let block = 0; block < graph.blockCount; block++) {
    if (countWaysOut(graph, block) > 0) continue;
    likelihood[block] = own[block];
    pending.push(block);
  }
  const { starts, items } = graph.incomingEdges;
  while (pending.length > 0) {
    const block = pending.items[--pending.length];
    for (let at = starts[block]; at < starts[block + 1]; at++) {
      const source = graph.sources[items[at]];
      const through = Math.min(own[source], likelihood[block]);
      if (through <= likelihood[source] || graph.kinds[items[at]] === "exception") continue;
      likelihood[source] = through;
      pending.push(source);
    }
  }
  for (let block = 0; block < graph.blockCount; block++) likelihood[block] ||= own[block];
  return likelihood;
}
