/** Decides how often each new function runs, from the callers down. */
import { NO_CALLEE } from "../match/blocks/name_tokens.ts";
import type { Matching } from "../match/functions/matching.ts";
import { Estimate } from "./estimate.ts";
import type { Estimator } from "./estimator.ts";
import type { FunctionFlow } from "./evidence.ts";
import { Arena } from "./flow/arena.ts";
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
  readonly #arena = new Arena();
  readonly #carried: Estimate[] = [];
  readonly #inferred = new Map<number, Estimate>();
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
  addCarried(flow: FunctionFlow): void {
    const old = flow.old!;
    const estimate = this.#keep(flow);
    const newSites = this.#newSites;
    const { all } = this.#matching.before.binary;
    const callees = flow.features.calls.callees.filter((id) => id !== NO_CALLEE);
    const oldCallees: number[] = [];
    for (const id of old.features.calls.callees) {
      const successor = id === NO_CALLEE ? undefined : this.#successorOf(all[id]);
      if (successor) oldCallees.push(successor.id);
    }
    for (const id of callees) newSites[id]++;
    for (const id of oldCallees) newSites[id]--;
    for (let n = 0; n < estimate.calls.length; n++) {
      const { callee, count } = estimate.calls.at(n);
      if (callee === NO_CALLEE) continue;
      this.#called[callee] += count;
      if (newSites[callee] !== 0) this.#calledMore[callee] += count;
    }
    for (const { callee, count } of old.costs.counts.calls) {
      const successor = callee && this.#successorOf(callee);
      if (successor && newSites[successor.id] !== 0) this.#calledMore[successor.id] -= count;
    }
    for (const id of callees) newSites[id] = 0;
    for (const id of oldCallees) newSites[id] = 0;
    this.#carried.push(estimate);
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
      for (let n = 0; n < estimate.calls.length; n++) {
        const { callee, count } = estimate.calls.at(n);
        if (callee !== NO_CALLEE) gained[callee] += count * scale;
      }
      return { estimate, scale };
    });
    const carried = this.#carried.map((estimate) => {
      const growth = gained[estimate.fn.id] / Math.max(estimate.entered, 1);
      return { estimate, scale: Math.min(Math.max(1 + growth, SCALE.least), SCALE.most) };
    });
    return [...inferred, ...carried];
  }

  #keep(flow: FunctionFlow): Estimate {
    this.#hasEstimate[flow.features.fn.id] = 1;
    return new Estimate(flow, this.#successorOf, this.#arena);
  }

  #inferCallees(estimator: Estimator): void {
    // A function learns from the relatives of its first caller, so the costliest come first.
    const costOf = ({ before }: Estimate) => this.#matching.before.cost(before!);
    this.#carried.sort((a, b) => costOf(b) - costOf(a) || a.before!.id - b.before!.id);
    const pending = this.#carried.map((estimate): Scaled => ({ estimate, scale: 1 }));
    for (const { estimate: caller, scale } of pending) {
      for (const [id, count] of this.#calleesWithoutEstimate(caller)) {
        const callee = this.#matching.after.binary.all[id];
        if (count * scale < MIN_CALLS || !estimator.canInfer(callee)) continue;
        const estimate = this.#keep(estimator.infer(callee, caller.relatives.slice(0, MAX_RELATIVES)));
        this.#inferred.set(id, estimate);
        pending.push({ estimate, scale: count * scale });
      }
    }
  }

  /** How often it calls each, by id. */
  #calleesWithoutEstimate({ calls }: Estimate): Map<number, number> {
    const counts = new Map<number, number>();
    for (let n = 0; n < calls.length; n++) {
      const { callee, count } = calls.at(n);
      if (callee !== NO_CALLEE && !this.#hasEstimate[callee]) counts.set(callee, (counts.get(callee) ?? 0) + count);
    }
    return counts;
  }
}

/** Only recursion puts a function before a caller of it. */
function callersFirst(byId: ReadonlyMap<number, Estimate>): Estimate[] {
  return postorder(byId.values(), ({ calls }) => {
    const callees: Estimate[] = [];
    for (let n = 0; n < calls.length; n++) {
      const callee = byId.get(calls.at(n).callee);
      if (callee) callees.push(callee);
    }
    return callees;
  }).reverse();
}
