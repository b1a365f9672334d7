/** Decides how often each new function runs, from the callers down. */
import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { CallSite } from "../run/tallies.ts";
import { callSitesOf } from "./call_sites.ts";
import { type Estimate, type Estimator, hottestBlock } from "./estimate.ts";
import { entryArc } from "./network.ts";
import type { Successor } from "./outcome.ts";

/** An estimate, and what its flow is to be multiplied by. */
export interface Scaled {
  readonly estimate: Estimate;
  readonly scale: number;
}

/** A number for each new function. */
type FunctionCounts = Map<BinaryFunction, number>;

interface CallGraphNode {
  readonly estimate: Estimate;
  /** How often it calls each function, before scaling. */
  readonly calls: FunctionCounts;
}

/** Fewer calls than this round to none. */
const MIN_CALLS = 0.5;
/** A function without a past learns from this many of its caller's relatives. */
const MAX_RELATIVES = 8;
/** The limits to rescaling a function that ran. Tuned, like the next, on the transfer scores of `lua` and `llvm`. */
const SCALE = { least: 0.05, most: 2 };
/** The share that is believed of the calls to a function that the old build had and never ran. */
const TRUST_IN_COLD = 0.1;

/** Adds the functions that had no counts and are now called, and rescales those that gained or lost call sites. */
export function scaleAlongCalls(
  carried: readonly Estimate[],
  estimator: Estimator,
  matching: Matching,
  successorOf: Successor,
): Scaled[] {
  const nodes = withCallees(carried, estimator, successorOf);
  const gained = gainedCalls(nodes, matching, successorOf);
  const scaled = inferredCallersFirst(nodes).map(({ estimate, calls }) => {
    const trust = matching.after.partners(estimate.fn).length > 0 ? TRUST_IN_COLD : 1;
    // Guesses multiply down the call graph, so none may be hotter than the code that it is thought to come from.
    const limit = hottestBlock(estimate.relatives) / estimate.flow.reduce((a, b) => Math.max(a, b));
    const scale = Math.min(Math.max(0, gained.get(estimate.fn) ?? 0) * trust, limit);
    for (const [callee, count] of calls) add(gained, callee, count * scale);
    return { estimate, scale };
  });
  return scaled.concat(carried.map((estimate) => {
    const growth = (gained.get(estimate.fn) ?? 0) / Math.max(estimate.flow[entryArc(estimate.graph, 0)], 1);
    return { estimate, scale: Math.min(Math.max(1 + growth, SCALE.least), SCALE.most) };
  }));
}

function withCallees(
  carried: readonly Estimate[],
  estimator: Estimator,
  successorOf: Successor,
): Map<BinaryFunction, CallGraphNode> {
  const nodes = new Map<BinaryFunction, CallGraphNode>();
  const pending: [node: CallGraphNode, scale: number][] = [];
  const enter = (estimate: Estimate, scale: number) => {
    const node = { estimate, calls: byCallee(callSitesOf(estimate, estimate.flow, successorOf), (fn) => fn) };
    nodes.set(estimate.fn, node);
    pending.push([node, scale]);
  };
  for (const estimate of carried) enter(estimate, 1);
  for (const [{ estimate, calls }, scale] of pending) {
    for (const [callee, count] of calls) {
      if (count * scale < MIN_CALLS || nodes.has(callee) || !estimator.canInfer(callee)) continue;
      enter(estimator.infer(callee, estimate.relatives.slice(0, MAX_RELATIVES)), count * scale);
    }
  }
  return nodes;
}

/**
 * How many more calls each function gets from the carried ones than it got in the old run. A caller with as many sites
 * for it as before is taken to call it as often: the old count is better than an estimate.
 */
function gainedCalls(
  nodes: ReadonlyMap<BinaryFunction, CallGraphNode>,
  matching: Matching,
  successorOf: Successor,
): FunctionCounts {
  const gained: FunctionCounts = new Map();
  const oldCalls = (old: FunctionCosts) => byCallee(old.counts.calls, successorOf);
  for (const { estimate: { fn, oldVersion }, calls } of nodes.values()) {
    if (!oldVersion) continue;
    const was = oldCalls(oldVersion.old);
    const oldSites = siteCounts(oldVersion.old.function, successorOf);
    const sites = siteCounts(fn, (callee) => callee);
    for (const callee of new Set([...was.keys(), ...calls.keys()])) {
      if (!nodes.get(callee)?.estimate.oldVersion) add(gained, callee, calls.get(callee) ?? 0);
      else if (oldSites.get(callee) !== sites.get(callee)) {
        add(gained, callee, (calls.get(callee) ?? 0) - (was.get(callee) ?? 0));
      }
    }
  }
  for (const old of matching.before.costs!.hot) {
    if (successorOf(old.function)) continue;
    for (const [callee, count] of oldCalls(old)) add(gained, callee, -count);
  }
  return gained;
}

function add(tally: FunctionCounts, fn: BinaryFunction | undefined, count: number): void {
  if (fn) tally.set(fn, (tally.get(fn) ?? 0) + count);
}

function byCallee(sites: readonly CallSite[], rename: Successor): FunctionCounts {
  const counts: FunctionCounts = new Map();
  for (const { callee, count } of sites) add(counts, callee && rename(callee), count);
  return counts;
}

function siteCounts(fn: BinaryFunction, rename: Successor): FunctionCounts {
  const counts: FunctionCounts = new Map();
  const { code } = fn;
  for (let i = 0; i < code.length; i++) {
    const callee = code.flow(i) >= Flow.Call ? fn.calleeAt(i) : undefined;
    add(counts, callee && rename(callee), 1);
  }
  return counts;
}

/** The functions without an old version, in reverse postorder: only recursion puts a function before a caller of it. */
function inferredCallersFirst(nodes: ReadonlyMap<BinaryFunction, CallGraphNode>): CallGraphNode[] {
  const order: CallGraphNode[] = [];
  const seen = new Set<CallGraphNode>();
  const path: [CallGraphNode | undefined, Iterator<BinaryFunction, undefined>][] = [[undefined, nodes.keys()]];
  while (path.length > 0) {
    const [node, callees] = path.at(-1)!;
    const { value } = callees.next();
    const callee = value && nodes.get(value);
    if (callee && !callee.estimate.oldVersion && !seen.has(callee)) {
      seen.add(callee);
      path.push([callee, callee.calls.keys()]);
    } else if (!value) {
      path.pop();
      if (node) order.push(node);
    }
  }
  return order.reverse();
}
