import type { BinaryFunction } from "../binary/binary_function.ts";
import { NO_CALLEE } from "../match/blocks/name_tokens.ts";
import type { Matching } from "../match/functions/matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import { Arena } from "./flow/arena.ts";
import { OldFunction } from "./old_function.ts";
import { postorder } from "./postorder.ts";
import type { CallList } from "./prediction/call_list.ts";
import { Relative } from "./relative.ts";

/** The functions of the old build. Once one was worked out, it is remembered as a `Relative`. */
export class OldBuild {
  readonly costs: ModuleCosts;
  readonly #matching: Matching;
  readonly #arena = new Arena();
  /** By function id. */
  readonly #relatives: (Relative | undefined)[];
  /** By function id: the latest search for relatives that met it. */
  readonly #metIn: Int32Array;
  #searches = 0;

  constructor(costs: ModuleCosts, matching: Matching) {
    const { length } = matching.before.binary.all;
    this.costs = costs;
    this.#matching = matching;
    this.#relatives = new Array(length).fill(undefined);
    this.#metIn = new Int32Array(length);
  }

  /** The functions that have cost, callees first, so that a function's relatives have seldom to be worked out early. */
  calleesFirst(): FunctionCosts[] {
    const { costs } = this;
    return postorder(costs.hot, ({ function: fn }) => {
      const callees: FunctionCosts[] = [];
      costs.tallies[0].forEachCallee(fn, (callee) => {
        if (callee.binary === fn.binary && costs.cost(callee) > 0) callees.push(costs.of(callee));
      });
      return callees;
    });
  }

  /** Works a function out anew. */
  open(costs: FunctionCosts): OldFunction {
    const old = new OldFunction(costs, this.#matching);
    this.#relatives[costs.function.id] ??= new Relative(old, this.#arena);
    return old;
  }

  relative(fn: BinaryFunction): Relative {
    if (!this.#relatives[fn.id]) this.open(this.costs.of(fn));
    return this.#relatives[fn.id]!;
  }

  /**
   * The old functions that a new one's code may come from, the likeliest first: its old version, what that called and
   * it does not, and likewise for those.
   */
  relativesOf(old: BinaryFunction, calls: CallList): Relative[] {
    const { after } = this.#matching;
    const search = ++this.#searches;
    const metIn = this.#metIn;
    metIn[old.id] = search;
    for (const callee of calls.callees) {
      if (callee === NO_CALLEE) continue;
      for (const partner of after.partners(after.binary.all[callee])) metIn[partner.id] = search;
    }
    const found = [this.relative(old)];
    const addCalleesOf = ({ callees }: Relative) => {
      for (const callee of callees) {
        if (metIn[callee.id] !== search) found.push(this.relative(callee));
        metIn[callee.id] = search;
      }
    };
    addCalleesOf(found[0]);
    found.slice(1).forEach(addCalleesOf);
    return found;
  }
}
