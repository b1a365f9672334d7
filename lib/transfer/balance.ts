import { MarkovChain } from "./markov_chain.ts";
import { type FlowNetwork, outflows, shares, zeros } from "./network.ts";

const MAX_STEPS = 30;
/** A step that changes no arc by more than this, on a logarithmic scale, is the last. */
const CLOSE_ENOUGH = 0.3;
/** No step takes more from an arc, on that scale, so that none becomes zero. */
const MAX_FALL = 20;
/** Added to each arc that can be taken, so that no loop is all but closed. */
const TRICKLE = 1e-4;

/**
 * The nearest flow, in relative entropy, that is about conserved and has the same entries. It multiplies each arc by
 * the ratio of two potentials, those of its ends, so a loop keeps its count whatever is wrong around it. Following the
 * probabilities of the unbalanced flow would multiply that count by any error in the loop's exits.
 */
export function balance(network: FlowNetwork, unbalanced: readonly number[]): number[] {
  const { outside, sources, targets } = network;
  const flow = [...unbalanced];
  const arcs = flow.keys().filter((arc) => flow[arc] > 0 && sources[arc] !== outside).toArray();
  const tails = arcs.map((arc) => sources[arc]);
  const heads = arcs.map((arc) => targets[arc]);
  const undirected = { outside, sources: tails.concat(heads), targets: heads.concat(tails) };
  for (const arc of arcs) flow[arc] += TRICKLE;
  // Each step of Newton's method for the potentials is a random walk on the undirected network.
  for (let step = 0; step < MAX_STEPS; step++) {
    const oneWay = arcs.map((arc) => flow[arc]);
    const bothWays = oneWay.concat(oneWay);
    const surplus = zeros(outside + 1);
    flow.forEach((amount, arc) => {
      surplus[targets[arc]] += amount;
      return surplus[sources[arc]] -= amount;
    });
    const potentials = outflows(undirected, bothWays).map((degree, node) => degree > 0 ? surplus[node] / degree : 0);
    new MarkovChain(undirected, shares(undirected, bothWays), () => false).expect(potentials);
    potentials[outside] = 0;
    const changes = arcs.map((arc) => potentials[sources[arc]] - potentials[targets[arc]]);
    // Newton's method overshoots on a rising exponential.
    const rise = changes.reduce((most, change) => Math.max(most, change), 1);
    const length = (1 + Math.log(rise)) / rise;
    arcs.forEach((arc, i) => flow[arc] *= Math.exp(Math.max(changes[i] * length, -MAX_FALL)));
    if (changes.every((change) => Math.abs(change) < CLOSE_ENOUGH)) break;
  }
  return flow;
}
