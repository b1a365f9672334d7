/** Decides how often each new function runs, from the callers down. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Matching } from "../match/matching.ts";
import type { CallSite } from "../run/tallies.ts";
import { callSitesOf } from "./call_sites.ts";
import type { Successor } from "./outcome.ts";
import type { Estimate, Estimator } from "./estimate.ts";
import { entryArc } from "./network.ts";
import { T } from "./tune.ts";

/** An estimate, and what its flow is to be multiplied by. */
export interface Scaled {
  readonly estimate: Estimate;
  scale: number;
}

interface Node extends Scaled {
  /** How often it calls each function, before scaling. */
  readonly calls: Map<BinaryFunction, number>;
  /** The calls that arrive from the callers that are scaled so far. */
  arriving: number;
}

/** Fewer calls than this round to none. */
const MIN_CALLS = 0.5;
const MAX_RELATIVES = 8;

/** Adds the functions that had no profile and are now called, and rescales those that gained or lost callers. */
export function scaleAlongCalls(
  carried: readonly Estimate[],
  estimator: Estimator,
  matching: Matching,
  successorOf: Successor,
): Scaled[] {
  const nodeOf = (estimate: Estimate): Node => ({
    estimate,
    scale: estimate.precursor ? 1 : 0,
    calls: byCallee(callSitesOf(estimate, estimate.flow, successorOf)),
    arriving: 0,
  });
  const nodes = new Map(carried.map((estimate) => [estimate.fn, nodeOf(estimate)]));
  // A map's iteration also visits what is added meanwhile.
  const reach = new Map<Node, number>();
  for (const node of nodes.values()) {
    for (const [callee, count] of node.calls) {
      const calls = count * (reach.get(node) ?? 1);
      if (
        calls < MIN_CALLS || nodes.has(callee) || callee.isPlt ||
        matching.after.partners(callee).some((p) =>
          matching.before.cost(p) > 0 && matching.before.costs!.of(p).lacksEdges
        )
      ) continue;
      const added = nodeOf(estimator.infer(callee, node.estimate.relatives.slice(0, MAX_RELATIVES)));
      nodes.set(callee, added), reach.set(added, calls);
    }
  }
  const order = callersFirst(nodes);
  const change = new Map<Node, number>();
  const add = (callee: BinaryFunction | undefined, count: number) => {
    const node = callee && nodes.get(callee);
    if (node) change.set(node, (change.get(node) ?? 0) + count);
  };
  const mode = T("rescale", 0);
  const settle = (node: Node) => {
    const { estimate } = node, old = estimate.precursor?.old;
    const before = new Map<BinaryFunction, number>();
    for (const { callee, count } of old?.counts.calls ?? []) {
      const successor = callee && successorOf(callee);
      if (successor) before.set(successor, (before.get(successor) ?? 0) + count);
    }
    const result = new Map<BinaryFunction, number>();
    const sitesOf = (fn: BinaryFunction, map: (f: BinaryFunction) => BinaryFunction | undefined) => {
      const n = new Map<BinaryFunction | undefined, number>();
      for (let i = 0; i < fn.code.length; i++) {
        const c = fn.code.flow(i) >= 3 ? fn.calleeAt(i) : undefined;
        if (c) n.set(map(c), (n.get(map(c)) ?? 0) + 1);
      }
      return n;
    };
    const a = old && sitesOf(old.function, successorOf), b = sitesOf(estimate.fn, (f) => f);
    for (const callee of new Set([...before.keys(), ...node.calls.keys()])) {
      const was = before.get(callee) ?? 0, is = node.calls.get(callee) ?? 0;
      const same = a &&
        (mode === 1 ? a.get(callee) === b.get(callee) : mode === 2 ? a.has(callee) === b.has(callee) : false);
      result.set(callee, same && nodes.get(callee)?.estimate.precursor ? was : is);
    }
    return { before, result };
  };
  const settled = new Map(order.map((node) => [node, settle(node)]));
  for (const [node, { before, result }] of settled) {
    for (const [callee, count] of before) add(callee, -count);
    if (node.estimate.precursor) { for (const [callee, count] of result) add(callee, count); }
  }
  const kept = new Set(carried.map((e) => e.precursor!.old));
  for (const old of matching.before.costs!.hot) {
    if (!kept.has(old)) {
      for (const { callee, count } of old.counts.calls) add(callee && successorOf(callee), -count * T("orphan", 1));
    }
  }
  for (const node of order) {
    const { estimate } = node, entries = estimate.flow[entryArc(estimate.graph, 0)], base = node.scale;
    const delta = change.get(node) ?? 0;
    if (!estimate.precursor) {
      const hottest = Math.max(...estimate.relatives.map((old) => old.counts.blocks.reduce((a, b) => Math.max(a, b))));
      const cold = matching.after.partners(estimate.fn).length > 0 ? T("coldinf", 0.3) : 1;
      node.scale = Math.min(
        Math.max(0, delta) * cold,
        T("cap", 1) * hottest / estimate.flow.reduce((a, b) => Math.max(a, b)),
      );
    } else if (mode > 0 && entries > 0) {
      node.scale = Math.min(Math.max(1 + delta / entries, T("minscale", 0.05)), T("maxscale", 20)) ** T("damp", 1);
    }
    const passed = estimate.precursor ? (node.scale - base) * T("pass", 1) : node.scale;
    for (const [callee, count] of settled.get(node)!.result) add(callee, count * passed);
  }
  return order;
}

function isNews(node: Node, callee: BinaryFunction, matching: Matching): boolean {
  return true;
}

function byCallee(sites: readonly CallSite[]): Map<BinaryFunction, number> {
  const counts = new Map<BinaryFunction, number>();
  for (const { callee, count } of sites) if (callee) counts.set(callee, (counts.get(callee) ?? 0) + count);
  return counts;
}

/** Reverse postorder: only recursion puts a function before a caller of it. */
function callersFirst(nodes: ReadonlyMap<BinaryFunction, Node>): Node[] {
  const order: Node[] = [], seen = new Set<Node>();
  const path: [Node | undefined, Iterator<BinaryFunction, undefined>][] = [[undefined, nodes.keys()]];
  while (path.length > 0) {
    const [node, callees] = path.at(-1)!, { value } = callees.next(), callee = value && nodes.get(value);
    if (!value) path.pop(), node && order.push(node);
    else if (callee && !seen.has(callee)) seen.add(callee), path.push([callee, callee.calls.keys()]);
  }
  return order.reverse();
}
