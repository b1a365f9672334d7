import { mix } from "../io/hash.ts";

/** The node above all outermost frames. */
export const ROOT = 0;

/**
 * Call stacks, each stored once: a node is a frame under its caller's node, and stands for the whole stack that ends
 * there. What a frame's number means is up to the owner. A node comes after its parent, so one pass in either direction
 * visits callers first or callees first.
 */
export class StackTree {
  /** With the root. */
  length = 1;
  /** For each node, its parent and its frame. */
  #links = new Int32Array(16);
  /** For each node, the count and the weight of the samples whose stack ends there. */
  #sums = new Float64Array(16);
  /** A hash table of nodes, at most half full. */
  #slots = new Int32Array(16);

  parent(node: number): number {
    return this.#links[node * 2];
  }

  frame(node: number): number {
    return this.#links[node * 2 + 1];
  }

  count(node: number): number {
    return this.#sums[node * 2];
  }

  weight(node: number): number {
    return this.#sums[node * 2 + 1];
  }

  /** Whether any stack ends at a node. */
  isLeaf(node: number): boolean {
    return this.count(node) !== 0 || this.weight(node) !== 0;
  }

  add(node: number, count: number, weight: number): void {
    this.#sums[node * 2] += count;
    this.#sums[node * 2 + 1] += weight;
  }

  /** The node of a frame that is called from `parent`, which is added if it is new. */
  child(parent: number, frame: number): number {
    const slot = this.#slot(parent, frame);
    if (this.#slots[slot] !== ROOT) return this.#slots[slot];
    const node = this.#slots[slot] = this.length++;
    this.#links[node * 2] = parent;
    this.#links[node * 2 + 1] = frame;
    if (this.length * 2 === this.#links.length) this.#grow();
    return node;
  }

  /** The frames of a node's stack, the leaf first. */
  frames(node: number): number[] {
    const frames = [];
    for (; node !== ROOT; node = this.parent(node)) frames.push(this.frame(node));
    return frames;
  }

  /** For each node, the sum of `own` over it and all that it calls. */
  totals(own: (node: number) => number): Float64Array {
    const totals = new Float64Array(this.length);
    for (let node = this.length - 1; node > ROOT; node--) totals[this.parent(node)] += totals[node] += own(node);
    return totals;
  }

  /** Depth first, without the root. */
  walk(enter: (node: number) => void, leave: (node: number) => void): void {
    const firstChild = new Int32Array(this.length);
    const nextSibling = new Int32Array(this.length);
    for (let node = this.length - 1; node > ROOT; node--) {
      nextSibling[node] = firstChild[this.parent(node)];
      firstChild[this.parent(node)] = node;
    }
    for (let node = firstChild[ROOT]; node !== ROOT;) {
      enter(node);
      let next = firstChild[node];
      for (; next === ROOT && node !== ROOT; node = this.parent(node)) {
        leave(node);
        next = nextSibling[node];
      }
      node = next;
    }
  }

  #slot(parent: number, frame: number): number {
    const slots = this.#slots;
    const links = this.#links;
    const mask = slots.length - 1;
    for (let slot = mix(mix(0, parent), frame) & mask;; slot = (slot + 1) & mask) {
      const node = slots[slot];
      if (node === ROOT || (links[node * 2] === parent && links[node * 2 + 1] === frame)) return slot;
    }
  }

  #grow(): void {
    const size = this.#links.length * 2;
    const links = new Int32Array(size);
    const sums = new Float64Array(size);
    links.set(this.#links);
    sums.set(this.#sums);
    this.#links = links;
    this.#sums = sums;
    this.#slots = new Int32Array(size);
    for (let node = 1; node < this.length; node++) this.#slots[this.#slot(this.parent(node), this.frame(node))] = node;
  }
}
