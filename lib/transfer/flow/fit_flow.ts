/** From beliefs about branches and counts, which may contradict each other, to a flow that is conserved. */
import { balance } from "./balance.ts";
import { Elimination } from "./elimination.ts";
import { MarkovChain } from "./markov_chain.ts";
import { type FlowNetwork, outflows, shares } from "./network.ts";
import { copyOf, floats, IntegerList } from "./scratch.ts";
import { Subnetwork } from "./subnetwork.ts";
import { balanceTangled } from "./tangled_balance.ts";

/** In place of a count for which there is no evidence. */
export const UNKNOWN = -1;

/** What is believed of a function's flow. */
export interface Beliefs {
  /** The probability of each arc. */
  priors: Float64Array;
  /** How often each node ran, or `UNKNOWN`. That of `outside` is the number of entries, and is kept. */
  counts: Float64Array;
  /** For each count, from 0 to 1: how far it overrules the probabilities. */
  trust: Float64Array;
}

/** These were tuned on the transfer scores of `lua` and `llvm`. */
const ROUNDS = { usual: 10, rough: 3 };
/** A count of zero is taken as this, so that one wrong pair cannot close a path. */
const LEAST_COUNT = 0.01;
/** A trusted count may hold back nearly all flow, as a hot loop's exit must, but draws little along unlikely ways. */
const LOG_PULL = { least: Math.log(1e-12), most: Math.log(10) };
/** A node that gets less than its count sends on its count times this power of the share that it got. */
const RESIGNATION = 0.4;

export interface FitOptions {
  /** Nodes that would run more often, as guessed loops can, are held to about this. */
  ceiling?: number;
  /** Whether to spend less on reconciling counts that contradict each other. */
  isRough?: boolean;
}

/** The flow along each arc. */
export function fitFlow(
  whole: FlowNetwork,
  beliefs: Beliefs,
  { ceiling = Infinity, isRough }: FitOptions = {},
): Float64Array {
  const rounds = isRough ? ROUNDS.rough : ROUNDS.usual;
  const network = new Subnetwork(whole, beliefs.priors);
  const priors = network.ofArcs(beliefs.priors);
  const counts = network.ofNodes(beliefs.counts);
  const trust = network.ofNodes(beliefs.trust);
  const plan = new Elimination(network);
  const flow = conservedFlow(plan, { priors, counts, trust }, rounds);
  const visits = outflows(network, flow);
  let isHeld = false;
  for (let node = 0; node < network.outside; node++) {
    if (!(visits[node] > ceiling)) continue;
    isHeld = true;
    if (counts[node] === UNKNOWN) counts[node] = ceiling;
    trust[node] = 1;
  }
  return network.onWhole(isHeld ? conservedFlow(plan, { priors, counts, trust }, rounds) : flow);
}

function conservedFlow(plan: Elimination, beliefs: Beliefs, rounds: number): Float64Array {
  const { counts, priors } = beliefs;
  const { network } = plan;
  const entries = counts[network.outside];
  const chain = new MarkovChain(plan);
  const hasEvidence = counts.findIndex((count) => count !== UNKNOWN) < network.outside;
  const rough = hasEvidence ? fitToCounts(network, beliefs, rounds) : steadyFlow(network, chain, priors, entries);
  if (!plan.isComplete) return balanceTangled(network, rough);
  return hasEvidence ? steadyFlow(network, chain, shares(network, balance(network, chain, rough)), entries) : rough;
}

/**
 * Iterative proportional fitting. Each node with a count sends that much along the priors, through the nodes without
 * one, and adjusts the pull with which it draws flow until about as much arrives. The result is not yet conserved.
 */
function fitToCounts(network: FlowNetwork, { priors, counts, trust }: Beliefs, rounds: number): Float64Array {
  const { outside, sources, targets } = network;
  const wanted = floats(outside + 1);
  const pulls = floats(outside + 1);
  const logPulls = floats(outside + 1);
  for (let node = 0; node <= outside; node++) {
    if (counts[node] === UNKNOWN) continue;
    wanted[node] = Math.max(counts[node], LEAST_COUNT);
    pulls[node] = 1;
  }
  const chain = new MarkovChain(new Elimination(network, wanted)).directed(priors);
  /** The arcs from a node with a count to one without. */
  const outward = new IntegerList(priors.length);
  for (let arc = 0; arc < priors.length; arc++) {
    if (wanted[sources[arc]] > 0 && wanted[targets[arc]] === 0) outward.push(arc);
  }
  const sending = copyOf(wanted);
  const arriving = floats(outside + 1);
  const flow = floats(priors.length);
  // The flow on an arc is its prior, times what is behind its source, times the pull that is at or ahead of its target.
  const ahead = floats(outside + 1);
  const behind = floats(outside + 1);
  for (let round = 1;; round++) {
    for (let node = 0; node <= outside; node++) ahead[node] = arriving[node] = 0;
    for (let arc = 0; arc < priors.length; arc++) ahead[sources[arc]] += priors[arc] * pulls[targets[arc]];
    chain.expect(ahead);
    for (let n = 0; n < outward.length; n++) {
      const arc = outward.items[n];
      ahead[sources[arc]] += priors[arc] * ahead[targets[arc]];
    }
    for (let node = 0; node <= outside; node++) behind[node] = ahead[node] > 0 ? sending[node] / ahead[node] : 0;
    for (let n = 0; n < outward.length; n++) {
      const arc = outward.items[n];
      behind[targets[arc]] += priors[arc] * behind[sources[arc]];
    }
    chain.visit(behind);
    for (let arc = 0; arc < priors.length; arc++) {
      const to = targets[arc];
      arriving[to] += flow[arc] = behind[sources[arc]] * priors[arc] * (pulls[to] || ahead[to]);
    }
    if (round === rounds) return flow;
    for (let node = 0; node <= outside; node++) {
      if (wanted[node] === 0 || arriving[node] === 0) continue;
      const logGot = Math.log(arriving[node] / wanted[node]);
      const least = LOG_PULL.least * trust[node] * trust[node];
      logPulls[node] = Math.min(Math.max((logPulls[node] - logGot) * trust[node], least), LOG_PULL.most);
      pulls[node] = Math.exp(logPulls[node]);
      if (node !== outside) sending[node] = logGot < 0 ? wanted[node] * Math.exp(logGot * RESIGNATION) : wanted[node];
    }
  }
}

/** The flow of so many walks from `outside` and back. */
function steadyFlow(
  network: FlowNetwork,
  chain: MarkovChain,
  probabilities: Float64Array,
  entries: number,
): Float64Array {
  const { outside, sources, targets } = network;
  const visits = floats(outside + 1);
  const flow = floats(sources.length);
  for (let arc = 0; arc < flow.length; arc++) {
    if (sources[arc] === outside) visits[targets[arc]] += probabilities[arc] * entries;
  }
  chain.directed(probabilities).visit(visits);
  visits[outside] = entries;
  for (let arc = 0; arc < flow.length; arc++) flow[arc] = probabilities[arc] * visits[sources[arc]];
  return flow;
}
