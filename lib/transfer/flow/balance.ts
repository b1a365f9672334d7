import type { MarkovChain } from "./markov_chain.ts";
import { type FlowNetwork, surpluses } from "./network.ts";
import { copyOf, IntegerList } from "./scratch.ts";

const MAX_STEPS = 30;
/** A step that changes no arc by more than this, on a logarithmic scale, is the last. */
const CLOSE_ENOUGH = 0.8;
/** No step takes more from an arc, on that scale, so that none becomes zero. */
const MAX_FALL = 20;
/** Added to each arc that can be taken, so that no loop is all but closed. */
const TRICKLE = 1e-4;

/**
 * The nearest flow, in relative entropy, that is about conserved and has the same entries. It multiplies each arc by
 * the ratio of two potentials, those of its ends, so a loop keeps its count whatever is wrong around it. Following the
 * probabilities of the unbalanced flow would multiply that count by any error in the loop's exits.
 */
export function balance(network: FlowNetwork, chain: MarkovChain, unbalanced: Float64Array): Float64Array {
  const { outside, sources, targets } = network;
  const flow = copyOf(unbalanced);
  const arcs = new IntegerList(flow.length);
  for (let arc = 0; arc < flow.length; arc++) {
    if (!(flow[arc] > 0) || sources[arc] === outside) continue;
    arcs.push(arc);
    flow[arc] += TRICKLE;
  }
  // Each step of Newton's method for the potentials is a random walk on the undirected network.
  for (let step = 0; step < MAX_STEPS; step++) {
    const potentials = surpluses(network, flow);
    chain.undirected(flow).expect(potentials);
    potentials[outside] = 0;
    let rise = 1;
    let largest = 0;
    for (let n = 0; n < arcs.length; n++) {
      const change = potentials[sources[arcs.items[n]]] - potentials[targets[arcs.items[n]]];
      rise = Math.max(rise, change);
      largest = Math.max(largest, Math.abs(change));
    }
    // Newton's method overshoots on a rising exponential.
    const length = (1 + Math.log(rise)) / rise;
    for (let n = 0; n < arcs.length; n++) {
      const change = potentials[sources[arcs.items[n]]] - potentials[targets[arcs.items[n]]];
      flow[arcs.items[n]] *= Math.exp(Math.max(change * length, -MAX_FALL));
    }
    if (largest < CLOSE_ENOUGH) break;
  }
  return flow;
}
