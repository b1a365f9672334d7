import { MarkovChain } from "./markov_chain.ts";
import { type Network, outflows, shares, zeros } from "./network.ts";
import { T } from "./tune.ts";

const MAX_STEPS = T("steps", 30);
/** A step that changes no arc by more than this, on a logarithmic scale, is the last. */
const CLOSE_ENOUGH = T("close", 0.3);
/** Newton's method overshoots on exponentials: a step changes no arc by more than this. */
const MAX_CHANGE = 3;
/** Added to each arc that can be taken, so that no loop is all but closed. */
const TRICKLE = T("trickle", 1e-4);

/**
 * The nearest flow, in relative entropy, that is about conserved and has the same entries. It multiplies each arc by
 * the ratio of two potentials, those of its ends, so a loop keeps its count whatever is wrong around it. Each step of
 * Newton's method for the potentials is a random walk on the undirected network.
 */
export function balance(network: Network, unbalanced: readonly number[]): number[] {
  const { outside, sources, targets } = network;
  const arcs = unbalanced.keys().filter((arc) =>
    unbalanced[arc] > 0 && sources[arc] !== outside && sources[arc] !== targets[arc]
  ).toArray();
  const tails = arcs.map((arc) => sources[arc]), heads = arcs.map((arc) => targets[arc]);
  const undirected = { outside, sources: tails.concat(heads), targets: heads.concat(tails) }, flow = [...unbalanced];
  for (const arc of arcs) flow[arc] += TRICKLE;
  for (let step = 0; step < MAX_STEPS; step++) {
    const oneWay = arcs.map((arc) => flow[arc]),
      bothWays = oneWay.concat(oneWay),
      degrees = outflows(undirected, bothWays);
    const potentials = zeros(outside + 1);
    flow.forEach((amount, arc) => {
      if (amount > 0) {
        potentials[targets[arc]] += amount / degrees[targets[arc]],
          potentials[sources[arc]] -= amount / degrees[sources[arc]];
      }
    });
    new MarkovChain(undirected, shares(undirected, bothWays), () => false).expect(potentials);
    potentials[outside] = 0;
    const changes = arcs.map((arc) => potentials[sources[arc]] - potentials[targets[arc]]);
    const largest = changes.reduce((most, change) => Math.max(most, Math.abs(change)), 0);
    const rise = changes.reduce((most, change) => Math.max(most, change), 0);
    const length = rise > 1 ? (1 + Math.log(rise)) / rise : 1;
    arcs.forEach((arc, i) => flow[arc] *= Math.exp(Math.max(changes[i] * length, -50)));
    (globalThis as any).STEPS = ((globalThis as any).STEPS ?? 0) + 1;
    if (largest < CLOSE_ENOUGH) break;
  }
  return flow;
}
