import type { Matching } from "../match/functions/matching.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import { CallGraph, type Scaled } from "./call_graph.ts";
import { type Estimate, Estimator } from "./estimate.ts";
import { blockFlow, networkOf } from "./network.ts";
import type { Outcome, Successor, Transferred } from "./outcome.ts";
import { RecordWriter } from "./record_writer.ts";
import { roundFlow } from "./round_flow.ts";
import { clearScratch, floats } from "./scratch.ts";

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
    clearScratch();
    const flow = wholeFlow(estimate, scale * repeats);
    writer.add(estimate.graph, flow, estimate.calls);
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
  const estimator = new Estimator(costs, matching, successorOf);
  const callGraph = new CallGraph(matching, successorOf);
  for (const old of costs.hot) {
    onFunction();
    const fn = successorOf(old.function);
    // All that a profile has of a PLT stub is the calls to it.
    if (fn?.isPlt) outcomes.push({ before: old.function, after: fn, method: "copied", carried: old.cost, inferred: 0 });
    else if (fn && (fn.codeHash === old.function.codeHash || !old.lacksEdges)) {
      callGraph.addCarried(estimator.carry(old, fn));
    }
  }
  return callGraph.scaleAlongCalls(estimator);
}

function wholeFlow({ graph, flow }: Estimate, scale: number): Float64Array {
  const scaled = floats(flow.length);
  for (let arc = 0; arc < flow.length; arc++) scaled[arc] = flow[arc] * scale;
  return roundFlow(networkOf(graph), scaled);
}

function outcomeOf(
  { fn, graph, old, method, carried, unpaired }: Estimate,
  flow: Float64Array,
  repeats: number,
): Outcome {
  let inferred = 0;
  for (const block of unpaired) inferred += blockFlow(graph, flow, block) / repeats * graph.length(block);
  return { before: old?.function, after: fn, method, carried, inferred };
}
