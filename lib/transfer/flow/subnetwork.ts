import type { FlowNetwork } from "./network.ts";
import { floats, IntegerList, integers } from "./scratch.ts";

/** In place of a node that is left out. */
export const LEFT_OUT = -1;

/** Some arcs of a network and the nodes that they touch, numbered anew in the same order. It lies in scratch memory. */
export class Subnetwork implements FlowNetwork {
  readonly outside: number;
  readonly sources: Int32Array;
  readonly targets: Int32Array;
  /** For each node of the whole, its number here or `LEFT_OUT`. */
  readonly nodes: Int32Array;
  /** For each arc, its number in the whole. */
  readonly #arcs: Int32Array;
  readonly #wholeArcCount: number;

  /** It has the arcs whose amount is above 0. */
  constructor({ outside, sources, targets }: FlowNetwork, amounts: Float64Array) {
    const arcs = new IntegerList(amounts.length);
    const nodes = this.nodes = integers(outside + 1);
    for (let arc = 0; arc < amounts.length; arc++) {
      if (!(amounts[arc] > 0)) continue;
      arcs.push(arc);
      nodes[sources[arc]] = nodes[targets[arc]] = 1;
    }
    let count = 0;
    for (let node = 0; node < outside; node++) nodes[node] = nodes[node] === 1 ? count++ : LEFT_OUT;
    this.outside = nodes[outside] = count;
    this.#arcs = arcs.items;
    this.#wholeArcCount = amounts.length;
    this.sources = integers(arcs.length);
    this.targets = integers(arcs.length);
    for (let arc = 0; arc < arcs.length; arc++) {
      this.sources[arc] = nodes[sources[arcs.items[arc]]];
      this.targets[arc] = nodes[targets[arcs.items[arc]]];
    }
  }

  /** Its own of the values for the whole's arcs. */
  ofArcs(values: Float64Array): Float64Array {
    const own = floats(this.sources.length);
    for (let arc = 0; arc < own.length; arc++) own[arc] = values[this.#arcs[arc]];
    return own;
  }

  /** The same for nodes. */
  ofNodes(values: Float64Array): Float64Array {
    const { nodes } = this;
    const own = floats(this.outside + 1);
    for (let node = 0; node < nodes.length; node++) if (nodes[node] !== LEFT_OUT) own[nodes[node]] = values[node];
    return own;
  }

  /** Values for its arcs as values for the whole's, with 0 for the others. */
  onWhole(own: Float64Array): Float64Array {
    const values = floats(this.#wholeArcCount);
    for (let arc = 0; arc < own.length; arc++) values[this.#arcs[arc]] = own[arc];
    return values;
  }
}
