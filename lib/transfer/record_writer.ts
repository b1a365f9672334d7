import type { Binary } from "../binary/binary.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { BoltNames } from "../bolt/names.ts";
import { type BranchProfile, BranchProfileBuilder } from "../profile/branch/branch_profile.ts";
import { type CallShare, countCalls } from "./call_sites.ts";
import { entryArc } from "./network.ts";

/** An address in no function. */
const OUTSIDE = 0;
const NOWHERE = [null, 0] as const;

/** Turns the flows of functions into the records that llvm-bolt expects of them. */
export class RecordWriter {
  readonly #builder = new BranchProfileBuilder({ mode: "branches" });
  readonly #names: BoltNames;
  /** How much flow starts at each entry point, by its address. */
  readonly #entries = new Map<number, number>();
  /** By the address that they lead to: the address and the count of each, in turn. */
  readonly #calls = new Map<number, number[]>();

  constructor(binary: Binary) {
    this.#names = new BoltNames(binary);
  }

  /** `flow` is by arc, in whole numbers. */
  add(graph: FlowGraph, flow: Float64Array, calls: readonly CallShare[]): void {
    const { code } = graph;
    const places = code.ranges.map(({ address }) => {
      const [name, offset] = this.#names.of(address);
      return { name, origin: address - offset };
    });
    for (let edge = 0; edge < graph.edgeCount; edge++) {
      const target = graph.targets[edge];
      if (!(flow[edge] > 0) || graph.isJoinedJump(target)) continue;
      const last = graph.last(graph.sources[edge]);
      const from = places[code.rangeOf(last)];
      const to = places[code.rangeOf(graph.starts[target])];
      const address = graph.kinds[edge] === "taken" ? code.value(last) : graph.address(target);
      this.#builder.addBranch(from.name, code.address(last) - from.origin, to.name, address - to.origin, flow[edge]);
    }
    for (const start of [0, ...graph.facts.leaders]) {
      this.#entries.set(code.address(start), flow[entryArc(graph, graph.blockOf(start))]);
    }
    for (const call of calls) {
      const count = countCalls(graph, flow, call);
      if (count > 0) this.#calls.getOrInsert(call.address, []).push(code.address(call.instruction), count);
    }
  }

  /**
   * BOLT takes the calls that arrive for a function's count, so they are made to equal the flow that starts there: too
   * many are thinned out evenly, and what is missing comes from outside.
   */
  finish(): BranchProfile {
    for (const [address, calls] of this.#calls) {
      const total = calls.reduce((sum, count, n) => n % 2 === 1 ? sum + count : sum, 0);
      const entries = this.#entries.get(address);
      const kept = Math.min(1, (entries ?? total) / total);
      let exact = 0;
      let written = 0;
      for (let n = 0; n < calls.length; n += 2) {
        const whole = Math.round(exact += calls[n + 1] * kept) - written;
        this.#record(calls[n], address, whole);
        written += whole;
      }
      if (entries !== undefined) this.#entries.set(address, entries - written);
    }
    for (const [address, missing] of this.#entries) this.#record(OUTSIDE, address, missing);
    return this.#builder.finish();
  }

  #record(from: number, to: number, count: number): void {
    if (!(count > 0)) return;
    const [source, sourceOffset] = from === OUTSIDE ? NOWHERE : this.#names.of(from);
    const [target, targetOffset] = to === OUTSIDE ? NOWHERE : this.#names.of(to);
    this.#builder.addBranch(source, sourceOffset, target, targetOffset, count);
  }
}
