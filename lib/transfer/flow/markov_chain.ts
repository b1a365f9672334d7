import { type Elimination, STOPS } from "./elimination.ts";
import { floats } from "./scratch.ts";

/** Keeps the visits to a loop without a way out finite. */
const MIN_ESCAPE = 1e-15;
/** How often the nodes that were not eliminated are gone through. Longer walks among them are cut short. */
const SWEEPS = 12;

/**
 * A random walk along a network that ends at any of some nodes, the stops. It is solved by eliminating the other nodes.
 * Nothing is ever subtracted, so a loop that is left once in 10^12 turns loses no precision (the method of Grassmann,
 * Taksar and Heyman).
 */
export class MarkovChain {
  readonly #plan: Elimination;
  /** By link: how much goes along it, also by way of the nodes that were eliminated before its ends. */
  readonly #weights: Float64Array;
  /** By node: how much goes to a stop, and how much goes anywhere and does not come back through earlier nodes. */
  readonly #stopping: Float64Array;
  readonly #escapes: Float64Array;

  constructor(plan: Elimination) {
    this.#plan = plan;
    this.#weights = floats(plan.heads.length);
    this.#stopping = floats(plan.network.outside + 1);
    this.#escapes = floats(plan.network.outside + 1);
  }

  /** Sets the probability of each arc. */
  directed(probabilities: Float64Array): this {
    return this.#weigh(probabilities, 0);
  }

  /** Lets walks take each arc either way, with the same weight. `expect` then gives the potentials of currents. */
  undirected(weights: Float64Array): this {
    return this.#weigh(weights, 1);
  }

  /** Turns the number of walks that start at each node into the number of visits to it. Stops are left alone. */
  visit(amounts: Float64Array): void {
    this.#solve(amounts, 0);
  }

  /** Turns the reward for a visit to each node into the expected reward of a walk from it. Stops are left alone. */
  expect(amounts: Float64Array): void {
    this.#solve(amounts, 1);
  }

  #weigh(amounts: Float64Array, backward: number): this {
    const {
      network: { sources },
      arcLinks,
      order,
      eliminated,
      linkStarts,
      links: { items: links },
      heads: { items: heads },
    } = this.#plan;
    const bypasses = this.#plan.bypasses.items;
    const weights = this.#weights.fill(0);
    const stopping = this.#stopping.fill(0);
    for (let arc = 0; arc < arcLinks.length; arc++) {
      const link = arcLinks[arc];
      if (link === STOPS) stopping[sources[arc]] += amounts[arc];
      if (link < 0) continue;
      weights[link] += amounts[arc];
      weights[link ^ 1] += amounts[arc] * backward;
    }
    for (let n = 0, bypass = 0; n < order.length; n++) {
      const node = order[n];
      const start = linkStarts[n];
      const end = linkStarts[n + 1];
      let escape = stopping[node];
      for (let i = start; i < end; i++) escape += weights[links[i]];
      this.#escapes[node] = escape = Math.max(escape, MIN_ESCAPE);
      for (let i = start; n < eliminated && i < end; i++) {
        const inward = weights[links[i] ^ 1] / escape;
        const outward = weights[links[i]] / escape;
        stopping[heads[links[i]]] += inward * stopping[node];
        for (let j = start; j < i; j++, bypass++) {
          weights[bypasses[bypass]] += inward * weights[links[j]];
          weights[bypasses[bypass] ^ 1] += weights[links[j] ^ 1] * outward;
        }
      }
    }
    return this;
  }

  /** `against` is 1 where amounts travel against the links. */
  #solve(amounts: Float64Array, against: number): void {
    const { order, eliminated, linkStarts, links: { items: links }, heads: { items: heads } } = this.#plan;
    const weights = this.#weights;
    for (let n = 0; n < eliminated; n++) {
      const amount = amounts[order[n]] / this.#escapes[order[n]];
      for (let i = linkStarts[n]; i < linkStarts[n + 1]; i++) {
        amounts[heads[links[i]]] += amount * weights[links[i] ^ against];
      }
    }
    if (eliminated < order.length) this.#sweep(amounts, against);
    for (let n = eliminated - 1; n >= 0; n--) this.#settle(amounts, n, amounts[order[n]], against);
  }

  #sweep(amounts: Float64Array, against: number): void {
    const { order, eliminated } = this.#plan;
    const own = Float64Array.from(order.subarray(eliminated), (node) => amounts[node]);
    for (let sweep = 0; sweep < SWEEPS; sweep++) {
      for (let n = eliminated; n < order.length; n++) this.#settle(amounts, n, own[n - eliminated], against);
    }
  }

  /** Gives the nth node of the order its own amount and its share of its neighbours'. */
  #settle(amounts: Float64Array, n: number, own: number, against: number): void {
    const { order, linkStarts, links: { items: links }, heads: { items: heads } } = this.#plan;
    for (let i = linkStarts[n]; i < linkStarts[n + 1]; i++) {
      own += amounts[heads[links[i]]] * this.#weights[links[i] ^ 1 ^ against];
    }
    amounts[order[n]] = own / this.#escapes[order[n]];
  }
}
