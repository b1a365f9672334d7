import type { Matching } from "../match/functions/matching.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import { CallGraph, type Scaled } from "./call_graph.ts";
import { Estimator } from "./estimator.ts";
import { clearScratch } from "./flow/scratch.ts";
import { OldBuild } from "./old_build.ts";
import type { Outcome, Transferred } from "./outcome.ts";
import { RecordWriter } from "./record_writer.ts";
import type { Successor } from "./successors.ts";
import { wholeFlow } from "./whole_flow.ts";

/** Functions beyond this rank in cost get less work, which leaves the transfer scores of `llvm` as they are. */
const MAJOR_FUNCTIONS = 1000;

/** Estimates the flow in each new function, scales it to the calls that arrive, and writes it in whole numbers. */
export function transferBranches(
  costs: ModuleCosts,
  matching: Matching,
  successorOf: Successor,
  onFunction: () => void,
  leastMajorCost: number = costs.hot[MAJOR_FUNCTIONS]?.cost ?? 0,
): Transferred {
  const scaled = estimateAll(costs, matching, successorOf, onFunction, leastMajorCost);
  const outcomes = stubOutcomes(costs, successorOf);
  const writer = new RecordWriter(matching.after.binary, scaled.map(({ estimate }) => estimate));
  const repeats = costs.tallies.length;
  for (const { estimate, scale } of scaled.sort((a, b) => a.estimate.fn.id - b.estimate.fn.id)) {
    clearScratch();
    const flow = wholeFlow(estimate, scale * repeats);
    writer.add(estimate, flow);
    let inferred = 0;
    for (let node = 0; node < estimate.outside; node++) {
      inferred += flow.visits[node] / repeats * estimate.unpairedLength(node);
    }
    const { before, fn: after, method, carried } = estimate;
    if (before || inferred > 0) outcomes.push({ before, after, method, carried, inferred });
  }
  return { profile: writer.finish(), outcomes };
}

/** All that a profile has of a PLT stub is the calls to it, so it needs no estimate. */
function stubOutcomes(costs: ModuleCosts, successorOf: Successor): Outcome[] {
  return costs.hot.filter((old) => successorOf(old.function)?.isPlt).map(({ function: before, cost }) => (
    { before, after: successorOf(before), method: "copied", carried: cost, inferred: 0 }
  ));
}

function estimateAll(
  costs: ModuleCosts,
  matching: Matching,
  successorOf: Successor,
  onFunction: () => void,
  leastMajorCost: number,
): Scaled[] {
  const oldBuild = new OldBuild(costs, matching);
  const estimator = new Estimator(oldBuild, matching, leastMajorCost);
  const callGraph = new CallGraph(matching, successorOf);
  for (const hot of oldBuild.calleesFirst()) {
    onFunction();
    const old = oldBuild.open(hot);
    const fn = successorOf(hot.function);
    if (!fn) callGraph.addGone(old);
    else if (!fn.isPlt && (!old.costs.lacksEdges || fn.codeHash === hot.function.codeHash)) {
      callGraph.addCarried(estimator.carry(old, fn));
    }
  }
  return callGraph.scaleAlongCalls(estimator);
}
