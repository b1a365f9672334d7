import type { FlowNetwork } from "./network.ts";
import { IntegerList, integers } from "./scratch.ts";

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
  readonly order: Int32Array;
  readonly eliminated: number;
  /** For each node of `order`, where its links start in `links`. None leads to a node that was eliminated before it. */
  readonly linkStarts: Int32Array;
  readonly links: IntegerList;
  /** The node that each link leads to. */
  readonly heads: IntegerList;
  /** For each eliminated node, each of its links, and each earlier one: the link from the first's head to the second's. */
  readonly bypasses: IntegerList;
  /** By arc: its link, `STOPS` or `IDLE`. */
  readonly arcLinks: Int32Array;
  /** By node: how many neighbours it has left, or `GONE`. */
  readonly #degrees: Int32Array;
  /** Each node's links form a chain, from the newest to ever older ones. */
  readonly #newest: Int32Array;
  readonly #older: IntegerList;
  readonly #chainLengths: Int32Array;
  #indexes: Map<number, Map<number, number>> | undefined;
  #ordered = 0;

  /** A walk ends at `outside`, and at each node whose entry in `stops` is above 0. */
  constructor(network: FlowNetwork, stops?: Float64Array) {
    const { outside, sources, targets } = this.network = network;
    const degrees = this.#degrees = integers(outside + 1);
    this.#newest = integers(outside);
    this.#chainLengths = integers(outside);
    this.links = new IntegerList(2 * sources.length);
    this.bypasses = new IntegerList(2 * sources.length);
    this.heads = new IntegerList(4 * sources.length);
    this.#older = new IntegerList(4 * sources.length);
    const open = new IntegerList(outside);
    degrees[outside] = GONE;
    for (let node = 0; node < outside; node++) {
      this.#newest[node] = -1;
      if (stops && stops[node] > 0) degrees[node] = GONE;
      else open.push(node);
    }
    this.order = integers(open.length);
    this.linkStarts = integers(open.length + 1);
    this.arcLinks = integers(sources.length);
    for (let arc = 0; arc < sources.length; arc++) {
      if (degrees[sources[arc]] === GONE || sources[arc] === targets[arc]) this.arcLinks[arc] = IDLE;
      else this.arcLinks[arc] = degrees[targets[arc]] === GONE ? STOPS : this.#link(sources[arc], targets[arc]);
    }
    const budget = BUDGET.least + BUDGET.perArc * sources.length;
    for (let limit = 2; open.length > 0 && limit * limit < budget; limit += limit >> 1) {
      let kept = 0;
      for (let n = 0; n < open.length; n++) {
        const node = open.items[n];
        const degree = degrees[node];
        if (degree <= limit && this.bypasses.length + degree * (degree - 1) / 2 <= budget) this.#eliminate(node);
        else open.items[kept++] = node;
      }
      open.length = kept;
    }
    this.eliminated = this.#ordered;
    for (let n = 0; n < open.length; n++) this.#append(open.items[n]);
  }

  /** Whether every node was eliminated, so that walks are solved exactly. Tangles such as a state machine's prevent it. */
  get isComplete(): boolean {
    return this.eliminated === this.order.length;
  }

  #append(node: number): void {
    for (let link = this.#newest[node]; link >= 0; link = this.#older.items[link]) {
      if (this.#degrees[this.heads.items[link]] !== GONE) this.links.push(link);
    }
    this.order[this.#ordered++] = node;
    this.linkStarts[this.#ordered] = this.links.length;
  }

  #eliminate(node: number): void {
    const { links, heads } = this;
    const start = links.length;
    this.#append(node);
    this.#degrees[node] = GONE;
    for (let i = start; i < links.length; i++) {
      const head = heads.items[links.items[i]];
      this.#degrees[head]--;
      for (let j = start; j < i; j++) this.bypasses.push(this.#link(head, heads.items[links.items[j]]));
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
    if (this.#chainLengths[from] > MAX_SCANNED) return this.#indexOf(from).get(to) ?? -1;
    let link = this.#newest[from];
    while (link >= 0 && this.heads.items[link] !== to) link = this.#older.items[link];
    return link;
  }

  #add(from: number, to: number): void {
    this.#older.push(this.#newest[from]);
    this.#newest[from] = this.heads.length;
    this.heads.push(to);
    this.#degrees[from]++;
    this.#chainLengths[from]++;
  }

  /** A node's links by their heads, brought up to date. */
  #indexOf(node: number): Map<number, number> {
    const index = (this.#indexes ??= new Map()).getOrInsertComputed(node, () => new Map());
    for (let link = this.#newest[node]; index.size < this.#chainLengths[node]; link = this.#older.items[link]) {
      index.set(this.heads.items[link], link);
    }
    return index;
  }
}
