import type { CodeRange } from "../arch/instructions.ts";
import type { Binary } from "../binary/binary.ts";
import { BranchProfile } from "../profile/branch/branch_profile.ts";
import { RecordList } from "../profile/branch/record_list.ts";
import { OUTSIDE_BINARY } from "./call_shares.ts";
import type { Estimate } from "./estimate.ts";
import { LEFT_OUT } from "./flow/subnetwork.ts";
import { NamedAddresses } from "./named_addresses.ts";
import type { WholeFlow } from "./whole_flow.ts";

/** Turns the flows of functions into the records that llvm-bolt expects of them, each of which comes only once. */
export class RecordWriter {
  readonly #addresses: NamedAddresses;
  readonly #records: RecordList;
  /** By the number of a named address: how much flow starts there. Unknown in a function without an estimate. */
  readonly #entries = new Map<number, number>();
  /** The calls, which are written last. Each comes from an offset after one named address, and leads to another. */
  readonly #calls: { sources: Int32Array; offsets: Int32Array; targets: Int32Array; counts: Float64Array };
  #callCount = 0;

  /** For these estimates, or some of them. */
  constructor(binary: Binary, estimates: readonly Estimate[]) {
    const arcs = estimates.reduce((sum, { flow }) => sum + flow.length, 0);
    const calls = estimates.reduce((sum, { calls }) => sum + calls.length, 0);
    this.#addresses = new NamedAddresses(binary);
    this.#records = new RecordList(arcs + calls);
    this.#calls = {
      sources: new Int32Array(calls),
      offsets: new Int32Array(calls),
      targets: new Int32Array(calls),
      counts: new Float64Array(calls),
    };
  }

  add(estimate: Estimate, flow: WholeFlow): void {
    const starts = estimate.fn.fragments.map(({ address }) => this.#addresses.numberOf(address));
    for (const { address, node } of estimate.entryPoints) {
      this.#entries.set(this.#addresses.numberOf(address), node === LEFT_OUT ? 0 : flow.entries[node]);
    }
    this.#addEdges(estimate, flow, starts);
    this.#addCalls(estimate, flow, starts);
  }

  /**
   * BOLT takes the calls that arrive for a function's count, so they are made to equal the flow that starts there: too
   * many are thinned out evenly, and what is missing comes from outside.
   */
  finish(): BranchProfile {
    const { sources, offsets, targets, counts } = this.#calls;
    const outside = this.#addresses.numberOf(OUTSIDE_BINARY);
    const called = new Float64Array(this.#addresses.size);
    const kept = new Float64Array(called.length).fill(1);
    for (let n = 0; n < this.#callCount; n++) called[targets[n]] += counts[n];
    this.#entries.forEach((entries, target) => kept[target] = Math.min(1, entries / called[target]));
    // What one call loses in rounding goes to the next that has its target.
    const exact = new Float64Array(called.length);
    const written = new Float64Array(called.length);
    for (let n = 0; n < this.#callCount; n++) {
      const target = targets[n];
      const count = Math.round(exact[target] += counts[n] * kept[target]) - written[target];
      written[target] += count;
      this.#record(sources[n], offsets[n], target, 0, count);
    }
    this.#entries.forEach((entries, target) => this.#record(outside, 0, target, 0, entries - written[target]));
    const store = { names: this.#addresses.names, records: this.#records, memory: new RecordList() };
    return new BranchProfile({ mode: "branches" }, store);
  }

  /** `starts` has the number of the address of each fragment. */
  #addEdges(estimate: Estimate, { arcs }: WholeFlow, starts: readonly number[]): void {
    const { outside, sources, targets, fn: { fragments } } = estimate;
    for (let arc = 0; arc < arcs.length; arc++) {
      const isEdge = sources[arc] !== outside && targets[arc] !== outside;
      if (arcs[arc] === 0 || !isEdge || estimate.isJoinedJump(targets[arc])) continue;
      const from = estimate.lastAddress(sources[arc]);
      const to = estimate.firstAddress(targets[arc]);
      const source = rangeAt(fragments, from);
      const target = rangeAt(fragments, to);
      this.#record(
        starts[source],
        from - fragments[source].address,
        starts[target],
        to - fragments[target].address,
        arcs[arc],
      );
    }
  }

  #addCalls({ calls, fn: { fragments } }: Estimate, { visits, exits }: WholeFlow, starts: readonly number[]): void {
    const { sources, offsets, targets, counts } = this.#calls;
    for (let n = 0; n < calls.length; n++) {
      const { node, isJump, from, to, share } = calls.at(n);
      const count = share * (isJump ? exits[node] : visits[node]);
      if (!(count > 0)) continue;
      const source = rangeAt(fragments, from);
      const at = this.#callCount++;
      sources[at] = starts[source];
      offsets[at] = from - fragments[source].address;
      targets[at] = this.#addresses.numberOf(to);
      counts[at] = count;
    }
  }

  /** Each end is so far after a named address. */
  #record(from: number, fromOffset: number, to: number, toOffset: number, count: number): void {
    const { sites, offsets } = this.#addresses;
    if (count > 0) {
      this.#records.append(sites[from], offsets[from] + fromOffset, sites[to], offsets[to] + toOffset, count, 0);
    }
  }
}

/** The index of the range that holds an address. */
function rangeAt(ranges: readonly CodeRange[], address: number): number {
  let n = ranges.length - 1;
  while (n > 0 && (address < ranges[n].address || address >= ranges[n].address + ranges[n].size)) n--;
  return n;
}
