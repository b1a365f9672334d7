/** Decides how often each new function runs, from the callers down. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { CallList } from "./call_list.ts";
import type { Estimate } from "./estimate.ts";
import type { Estimator } from "./estimator.ts";
import type { OldFunction } from "./old_function.ts";
import { postorder } from "./postorder.ts";
import { hottestBlock } from "./relative.ts";
import type { Successor } from "./successors.ts";

/** An estimate, and what its flow is to be multiplied by. */
export interface Scaled {
  readonly estimate: Estimate;
  readonly scale: number;
}

/** Fewer calls than this round to none. */
const MIN_CALLS = 0.5;
/** A function without a past learns from this many of its caller's relatives. */
const MAX_RELATIVES = 8;
/** The limits to rescaling a function that ran. Tuned, like the next, on the transfer scores of `lua` and `llvm`. */
const SCALE = { least: 0.05, most: 2 };
/** The share that is believed of the calls to a function that the old build had and never ran. */
const TRUST_IN_COLD = 0.1;

/** The estimates of the new functions, with who calls whom how often. Its columns are by the id of a new function. */
export class CallGraph {
  readonly #matching: Matching;
  readonly #successorOf: Successor;
  readonly #carried: Estimate[] = [];
  readonly #inferred = new Map<BinaryFunction, Estimate>();
  readonly #hasEstimate: Uint8Array;
  /** All the calls from carried functions, less those from the functions that are gone. */
  readonly #called: Float64Array;
  /**
   * How many more calls there are than in the old run. A caller with as many sites for a function as before is taken to
   * call it as often: the old count is better than an estimate.
   */
  readonly #calledMore: Float64Array;
  /** While a caller is added: how many more sites it has for each function than its old version. */
  readonly #newSites: Int32Array;

  constructor(matching: Matching, successorOf: Successor) {
    const { length } = matching.after.binary.all;
    this.#matching = matching;
    this.#successorOf = successorOf;
    this.#hasEstimate = new Uint8Array(length);
    this.#called = new Float64Array(length);
    this.#calledMore = new Float64Array(length);
    this.#newSites = new Int32Array(length);
  }

  /** Adds a function that has an old version. */
  addCarried(estimate: Estimate, calls: CallList, old: OldFunction): void {
    const newSites = this.#newSites;
    const oldCallees = old.features.calls.callees.map((callee) => callee && this.#successorOf(callee));
    for (const callee of calls.callees) if (callee) newSites[callee.id]++;
    for (const callee of oldCallees) if (callee) newSites[callee.id]--;
    for (const { callee, count } of estimate.calls) {
      if (callee) this.#called[callee.id] += count;
      if (callee && newSites[callee.id] !== 0) this.#calledMore[callee.id] += count;
    }
    for (const { callee, count } of old.costs.counts.calls) {
      const successor = callee && this.#successorOf(callee);
      if (successor && newSites[successor.id] !== 0) this.#calledMore[successor.id] -= count;
    }
    for (const callee of calls.callees) if (callee) newSites[callee.id] = 0;
    for (const callee of oldCallees) if (callee) newSites[callee.id] = 0;
    this.#carried.push(estimate);
    this.#hasEstimate[estimate.fn.id] = 1;
  }

  /** Takes away the calls of an old function that has no successor. */
  addGone(old: OldFunction): void {
    for (const { callee, count } of old.costs.counts.calls) {
      const successor = callee && this.#successorOf(callee);
      if (!successor) continue;
      this.#called[successor.id] -= count;
      this.#calledMore[successor.id] -= count;
    }
  }

  /** Adds the functions that had no counts and are now called, and rescales those that gained or lost call sites. */
  scaleAlongCalls(estimator: Estimator): Scaled[] {
    // The calls that each function has no counts for.
    const gained = this.#called.slice();
    for (const { fn: { id } } of this.#carried) gained[id] = this.#calledMore[id];
    this.#inferCallees(estimator);
    const inferred = callersFirst(this.#inferred).map((estimate) => {
      const trust = this.#matching.after.partners(estimate.fn).length > 0 ? TRUST_IN_COLD : 1;
      // Guesses multiply down the call graph, so none may be hotter than the code that it is thought to come from.
      const limit = hottestBlock(estimate.relatives) / estimate.flow.reduce((a, b) => Math.max(a, b));
      const scale = Math.min(Math.max(0, gained[estimate.fn.id]) * trust, limit);
      for (const { callee, count } of estimate.calls) if (callee) gained[callee.id] += count * scale;
      return { estimate, scale };
    });
    const carried = this.#carried.map((estimate) => {
      const growth = gained[estimate.fn.id] / Math.max(estimate.entered, 1);
      return { estimate, scale: Math.min(Math.max(1 + growth, SCALE.least), SCALE.most) };
    });
    return [...inferred, ...carried];
  }

  #inferCallees(estimator: Estimator): void {
    // A function learns from the relatives of its first caller, so the costliest come first.
    const costOf = ({ before }: Estimate) => this.#matching.before.cost(before!);
    this.#carried.sort((a, b) => costOf(b) - costOf(a) || a.before!.id - b.before!.id);
    const pending = this.#carried.map((estimate): Scaled => ({ estimate, scale: 1 }));
    for (const { estimate: caller, scale } of pending) {
      for (const [callee, count] of this.#calleesWithoutEstimate(caller)) {
        if (count * scale < MIN_CALLS || !estimator.canInfer(callee)) continue;
        const estimate = estimator.infer(
          callee,
          caller.relatives.slice(0, MAX_RELATIVES),
        );
        this.#inferred.set(callee, estimate);
        this.#hasEstimate[callee.id] = 1;
        pending.push({ estimate, scale: count * scale });
      }
    }
  }

  /** With how often it calls each. */
  #calleesWithoutEstimate({ calls }: Estimate): Iterable<[BinaryFunction, number]> {
    let counts: Map<BinaryFunction, number> | undefined;
    for (const { callee, count } of calls) {
      if (!callee || callee.isPlt || this.#hasEstimate[callee.id]) continue;
      (counts ??= new Map()).set(callee, (counts.get(callee) ?? 0) + count);
    }
    return counts ?? [];
  }
}

/** In reverse postorder: only recursion puts a function before a caller of it. */
function callersFirst(estimates: ReadonlyMap<BinaryFunction, Estimate>): Estimate[] {
  const calleesOf = ({ calls }: Estimate) => calls.flatMap(({ callee }) => (callee && estimates.get(callee)) ?? []);
  return postorder(estimates.values(), calleesOf).reverse();
}
