import type { Estimate } from "./estimate.ts";
import { outflows } from "./flow/network.ts";
import { roundFlow } from "./flow/round_flow.ts";
import { floats } from "./flow/scratch.ts";

/** An estimate's flow, scaled and in whole numbers. It lies in scratch memory. */
export interface WholeFlow {
  readonly arcs: Float64Array;
  /** By node: how often it runs, and how much of that enters the function there or leaves it. */
  readonly visits: Float64Array;
  readonly entries: Float64Array;
  readonly exits: Float64Array;
}

export function wholeFlow(estimate: Estimate, scale: number): WholeFlow {
  const { outside, sources, targets, flow } = estimate;
  const scaled = floats(flow.length);
  for (let arc = 0; arc < flow.length; arc++) scaled[arc] = flow[arc] * scale;
  const arcs = roundFlow(estimate, scaled);
  const entries = floats(outside);
  const exits = floats(outside);
  for (let arc = 0; arc < arcs.length; arc++) {
    if (sources[arc] === outside) entries[targets[arc]] = arcs[arc];
    if (targets[arc] === outside) exits[sources[arc]] = arcs[arc];
  }
  return { arcs, visits: outflows(estimate, arcs), entries, exits };
}
