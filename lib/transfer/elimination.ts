import type { FlowNetwork } from "./network.ts";

/** In place of an arc's link: it leads to a stop; or it starts at one, or is a loop, and so moves no walk. */
export const STOPS = -1;
export const IDLE = -2;

/** Eliminating a node links each two of its neighbours. So many such pairs are allowed for each arc, and so many more. */
const BUDGET = { perArc: 20, least: 50_000 };
/** A node that has had more links than this is searched through an index. */
const MAX_SCANNED = 24;
const GONE = -1;

/**
 * The order in which a network's nodes are eliminated, least connected first, and the links that this creates. It depends
 * on the network's shape alone, so it is worked out once for any number of walks. Links go both ways and have
 * consecutive numbers: `link ^ 1` is the way back.
 */
export class Elimination {
  readonly network: FlowNetwork;
  /** The nodes that are not stops: first the `eliminated` ones, then those that were too connected. */
  readonly order: number[] = [];
  readonly eliminated: number;
  /** For each node of `order`, where its links start in `links`. None leads to a node that was eliminated before it. */
  readonly linkStarts: number[] = [0];
  readonly links: number[] = [];
  /** The node that each link leads to. */
  readonly heads: number[] = [];
  /** For each eliminated node, each of its links, and each earlier one: the link from the first's head to the second's. */
  readonly bypasses: number[] = [];
  /** By arc: its link, `STOPS` or `IDLE`. */
  readonly arcLinks: number[];
  /** By node: how many neighbours it has left, or `GONE`. */
  readonly #degrees: number[];
  /** Each node's links form a chain, from the newest to ever older ones. */
  readonly #newest: number[];
  readonly #older: number[] = [];
  readonly #chainLengths: number[];
  #indexes: Map<number, Map<number, number>> | undefined;

  /** A walk ends at `outside`, and at each node whose entry in `stops` is above 0. */
  constructor(network: FlowNetwork, stops?: readonly number[]) {
    const { outside, sources, targets } = this.network = network;
    const degrees = this.#degrees = new Array<number>(outside + 1).fill(GONE);
    this.#newest = new Array(outside).fill(-1);
    this.#chainLengths = new Array(outside).fill(0);
    const open: number[] = [];
    for (let node = 0; node < outside; node++) {
      if (stops && stops[node] > 0) continue;
      degrees[node] = 0;
      open.push(node);
    }
    this.arcLinks = new Array(sources.length).fill(IDLE);
    for (let arc = 0; arc < sources.length; arc++) {
      if (degrees[sources[arc]] === GONE || sources[arc] === targets[arc]) continue;
      this.arcLinks[arc] = degrees[targets[arc]] === GONE ? STOPS : this.#link(sources[arc], targets[arc]);
    }
    const budget = BUDGET.least + BUDGET.perArc * sources.length;
    for (let limit = 2; open.length > 0 && limit * limit < budget; limit += limit >> 1) {
      let kept = 0;
      for (const node of open) {
        const degree = degrees[node];
        if (degree <= limit && this.bypasses.length + degree * (degree - 1) / 2 <= budget) this.#eliminate(node);
        else open[kept++] = node;
      }
      open.length = kept;
    }
    this.eliminated = this.order.length;
    for (const node of open) this.#append(node);
  }

  /** Whether every node was eliminated, so that walks are solved exactly. Tangles such as a state machine's prevent it. */
  get isComplete(): boolean {
    return this.eliminated === this.order.length;
  }

  #append(node: number): void {
    for (let link = this.#newest[node]; link >= 0; link = this.#older[link]) {
      if (this.#degrees[this.heads[link]] !== GONE) this.links.push(link);
    }
    this.order.push(node);
    this.linkStarts.push(this.links.length);
  }

  #eliminate(node: number): void {
    const { links, heads } = this;
    const start = links.length;
    this.#append(node);
    this.#degrees[node] = GONE;
    for (let i = start; i < links.length; i++) {
      this.#degrees[heads[links[i]]]--;
      for (let j = start; j < i; j++) this.bypasses.push(this.#link(heads[links[i]], heads[links[j]]));
    }
  }

  /** The link between two nodes, which is made if there is none. */
  #link(from: number, to: number): number {
    const isForward = this.#chainLengths[from] <= this.#chainLengths[to];
    const found = isForward ? this.#find(from, to) : this.#find(to, from);
    if (found >= 0) return isForward ? found : found ^ 1;
    this.#add(from, to);
    this.#add(to, from);
    return this.heads.length - 2;
  }

  #find(from: number, to: number): number {
    if (this.#chainLengths[from] > MAX_SCANNED) return this.#indexes!.get(from)!.get(to) ?? -1;
    let link = this.#newest[from];
    while (link >= 0 && this.heads[link] !== to) link = this.#older[link];
    return link;
  }

  #add(from: number, to: number): void {
    this.#older.push(this.#newest[from]);
    this.#newest[from] = this.heads.push(to) - 1;
    this.#degrees[from]++;
    if (++this.#chainLengths[from] <= MAX_SCANNED) return;
    const index = (this.#indexes ??= new Map()).getOrInsertComputed(from, () => new Map());
    for (let link = this.#newest[from]; index.size < this.#chainLengths[from]; link = this.#older[link]) {
      index.set(this.heads[link], link);
    }
  }
}
