/** From beliefs about branches and counts, which may contradict each other, to a flow that is conserved. */
import { balance } from "./balance.ts";
import { Elimination } from "./elimination.ts";
import { MarkovChain } from "./markov_chain.ts";
import { type FlowNetwork, outflows, shares, subnetwork, zeros } from "./network.ts";
import { balanceTangled } from "./tangled_balance.ts";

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
const ROUNDS = 10;
/** A count of zero is taken as this, so that one wrong pair cannot close a path. */
const LEAST_COUNT = 0.01;
/** A trusted count may hold back nearly all flow, as a hot loop's exit must, but draws little along unlikely ways. */
const PULL = { least: 1e-12, most: 10 };
/** A node that gets less than its count sends on its count times this power of the share that it got. */
const RESIGNATION = 0.4;

/** The flow along each arc. Nodes that would run more often than `ceiling`, as guessed loops can, are held to about that. */
export function fitFlow(whole: FlowNetwork, beliefs: Beliefs, ceiling = Infinity): number[] {
  const arcs: number[] = [];
  for (let arc = 0; arc < beliefs.priors.length; arc++) if (beliefs.priors[arc] > 0) arcs.push(arc);
  const priors = zeros(arcs.length);
  for (let n = 0; n < arcs.length; n++) priors[n] = beliefs.priors[arcs[n]];
  const plan = new Elimination(subnetwork(whole, arcs));
  let flow = conservedFlow(plan, { ...beliefs, priors });
  const visits = outflows(plan.network, flow);
  const isRunaway = (node: number) => node !== whole.outside && visits[node] > ceiling;
  if (visits.some((_, node) => isRunaway(node))) {
    flow = conservedFlow(plan, {
      priors,
      counts: beliefs.counts.map((count, node) => isRunaway(node) ? count ?? ceiling : count),
      trust: beliefs.trust.map((trust, node) => isRunaway(node) ? 1 : trust),
    });
  }
  const byArc = zeros(beliefs.priors.length);
  for (let n = 0; n < arcs.length; n++) byArc[arcs[n]] = flow[n];
  return byArc;
}

function conservedFlow(plan: Elimination, beliefs: Beliefs): number[] {
  const { counts, priors } = beliefs;
  const { network } = plan;
  const entries = counts[network.outside]!;
  const chain = new MarkovChain(plan);
  const hasEvidence = counts.some((count, node) => count !== undefined && node !== network.outside);
  const rough = hasEvidence ? fitToCounts(network, beliefs) : steadyFlow(network, chain, priors, entries);
  if (!plan.isComplete) return balanceTangled(network, rough);
  return hasEvidence ? steadyFlow(network, chain, shares(network, balance(network, chain, rough)), entries) : rough;
}

/**
 * Iterative proportional fitting. Each node with a count sends that much along the priors, through the nodes without
 * one, and adjusts the pull with which it draws flow until about as much arrives. The result is not yet conserved.
 */
function fitToCounts(network: FlowNetwork, { priors, counts, trust }: Beliefs): number[] {
  const { outside, sources, targets } = network;
  const wanted = zeros(outside + 1);
  const pulls = zeros(outside + 1);
  const leastPulls = zeros(outside + 1);
  for (let node = 0; node <= outside; node++) {
    if (counts[node] === undefined) continue;
    wanted[node] = Math.max(counts[node]!, LEAST_COUNT);
    pulls[node] = 1;
    leastPulls[node] = power(PULL.least, trust[node] ** 2);
  }
  const chain = new MarkovChain(new Elimination(network, wanted)).directed(priors);
  /** The arcs from a node with a count to one without. */
  const outward: number[] = [];
  for (let arc = 0; arc < priors.length; arc++) {
    if (wanted[sources[arc]] > 0 && wanted[targets[arc]] === 0) outward.push(arc);
  }
  const sending = wanted.slice();
  const arriving = zeros(outside + 1);
  const flow = zeros(priors.length);
  // The flow on an arc is its prior, times what is behind its source, times the pull that is at or ahead of its target.
  const ahead = zeros(outside + 1);
  const behind = zeros(outside + 1);
  for (let round = 0; round < ROUNDS; round++) {
    for (let node = 0; node <= outside; node++) ahead[node] = arriving[node] = 0;
    for (let arc = 0; arc < priors.length; arc++) ahead[sources[arc]] += priors[arc] * pulls[targets[arc]];
    chain.expect(ahead);
    for (let n = 0; n < outward.length; n++) {
      ahead[sources[outward[n]]] += priors[outward[n]] * ahead[targets[outward[n]]];
    }
    for (let node = 0; node <= outside; node++) behind[node] = ahead[node] > 0 ? sending[node] / ahead[node] : 0;
    for (let n = 0; n < outward.length; n++) {
      behind[targets[outward[n]]] += priors[outward[n]] * behind[sources[outward[n]]];
    }
    chain.visit(behind);
    for (let arc = 0; arc < priors.length; arc++) {
      const to = targets[arc];
      arriving[to] += flow[arc] = behind[sources[arc]] * priors[arc] * (pulls[to] || ahead[to]);
    }
    for (let node = 0; node <= outside; node++) {
      if (wanted[node] === 0 || arriving[node] === 0) continue;
      const got = arriving[node] / wanted[node];
      pulls[node] = Math.min(Math.max(power(pulls[node] / got, trust[node]), leastPulls[node]), PULL.most);
      if (node !== outside) sending[node] = got < 1 ? wanted[node] * power(got, RESIGNATION) : wanted[node];
    }
  }
  return flow;
}

/** Several times as fast as `**`, and precise enough. */
function power(base: number, exponent: number): number {
  return Math.exp(Math.log(base) * exponent);
}

/** The flow of so many walks from `outside` and back. */
function steadyFlow(
  network: FlowNetwork,
  chain: MarkovChain,
  probabilities: readonly number[],
  entries: number,
): number[] {
  const { outside, sources, targets } = network;
  const visits = zeros(outside + 1);
  const flow = zeros(sources.length);
  for (let arc = 0; arc < flow.length; arc++) {
    if (sources[arc] === outside) visits[targets[arc]] += probabilities[arc] * entries;
  }
  chain.directed(probabilities).visit(visits);
  visits[outside] = entries;
  for (let arc = 0; arc < flow.length; arc++) flow[arc] = probabilities[arc] * visits[sources[arc]];
  return flow;
}
