import type { FlowNetwork } from "./network.ts";
import { copyOf, integers } from "./scratch.ts";

/** Nearer than this to a whole number is floating-point error. */
const TOLERANCE = 1e-7;

function isWhole(amount: number): boolean {
  return Math.abs(amount - Math.floor(amount + 0.5)) < TOLERANCE;
}

/**
 * Rounds each arc of a circulation up or down so that it stays one. A node with one fractional arc has another, so
 * those arcs form cycles; shifting flow around one makes an arc of it whole and changes no node's balance.
 */
export function roundFlow(network: FlowNetwork, exact: Float64Array): Float64Array {
  const flow = copyOf(exact);
  if (!flow.every(isWhole)) {
    const walk = new CycleWalk(network, flow);
    for (let node = 0; node <= network.outside; node++) walk.from(node);
  }
  for (let arc = 0; arc < flow.length; arc++) flow[arc] = Math.max(0, Math.floor(flow[arc] + 0.5));
  return flow;
}

/** Follows fractional arcs, along their direction or against it, and cancels each cycle that it closes. */
class CycleWalk {
  readonly #network: FlowNetwork;
  readonly #flow: Float64Array;
  /** Each node's arcs that may still be fractional are `#fractional[#starts[node]]` up to `#fractional[#ends[node]]`. */
  readonly #fractional: Int32Array;
  readonly #starts: Int32Array;
  readonly #ends: Int32Array;
  /** The path so far: `#arcs[i]` leads on from `#nodes[i]`. A node's depth is its place in it, or -1. */
  readonly #nodes: Int32Array;
  readonly #arcs: Int32Array;
  readonly #depths: Int32Array;

  constructor(network: FlowNetwork, flow: Float64Array) {
    const { outside, sources, targets } = this.#network = network;
    this.#flow = flow;
    const fractional = this.#fractional = integers(2 * flow.length);
    const starts = this.#starts = integers(outside + 2);
    const ends = this.#ends = integers(outside + 1);
    for (let arc = 0; arc < flow.length; arc++) {
      starts[sources[arc] + 1]++;
      starts[targets[arc] + 1]++;
    }
    for (let node = 0; node <= outside; node++) starts[node + 1] += ends[node] = starts[node];
    for (let arc = 0; arc < flow.length; arc++) {
      if (isWhole(flow[arc]) || sources[arc] === targets[arc]) continue;
      fractional[ends[sources[arc]]++] = fractional[ends[targets[arc]]++] = arc;
    }
    this.#depths = integers(outside + 1).fill(-1);
    this.#nodes = integers(outside + 1);
    this.#arcs = integers(outside + 1);
  }

  from(start: number): void {
    const { sources, targets } = this.#network;
    const nodes = this.#nodes;
    const arcs = this.#arcs;
    nodes[0] = start;
    for (let top = this.#depths[start] = 0; top >= 0;) {
      const cameBy = top > 0 ? arcs[top - 1] : -1;
      const arc = arcs[top] = this.#wayOn(nodes[top], cameBy);
      let kept = top - 1;
      if (arc >= 0) {
        const next = sources[arc] + targets[arc] - nodes[top];
        if (this.#depths[next] < 0) nodes[kept = this.#depths[next] = ++top] = next;
        else kept = this.#cancel(this.#depths[next], top);
      } else if (cameBy >= 0) this.#flow[cameBy] = Math.round(this.#flow[cameBy]);
      while (top > kept) this.#depths[nodes[top--]] = -1;
    }
  }

  #wayOn(node: number, cameBy: number): number {
    const fractional = this.#fractional;
    for (let at = this.#ends[node] - 1; at >= this.#starts[node]; at--) {
      if (isWhole(this.#flow[fractional[at]])) fractional[at] = fractional[--this.#ends[node]];
      else if (fractional[at] !== cameBy) return fractional[at];
    }
    return -1;
  }

  /** Moves flow around a part of the path, in whichever direction takes less, and gives where an arc first is whole. */
  #cancel(first: number, last: number): number {
    const { sources } = this.#network;
    const flow = this.#flow;
    const arcs = this.#arcs;
    let forward = 1;
    let backward = 1;
    for (let i = first; i <= last; i++) {
      const below = flow[arcs[i]] - Math.floor(flow[arcs[i]]);
      const ahead = sources[arcs[i]] === this.#nodes[i] ? 1 - below : below;
      forward = Math.min(forward, ahead);
      backward = Math.min(backward, 1 - ahead);
    }
    const amount = forward < backward ? forward : -backward;
    let whole = first;
    for (let i = last; i >= first; i--) {
      if (isWhole(flow[arcs[i]] += sources[arcs[i]] === this.#nodes[i] ? amount : -amount)) whole = i;
    }
    return whole;
  }
}
