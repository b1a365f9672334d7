/** What a sample profile is made from: how often stretches of one binary's code ran, and where its branches went. */
import { Flow } from "../../arch/instructions.ts";
import type { Binary } from "../../binary/binary.ts";
import { OUTSIDE } from "../../module/addresses.ts";
import { BinaryTraces } from "../../module/trace_edges.ts";
import { hasEdges } from "../../observation/metric.ts";
import type { Observation } from "../../observation/observation.ts";
import type { ModuleCosts } from "../../run/module_costs.ts";
import { formatShare } from "../../table/numbers.ts";

/** Two link-time addresses. A range runs straight from one instruction to the other, both included. */
export interface AddressPair {
  from: number;
  to: number;
  count: number;
}

/** Signals and faults of the hardware cause a few ranges that the code does not allow. */
const NOTABLE_MISMATCH = 0.05;

export class RangeCounts {
  readonly binary: Binary;
  /** A pair may come more than once. */
  readonly ranges: AddressPair[] = [];
  /** One from other code comes from `OUTSIDE`. */
  readonly branches: AddressPair[] = [];
  /** False while all that was added are exact counts. */
  isSampled = false;
  #straight = 0;
  #broken = 0;

  constructor(binary: Binary) {
    this.binary = binary;
  }

  /** Adds a range that a recording states, unless the code has no straight way through it. */
  addRange(from: number, to: number, count: number): void {
    const fn = this.binary.functionAt(from);
    if (!fn || fn.isPlt || !this.binary.functionAt(to)) return;
    const { symbols } = this.binary;
    const last = symbols.fragmentAt(from) === symbols.fragmentAt(to) ? fn.code.indexAt(to) : -1;
    let index = fn.code.indexAt(from);
    while (index >= 0 && index < last && (fn.code.flow(index) < Flow.Call || fn.code.flow(index) === Flow.Branch)) {
      index++;
    }
    if (index < 0 || index !== last) return void (this.#broken += count);
    this.#straight += count;
    this.isSampled = true;
    this.ranges.push({ from, to, count });
  }

  /** A stub counts as other code. */
  addBranch(from: number, to: number, count: number): void {
    const isInside = (address: number) => this.binary.functionAt(address)?.isPlt === false;
    if (isInside(to)) this.branches.push({ from: isInside(from) ? from : OUTSIDE, to, count });
  }

  /** Each record counts once, whatever its period. A plain sample is a range of one instruction. */
  addRecords({ groups }: Observation, addressOf: (place: number) => number): void {
    const own = new BinaryTraces(this.binary);
    for (const { traces, points } of groups) {
      for (let i = 0; i < traces.length; i++) own.add(traces, i, addressOf);
      for (let i = 0; i < points.length; i++) {
        const address = addressOf(points.places.at(i));
        this.addRange(address, address, points.counts.approximate(i));
      }
    }
    this.#addTraces(own);
  }

  /** The sum of the repeats: their traces, or else their blocks and calls, or else their samples. */
  addCosts(costs: ModuleCosts): void {
    const traced = costs.tallies.flatMap(({ traces }) => traces ?? []);
    for (const traces of traced) this.#addTraces(traces);
    if (traced.length === 0) this.#addCounts(costs);
  }

  #addTraces({ all }: BinaryTraces): void {
    for (const { branch, start, end, count, hasBranch } of all) {
      if (hasBranch) this.addBranch(branch, start, Number(count));
      this.addRange(start, end, Number(count));
    }
  }

  #addCounts(costs: ModuleCosts): void {
    const { tallies, metric } = costs;
    this.isSampled ||= metric.sampled;
    const summed = (mean: number) => Math.round(mean * tallies.length);
    const unexplainedEntries = new Map<number, number>();
    const enter = (address: number, count: number) =>
      unexplainedEntries.set(address, (unexplainedEntries.get(address) ?? 0) + count);
    for (const fn of this.binary.all.filter((fn) => !fn.isPlt && tallies.some((own) => own.has(fn)))) {
      const { graph, blocks, calls, entered, samples } = costs.countsOf(fn, fn.passingGraph());
      const add = (first: number, last: number, mean: number) => {
        if (summed(mean) === 0) return;
        this.ranges.push({ from: fn.code.address(first), to: fn.code.address(last), count: summed(mean) });
      };
      if (hasEdges(metric)) blocks.forEach((count, block) => add(graph.starts[block], graph.last(block), count));
      else samples?.forEach((sum, index) => add(index, index, sum.samples));
      enter(fn.start, summed(entered));
      for (const { instruction, callee, address, count } of calls) {
        if (!callee) continue;
        this.addBranch(fn.code.address(instruction), address, summed(count));
        enter(address, address === callee.start ? -summed(count) : 0);
      }
    }
    for (const [address, count] of unexplainedEntries) if (count > 0) this.addBranch(OUTSIDE, address, count);
  }

  get warnings(): string[] {
    const share = this.#broken / (this.#broken + this.#straight);
    if (!(share > NOTABLE_MISMATCH)) return [];
    return [
      `${this.binary.file}: ${formatShare(share, 0)} of the records do not follow its code and are left out; ` +
      "are they of another build, or was there a branch filter other than -j any?",
    ];
  }
}
