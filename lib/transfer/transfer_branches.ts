import type { Matching } from "../match/functions/matching.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import { scaleAlongCalls, type Scaled } from "./call_graph.ts";
import { callSitesOf } from "./call_sites.ts";
import { type Estimate, Estimator } from "./estimate.ts";
import { blockFlow, networkOf } from "./network.ts";
import type { Outcome, Successor, Transferred } from "./outcome.ts";
import { RecordWriter } from "./record_writer.ts";
import { roundFlow } from "./round_flow.ts";

export function transferBranches(
  costs: ModuleCosts,
  matching: Matching,
  successorOf: Successor,
  onFunction: () => void,
): Transferred {
  const outcomes: Outcome[] = [];
  const writer = new RecordWriter(matching.after.binary);
  const repeats = costs.tallies.length;
  const pending = estimateAll(costs, matching, successorOf, onFunction, outcomes)
    .sort((a, b) => b.estimate.fn.id - a.estimate.fn.id);
  // Each estimate is let go as its records are written.
  for (let next; (next = pending.pop());) {
    const { estimate, scale } = next;
    const flow = roundFlow(networkOf(estimate.graph), estimate.flow.map((amount) => amount * scale * repeats));
    writer.add(estimate.graph, flow, callSitesOf(estimate, flow, successorOf));
    const outcome = outcomeOf(estimate, flow, repeats);
    if (outcome.before || outcome.inferred > 0) outcomes.push(outcome);
  }
  return { profile: writer.finish(), outcomes };
}

/** PLT stubs need no estimate, and go straight to `outcomes`. */
function estimateAll(
  costs: ModuleCosts,
  matching: Matching,
  successorOf: Successor,
  onFunction: () => void,
  outcomes: Outcome[],
): Scaled[] {
  const estimator = new Estimator(costs, matching);
  const carried: Estimate[] = [];
  for (const old of costs.hot) {
    onFunction();
    const fn = successorOf(old.function);
    // All that a profile has of a PLT stub is the calls to it.
    if (fn?.isPlt) outcomes.push({ before: old.function, after: fn, method: "copied", carried: old.cost, inferred: 0 });
    else if (fn && (fn.codeHash === old.function.codeHash || !old.lacksEdges)) carried.push(estimator.carry(old, fn));
  }
  return scaleAlongCalls(carried, estimator, matching, successorOf);
}

function outcomeOf({ fn, graph, oldVersion, isCopy }: Estimate, flow: readonly number[], repeats: number): Outcome {
  let carried = 0;
  let inferred = 0;
  oldVersion?.old.costs.forEach((cost, block) => carried += isCopy || oldVersion.pairs.ofBefore[block] ? cost : 0);
  for (let block = 0; !isCopy && block < graph.blockCount; block++) {
    if (!oldVersion?.pairs.ofAfter[block]) inferred += blockFlow(graph, flow, block) / repeats * graph.length(block);
  }
  const method = isCopy ? "copied" : oldVersion ? "fitted" : "inferred";
  return { before: oldVersion?.old.function, after: fn, method, carried, inferred };
}
