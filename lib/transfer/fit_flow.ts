/** From beliefs about branches and counts, which may contradict each other, to a flow that is conserved. */
import { balance } from "./balance.ts";
import { MarkovChain } from "./markov_chain.ts";
import { type Network, outflows, shares, zeros } from "./network.ts";
import { T } from "./tune.ts";

/** What is believed of a function's flow. */
export interface Beliefs {
  /** The probability of each arc. */
  priors: readonly number[];
  /** How often each node ran, where there is evidence. That of `outside` is the number of entries, and is kept. */
  counts: readonly (number | undefined)[];
  /** For each count, from 0 to 1: how far it overrules the probabilities. */
  trust: readonly number[];
}

const T0 = T("up", 1);
const ROUNDS = T("rounds", 16);
/** A count of zero is taken as this, so that one wrong pair cannot close a path. */
const LEAST_COUNT = T("least", 0.01);
const PULL = { least: 1e-12, most: T("most", 10) };
const FOLLOW = T("follow", 0.5);

/** The flow along each arc. */
export function fitFlow(network: Network, beliefs: Beliefs): number[] {
  const { counts, priors } = beliefs;
  const hasEvidence = counts.some((count, node) => count !== undefined && node !== network.outside);
  const probabilities = hasEvidence ? shares(network, balance(network, fitToCounts(network, beliefs))) : priors;
  return steadyFlow(network, probabilities, counts[network.outside]!);
}

/**
 * Iterative proportional fitting. Each node with a count sends that much along the priors, through the nodes without
 * one, and adjusts the pull with which it draws flow until about as much arrives.
 */
function fitToCounts(network: Network, { priors, counts, trust }: Beliefs): number[] {
  const { sources, targets } = network, arcs = priors.keys().filter((arc) => priors[arc] > 0).toArray();
  const wanted = counts.map((count) => count === undefined ? 0 : Math.max(count, LEAST_COUNT));
  const chain = new MarkovChain(network, priors, (node) => wanted[node] > 0);
  const pulls = wanted.map((count): number => count > 0 ? 1 : 0), flow = zeros(priors.length);
  const sending = [...wanted];
  const ahead = zeros(wanted.length), behind = zeros(wanted.length), arriving = zeros(wanted.length);
  for (let round = 0; round < ROUNDS; round++) {
    ahead.fill(0), behind.fill(0), arriving.fill(0);
    for (const arc of arcs) ahead[sources[arc]] += priors[arc] * pulls[targets[arc]];
    chain.expect(ahead);
    for (const arc of arcs) {
      if (wanted[sources[arc]] > 0 && wanted[targets[arc]] === 0) {
        ahead[sources[arc]] += priors[arc] * ahead[targets[arc]];
      }
    }
    for (const arc of arcs) {
      const from = sources[arc];
      if (wanted[from] > 0 && ahead[from] > 0) behind[targets[arc]] += priors[arc] * sending[from] / ahead[from];
    }
    chain.visit(behind);
    for (const arc of arcs) {
      const from = sources[arc], to = targets[arc];
      const sent = wanted[from] === 0 ? behind[from] : ahead[from] > 0 ? sending[from] / ahead[from] : 0;
      arriving[to] += flow[arc] = sent * priors[arc] * (wanted[to] > 0 ? pulls[to] : ahead[to]);
    }
    wanted.forEach((count, node) => {
      if (count === 0 || arriving[node] === 0) return;
      const pull = (pulls[node] * count / arriving[node]) ** trust[node];
      pulls[node] = Math.min(Math.max(pull, PULL.least), PULL.most);
      sending[node] = count * Math.min(arriving[node] / count, T0) ** (node === network.outside ? 0 : FOLLOW);
    });
  }
  return flow;
}

/** The flow of so many walks from `outside` and back. */
export function steadyFlow(network: Network, probabilities: readonly number[], entries: number): number[] {
  const { outside, sources, targets } = network, visits = zeros(outside + 1);
  probabilities.forEach((probability, arc) => {
    if (sources[arc] === outside) visits[targets[arc]] += probability * entries;
  });
  new MarkovChain(network, probabilities, () => false).visit(visits);
  visits[outside] = entries;
  return probabilities.map((probability, arc) => probability * visits[sources[arc]]);
}
