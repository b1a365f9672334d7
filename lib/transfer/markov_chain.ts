import type { FlowNetwork } from "./network.ts";

/** Keeps the visits to a loop without a way out finite. */
const MIN_ESCAPE = 1e-15;

/** Flat lists of node, probability. */
type Links = number[];

interface Transition {
  node: number;
  /** The probability that a walk from the node does not come back to it through nodes eliminated earlier. */
  escape: number;
  next: Links;
  previous: Links;
}

/**
 * A random walk along a network that ends at any of some nodes, the stops. It is solved exactly, by eliminating the
 * other nodes, least connected first. Nothing is ever subtracted, so a loop that is left once in 10^12 turns loses no
 * precision (the method of Grassmann, Taksar and Heyman).
 */
export class MarkovChain {
  readonly #steps: Transition[] = [];

  constructor(
    { outside, sources, targets }: FlowNetwork,
    probabilities: readonly number[],
    isStop: (node: number) => boolean,
  ) {
    const next: Map<number, number>[] = [];
    const previous: Set<number>[] = [];
    const stopping = new Float64Array(outside);
    let open: number[] = [];
    for (let node = 0; node < outside; node++) {
      if (!isStop(node)) {
        open.push(node);
        next[node] = new Map();
        previous[node] = new Set();
      }
    }
    const link = (from: number, to: number, probability: number) => {
      if (from !== to) {
        next[from].set(to, (next[from].get(to) ?? 0) + probability);
        previous[to].add(from);
      }
    };
    probabilities.forEach((probability, arc) => {
      const from = sources[arc];
      const to = targets[arc];
      if (probability === 0 || !next[from]) return;
      if (next[to]) link(from, to, probability);
      else stopping[from] += probability;
    });
    const eliminate = (node: number) => {
      const step: Transition = { node, escape: stopping[node], next: [], previous: [] };
      for (const [to, probability] of next[node]) {
        step.next.push(to, probability);
        step.escape += probability;
        previous[to].delete(node);
      }
      step.escape = Math.max(step.escape, MIN_ESCAPE);
      for (const from of previous[node]) {
        const probability = next[from].get(node)!;
        const through = probability / step.escape;
        step.previous.push(from, probability);
        next[from].delete(node);
        stopping[from] += through * stopping[node];
        for (let i = 0; i < step.next.length; i += 2) link(from, step.next[i], through * step.next[i + 1]);
      }
      this.#steps.push(step);
    };
    for (let limit = 1; open.length > 0; limit *= 2) {
      open = open.filter((node) => next[node].size * previous[node].size > limit || void eliminate(node));
    }
  }

  /** Turns the number of walks that start at each node into the number of visits to it. Stops are left alone. */
  visit(amounts: number[]): void {
    this.#solve(amounts, "next", "previous");
  }

  /** Turns the reward for a visit to each node into the expected reward of a walk from it. Stops are left alone. */
  expect(amounts: number[]): void {
    this.#solve(amounts, "previous", "next");
  }

  #solve(amounts: number[], push: "next" | "previous", pull: "next" | "previous"): void {
    const steps = this.#steps;
    for (const step of steps) {
      const links = step[push];
      const amount = amounts[step.node] / step.escape;
      for (let i = 0; i < links.length; i += 2) amounts[links[i]] += amount * links[i + 1];
    }
    for (let n = steps.length - 1; n >= 0; n--) {
      const step = steps[n];
      const links = step[pull];
      let sum = amounts[step.node];
      for (let i = 0; i < links.length; i += 2) sum += amounts[links[i]] * links[i + 1];
      amounts[step.node] = sum / step.escape;
    }
  }
}
