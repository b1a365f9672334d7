/** From beliefs about branches and counts, which may contradict each other, to a flow that is conserved. */
import { balance } from "./balance.ts";
import { MarkovChain } from "./markov_chain.ts";
import { type FlowNetwork, outflows, shares, zeros } from "./network.ts";

/** What is believed of a function's flow. */
export interface Beliefs {
  /** The probability of each arc. */
  priors: readonly number[];
  /** How often each node ran, where there is evidence. That of `outside` is the number of entries, and is kept. */
  counts: readonly (number | undefined)[];
  /** For each count, from 0 to 1: how far it overrules the probabilities. */
  trust: readonly number[];
}

/** These were tuned on the transfer scores of `lua` and `llvm`. */
const ROUNDS = 16;
/** A count of zero is taken as this, so that one wrong pair cannot close a path. */
const LEAST_COUNT = 0.01;
/** A trusted count may hold back nearly all flow, as a hot loop's exit must, but draws little along unlikely ways. */
const PULL = { least: 1e-12, most: 10 };
/** A node that gets less than its count sends on its count times this power of the share that it got. */
const RESIGNATION = 0.4;

/** The flow along each arc. Nodes that would run more often than `ceiling`, as guessed loops can, are held to about that. */
export function fitFlow(network: FlowNetwork, beliefs: Beliefs, ceiling = Infinity): number[] {
  const flow = conservedFlow(network, beliefs);
  const visits = outflows(network, flow);
  const isRunaway = (node: number) => node !== network.outside && visits[node] > ceiling;
  if (!visits.keys().some(isRunaway)) return flow;
  return conservedFlow(network, {
    priors: beliefs.priors,
    counts: beliefs.counts.map((count, node) => isRunaway(node) ? count ?? ceiling : count),
    trust: beliefs.trust.map((trust, node) => isRunaway(node) ? 1 : trust),
  });
}

function conservedFlow(network: FlowNetwork, beliefs: Beliefs): number[] {
  const { counts, priors } = beliefs;
  const { outside } = network;
  const hasEvidence = counts.some((count, node) => count !== undefined && node !== outside);
  const probabilities = hasEvidence ? shares(network, balance(network, fitToCounts(network, beliefs))) : priors;
  return steadyFlow(network, probabilities, counts[outside]!);
}

/**
 * Iterative proportional fitting. Each node with a count sends that much along the priors, through the nodes without
 * one, and adjusts the pull with which it draws flow until about as much arrives. The result is not yet conserved.
 */
function fitToCounts(network: FlowNetwork, { priors, counts, trust }: Beliefs): number[] {
  const { outside, sources, targets } = network;
  const arcs = priors.keys().filter((arc) => priors[arc] > 0).toArray();
  const wanted = counts.map((count) => count === undefined ? 0 : Math.max(count, LEAST_COUNT));
  const isCounted = (node: number) => wanted[node] > 0;
  const chain = new MarkovChain(network, priors, isCounted);
  const fromCounted = arcs.filter((arc) => isCounted(sources[arc]));
  const pulls = wanted.map((count) => Number(count > 0));
  const leastPulls = trust.map((trust) => PULL.least ** trust ** 2);
  const sending = [...wanted];
  const arriving = zeros(outside + 1);
  const flow = zeros(priors.length);
  // The flow on an arc is its prior, times what is behind its source, times the pull that is at or ahead of its target.
  const ahead = zeros(outside + 1);
  const behind = zeros(outside + 1);
  for (let round = 0; round < ROUNDS; round++) {
    ahead.fill(0);
    behind.fill(0);
    arriving.fill(0);
    for (const arc of arcs) ahead[sources[arc]] += priors[arc] * pulls[targets[arc]];
    chain.expect(ahead);
    for (const arc of fromCounted) {
      if (!isCounted(targets[arc])) ahead[sources[arc]] += priors[arc] * ahead[targets[arc]];
    }
    for (const arc of fromCounted) {
      const from = sources[arc];
      behind[from] = sending[from] / ahead[from];
      if (!isCounted(targets[arc])) behind[targets[arc]] += priors[arc] * behind[from];
    }
    chain.visit(behind);
    for (const arc of arcs) {
      const to = targets[arc];
      arriving[to] += flow[arc] = behind[sources[arc]] * priors[arc] * (pulls[to] || ahead[to]);
    }
    for (let node = 0; node <= outside; node++) {
      if (!isCounted(node) || arriving[node] === 0) continue;
      const got = arriving[node] / wanted[node];
      pulls[node] = Math.min(Math.max((pulls[node] / got) ** trust[node], leastPulls[node]), PULL.most);
      if (node !== outside) sending[node] = got < 1 ? wanted[node] * got ** RESIGNATION : wanted[node];
    }
  }
  return flow;
}

/** The flow of so many walks from `outside` and back. */
function steadyFlow(network: FlowNetwork, probabilities: readonly number[], entries: number): number[] {
  const { outside, sources, targets } = network;
  const visits = zeros(outside + 1);
  probabilities.forEach((probability, arc) => {
    if (sources[arc] === outside) visits[targets[arc]] += probability * entries;
  });
  new MarkovChain(network, probabilities, () => false).visit(visits);
  visits[outside] = entries;
  return probabilities.map((probability, arc) => probability * visits[sources[arc]]);
}
