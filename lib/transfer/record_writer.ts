import type { Binary } from "../binary/binary.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { BoltNames } from "../bolt/names.ts";
import { NameTable } from "../io/name_table.ts";
import { BranchProfile, UNKNOWN_NAME } from "../profile/branch/branch_profile.ts";
import { RecordList, type Site, siteOf } from "../profile/branch/record_list.ts";
import { type CallShare, countCalls } from "./call_sites.ts";
import { entryArc } from "./network.ts";

/** An address in no function. */
const OUTSIDE = 0;
/** A call is kept as the site and the offset that it comes from, and its count. */
const CALL_FIELDS = 3;

/** A name, and the address that its offsets count from. */
interface NamedCode {
  readonly site: Site;
  readonly origin: number;
}

/** Turns the flows of functions into the records that llvm-bolt expects of them, each of which comes only once. */
export class RecordWriter {
  readonly #boltNames: BoltNames;
  readonly #names = new NameTable();
  readonly #records = new RecordList();
  readonly #sites = new Map<string | null, Site>();
  /** How much flow starts at each entry point, by its address. */
  readonly #entries = new Map<number, number>();
  /** By the address that they lead to. */
  readonly #calls = new Map<number, number[]>();

  constructor(binary: Binary) {
    this.#boltNames = new BoltNames(binary);
  }

  /** `flow` is by arc, in whole numbers. */
  add(graph: FlowGraph, flow: Float64Array, calls: readonly CallShare[]): void {
    const { code } = graph;
    const ranges = code.ranges.map(({ address }) => this.#codeAt(address));
    for (let edge = 0; edge < graph.edgeCount; edge++) {
      const target = graph.targets[edge];
      if (flow[edge] === 0 || graph.isJoinedJump(target)) continue;
      const last = graph.last(graph.sources[edge]);
      const from = ranges[code.rangeOf(last)];
      const address = graph.kinds[edge] === "taken" ? code.value(last) : graph.address(target);
      this.#record(
        from.site,
        code.address(last) - from.origin,
        ranges[code.rangeOf(graph.starts[target])],
        address,
        flow[edge],
      );
    }
    for (const start of [0, ...graph.facts.leaders]) {
      this.#entries.set(code.address(start), flow[entryArc(graph, graph.blockOf(start))]);
    }
    for (const call of calls) {
      const count = countCalls(graph, flow, call);
      if (!(count > 0)) continue;
      const { site, origin } = ranges[code.rangeOf(call.instruction)];
      const offset = code.address(call.instruction) - origin;
      const others = this.#calls.getOrInsert(call.address, []);
      // Several old targets of a pointer may have one successor, or none.
      if (others.at(-3) === site && others.at(-2) === offset) others[others.length - 1] += count;
      else others.push(site, offset, count);
    }
  }

  /**
   * BOLT takes the calls that arrive for a function's count, so they are made to equal the flow that starts there: too
   * many are thinned out evenly, and what is missing comes from outside.
   */
  finish(): BranchProfile {
    for (const [address, calls] of this.#calls) {
      const callee = this.#codeAt(address);
      let total = 0;
      for (let at = 0; at < calls.length; at += CALL_FIELDS) total += calls[at + 2];
      const entries = this.#entries.get(address);
      const kept = Math.min(1, (entries ?? total) / total);
      let exact = 0;
      let written = 0;
      for (let at = 0; at < calls.length; at += CALL_FIELDS) {
        const whole = Math.round(exact += calls[at + 2] * kept) - written;
        this.#record(calls[at] | 0, calls[at + 1], callee, address, whole);
        written += whole;
      }
      if (entries !== undefined) this.#entries.set(address, entries - written);
    }
    for (const [address, missing] of this.#entries) {
      if (missing > 0) this.#record(this.#siteOf(null), 0, this.#codeAt(address), address, missing);
    }
    return new BranchProfile({ mode: "branches" }, {
      names: this.#names,
      records: this.#records,
      memory: new RecordList(),
    });
  }

  #codeAt(address: number): NamedCode {
    const [name, offset] = address === OUTSIDE ? [null, 0] : this.#boltNames.of(address);
    return { site: this.#siteOf(name), origin: address - offset };
  }

  #siteOf(name: string | null): Site {
    return this.#sites.getOrInsertComputed(name, () => siteOf(this.#names.intern(name ?? UNKNOWN_NAME), name !== null));
  }

  #record(from: Site, fromOffset: number, to: NamedCode, address: number, count: number): void {
    if (count > 0) this.#records.append(from, fromOffset, to.site, address - to.origin, count, 0);
  }
}
