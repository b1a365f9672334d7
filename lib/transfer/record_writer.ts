import type { Binary } from "../binary/binary.ts";
import { BoltNames } from "../bolt/names.ts";
import { NameTable } from "../io/name_table.ts";
import { BranchProfile, UNKNOWN_NAME } from "../profile/branch/branch_profile.ts";
import { RecordList, type Site, siteOf } from "../profile/branch/record_list.ts";
import { OUTSIDE_BINARY } from "./call_shares.ts";
import type { Estimate } from "./estimate.ts";
import { LEFT_OUT } from "./subnetwork.ts";
import type { WholeFlow } from "./whole_flow.ts";

/** An address that calls may lead to. */
class CalledAddress {
  readonly site: Site;
  /** The address that the offsets of that name count from. */
  readonly origin: number;
  readonly offset: number;
  /** How much flow starts there; unknown in a function without an estimate. */
  entries: number | undefined;
  /** The sum of the calls to it. */
  called = 0;
  /** The place of the latest of them among all calls. */
  latest = -1;
  /** While those are written: the sum of the ones so far, before and after rounding. */
  exact = 0;
  written = 0;

  constructor(site: Site, address: number, offset: number) {
    this.site = site;
    this.origin = address - offset;
    this.offset = offset;
  }
}

/** Turns the flows of functions into the records that llvm-bolt expects of them, each of which comes only once. */
export class RecordWriter {
  readonly #boltNames: BoltNames;
  readonly #names = new NameTable();
  readonly #records: RecordList;
  /** By address. */
  readonly #targets = new Map<number, CalledAddress>();
  /** The calls, which are written last. */
  readonly #calls = { sites: [] as Site[], offsets: [] as number[], to: [] as CalledAddress[], counts: [] as number[] };

  constructor(binary: Binary, capacity: number) {
    this.#boltNames = new BoltNames(binary);
    this.#records = new RecordList(capacity);
  }

  add(estimate: Estimate, { arcs, visits, entries, exits }: WholeFlow): void {
    const { outside, sources, targets, fn: { fragments } } = estimate;
    const starts = fragments.map(({ address }) => this.#targetAt(address));
    const startOf = (address: number) => {
      let n = fragments.length - 1;
      while (n > 0 && !(address >= fragments[n].address && address < fragments[n].address + fragments[n].size)) n--;
      return starts[n];
    };
    for (let arc = 0; arc < arcs.length; arc++) {
      const isEdge = sources[arc] !== outside && targets[arc] !== outside;
      if (arcs[arc] === 0 || !isEdge || estimate.isJoinedJump(targets[arc])) continue;
      const from = estimate.lastAddress(sources[arc]);
      const to = estimate.firstAddress(targets[arc]);
      const source = startOf(from);
      const target = startOf(to);
      this.#records.append(source.site, from - source.origin, target.site, to - target.origin, arcs[arc], 0);
    }
    for (const { address, node } of estimate.entryPoints) {
      this.#targetAt(address).entries = node === LEFT_OUT ? 0 : entries[node];
    }
    for (const { node, isJump, from, to, share } of estimate.calls) {
      const count = share * (isJump ? exits[node] : visits[node]);
      const { site, origin } = startOf(from);
      if (count > 0) this.#addCall(site, from - origin, this.#targetAt(to), count);
    }
  }

  /**
   * BOLT takes the calls that arrive for a function's count, so they are made to equal the flow that starts there: too
   * many are thinned out evenly, and what is missing comes from outside.
   */
  finish(): BranchProfile {
    const { sites, offsets, to, counts } = this.#calls;
    for (let n = 0; n < to.length; n++) {
      const callee = to[n];
      callee.exact += counts[n] * Math.min(1, (callee.entries ?? Infinity) / callee.called);
      this.#recordCalls(sites[n], offsets[n], callee, Math.round(callee.exact) - callee.written);
    }
    const outside = this.#targetAt(OUTSIDE_BINARY);
    for (const callee of this.#targets.values()) {
      this.#recordCalls(outside.site, outside.offset, callee, (callee.entries ?? 0) - callee.written);
    }
    return new BranchProfile({ mode: "branches" }, {
      names: this.#names,
      records: this.#records,
      memory: new RecordList(),
    });
  }

  #addCall(site: Site, offset: number, callee: CalledAddress, count: number): void {
    const { sites, offsets, to, counts } = this.#calls;
    callee.called += count;
    // Several old targets of a pointer may have one successor, or none.
    if (callee.latest >= 0 && sites[callee.latest] === site && offsets[callee.latest] === offset) {
      counts[callee.latest] += count;
      return;
    }
    callee.latest = to.length;
    sites.push(site);
    offsets.push(offset);
    to.push(callee);
    counts.push(count);
  }

  #recordCalls(site: Site, offset: number, callee: CalledAddress, count: number): void {
    if (!(count > 0)) return;
    this.#records.append(site, offset, callee.site, callee.offset, count, 0);
    callee.written += count;
  }

  #targetAt(address: number): CalledAddress {
    let target = this.#targets.get(address);
    if (target) return target;
    const [name, offset] = address === OUTSIDE_BINARY ? [null, 0] : this.#boltNames.of(address);
    target = new CalledAddress(siteOf(this.#names.intern(name ?? UNKNOWN_NAME), name !== null), address, offset);
    this.#targets.set(address, target);
    return target;
  }
}
