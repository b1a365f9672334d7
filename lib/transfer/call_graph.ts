/** Decides how often each new function runs, from the callers down. */
import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import { countCalls } from "./call_sites.ts";
import type { Estimate, Estimator } from "./estimate.ts";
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

/** The estimates of the new functions, with who calls whom how often. */
export class CallGraph {
  readonly #matching: Matching;
  readonly #successorOf: Successor;
  readonly #nodes = new Map<BinaryFunction, CallGraphNode>();
  /** By function id: all the calls from carried functions. */
  readonly #called: Float64Array;
  /**
   * By function id: how many more that is than in the old run. A caller with as many sites for it as before is taken to
   * call it as often: the old count is better than an estimate.
   */
  readonly #calledMore: Float64Array;

  constructor(matching: Matching, successorOf: Successor) {
    this.#matching = matching;
    this.#successorOf = successorOf;
    this.#called = new Float64Array(matching.after.binary.all.length);
    this.#calledMore = new Float64Array(this.#called.length);
  }

  /** Adds a function that has an old version. */
  addCarried(estimate: Estimate): void {
    const old = estimate.old!;
    const newSites: FunctionCounts = new Map();
    forEachSite(estimate.fn, (callee) => add(newSites, callee, 1));
    forEachSite(old.function, (callee) => add(newSites, this.#successorOf(callee), -1));
    for (const [callee, count] of this.#enter(estimate).calls) {
      this.#called[callee.id] += count;
      if (newSites.get(callee)) this.#calledMore[callee.id] += count;
    }
    for (const { callee, count } of old.counts.calls) {
      const successor = callee && this.#successorOf(callee);
      if (successor && newSites.get(successor)) this.#calledMore[successor.id] -= count;
    }
  }

  /** Adds the functions that had no counts and are now called, and rescales those that gained or lost call sites. */
  scaleAlongCalls(estimator: Estimator): Scaled[] {
    const carried = [...this.#nodes.values()];
    const gained = this.#gainedCalls();
    this.#inferCallees(estimator);
    const scaled = inferredCallersFirst(this.#nodes).map(({ estimate, calls }) => {
      const trust = this.#matching.after.partners(estimate.fn).length > 0 ? TRUST_IN_COLD : 1;
      // Guesses multiply down the call graph, so none may be hotter than the code that it is thought to come from.
      const limit = estimator.hottestBlock(estimate.relatives) / estimate.flow.reduce((a, b) => Math.max(a, b));
      const scale = Math.min(Math.max(0, gained[estimate.fn.id]) * trust, limit);
      for (const [callee, count] of calls) gained[callee.id] += count * scale;
      return { estimate, scale };
    });
    return scaled.concat(carried.map(({ estimate }) => {
      const growth = gained[estimate.fn.id] / Math.max(estimate.flow[entryArc(estimate.graph, 0)], 1);
      return { estimate, scale: Math.min(Math.max(1 + growth, SCALE.least), SCALE.most) };
    }));
  }

  #enter(estimate: Estimate): CallGraphNode {
    const node: CallGraphNode = { estimate, calls: new Map() };
    for (const call of estimate.calls) add(node.calls, call.callee, countCalls(estimate.graph, estimate.flow, call));
    this.#nodes.set(estimate.fn, node);
    return node;
  }

  /** By function id: how many more calls it gets from the carried functions than it has counts for. */
  #gainedCalls(): Float64Array {
    const gained = this.#called.slice();
    for (const { id } of this.#nodes.keys()) gained[id] = this.#calledMore[id];
    for (const old of this.#matching.before.costs!.hot) {
      if (this.#successorOf(old.function)) continue;
      for (const { callee, count } of old.counts.calls) {
        const successor = callee && this.#successorOf(callee);
        if (successor) gained[successor.id] -= count;
      }
    }
    return gained;
  }

  #inferCallees(estimator: Estimator): void {
    const pending = Array.from(this.#nodes.values(), (node) => ({ node, scale: 1 }));
    for (const { node: { estimate, calls }, scale } of pending) {
      for (const [callee, count] of calls) {
        if (count * scale < MIN_CALLS || this.#nodes.has(callee) || !estimator.canInfer(callee)) continue;
        const node = this.#enter(estimator.infer(callee, estimate.relatives.slice(0, MAX_RELATIVES)));
        pending.push({ node, scale: count * scale });
      }
    }
  }
}

function add(tally: FunctionCounts, fn: BinaryFunction | undefined, count: number): void {
  if (fn) tally.set(fn, (tally.get(fn) ?? 0) + count);
}

/** Visits the callee of each direct call in a function's code. */
function forEachSite(fn: BinaryFunction, visit: (callee: BinaryFunction) => void): void {
  const { code } = fn;
  for (let i = 0; i < code.length; i++) {
    const callee = code.flow(i) >= Flow.Call ? fn.calleeAt(i) : undefined;
    if (callee) visit(callee);
  }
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
    if (callee && !callee.estimate.old && !seen.has(callee)) {
      seen.add(callee);
      path.push([callee, callee.calls.keys()]);
    } else if (!value) {
      path.pop();
      if (node) order.push(node);
    }
  }
  return order.reverse();
}
