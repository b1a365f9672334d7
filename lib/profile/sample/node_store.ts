import { addCounts, type Count, MAX_U64 } from "../../io/count.ts";

/** No node: the end of a list of children. It is also the root, which is nobody's child. */
export const NONE = 0;

// A node is eight words, half a cache line: six fields and its count as a double.
const TAG = 0;
const LINE = 1;
const DISCRIMINATOR = 2;
const FIRST = 3;
const NEXT = 4;
const RECENT = 5;
const WORDS = 8;
const COUNT = 3;
const DOUBLES = 4;
/** A tag is a name above a kind. */
const KIND_BITS = 3;
const KIND_MASK = 7;
/** In place of the most recent child, when a node's children are found through the index. */
const INDEXED = 2 ** 32 - 1;
/** Up to this many steps, walking a list is quicker than missing the cache in a hash table. */
const MAX_WALKED = 32;

/**
 * A tree in a flat array. A node is a number; it has a count, and a key (kind, line, discriminator, name) that is
 * unique among its siblings. Reading, merging and renaming are all "find or add a child, then count".
 *
 * Children are listed by key, and a search goes on from where the last one ended, so that sorted input costs one step
 * for each. A node whose children come in no order is given a hash index instead.
 */
export class SampleNodeStore<Kind extends number> {
  /** The number of nodes, the root included. They are numbered in the order in which they were added. */
  size = 1;
  /** How many sums have stopped at 2^64 - 1. */
  overflows = 0;
  #words: Uint32Array;
  #doubles: Float64Array;
  /** The counts above 2^53. */
  readonly #large = new Map<number, bigint>();
  /** Open addressing; a slot is a hash, a parent and its child. */
  #index = new Int32Array(3 * 64);
  #indexed = 0;
  /** The list that is being put in a new order, and so may be broken. */
  #relinking: { parent: number; children: number[] } | undefined;

  constructor(capacity = 64) {
    this.#words = new Uint32Array(Math.max(capacity, 1) * WORDS);
    this.#doubles = new Float64Array(this.#words.buffer);
  }

  kind(node: number): Kind {
    return (this.#words[node * WORDS + TAG] & KIND_MASK) as Kind;
  }

  name(node: number): number {
    return this.#words[node * WORDS + TAG] >>> KIND_BITS;
  }

  line(node: number): number {
    return this.#words[node * WORDS + LINE];
  }

  discriminator(node: number): number {
    return this.#words[node * WORDS + DISCRIMINATOR];
  }

  first(node: number): number {
    return this.#words[node * WORDS + FIRST];
  }

  next(node: number): number {
    return this.#words[node * WORDS + NEXT];
  }

  count(node: number): Count {
    const count = this.#doubles[node * DOUBLES + COUNT];
    return count <= Number.MAX_SAFE_INTEGER ? count : this.#large.get(node)!;
  }

  setCount(node: number, count: Count): void {
    this.#doubles[node * DOUBLES + COUNT] = Number(count);
    if (typeof count === "bigint") this.#large.set(node, count);
  }

  add(node: number, count: Count): void {
    const at = node * DOUBLES + COUNT;
    const sum = typeof count === "number" ? this.#doubles[at] + count : Infinity;
    if (sum <= Number.MAX_SAFE_INTEGER) this.#doubles[at] = sum;
    else this.setCount(node, this.sum(this.count(node), count));
  }

  /** Adds two counts, and takes note if they do not fit. */
  sum(a: Count, b: Count): Count {
    const sum = addCounts(a, b);
    if (typeof sum === "bigint" && BigInt(a) + BigInt(b) > MAX_U64) this.overflows++;
    return sum;
  }

  #grow(): void {
    const grown = new Uint32Array(this.#words.length * 2);
    grown.set(this.#words);
    this.#words = grown;
    this.#doubles = new Float64Array(grown.buffer);
  }

  /** The child with this key, which is added with a count of 0 if there is none. Not for use after `sortChildren`. */
  child(parent: number, kind: Kind, line: number, discriminator: number, name: number): number {
    const words = this.#words;
    const tag = name * (1 << KIND_BITS) + kind;
    const recent = words[parent * WORDS + RECENT];
    if (recent === INDEXED) return this.#indexedChild(parent, tag, line, discriminator);
    const resumes = recent !== NONE && this.#order(recent, tag, line, discriminator) < 0;
    let link = resumes ? recent * WORDS + NEXT : parent * WORDS + FIRST;
    for (let node, walked = 0; (node = words[link]) !== NONE; link = node * WORDS + NEXT) {
      const order = this.#order(node, tag, line, discriminator);
      if (order === 0) return words[parent * WORDS + RECENT] = node;
      if (order > 0) break;
      if (++walked > MAX_WALKED) return this.#indexedChild(parent, tag, line, discriminator);
    }
    words[parent * WORDS + RECENT] = this.size;
    return this.#insert(link, tag, line, discriminator);
  }

  /** Adds a node that is nobody's child, for a caller that has a quicker way to find it. */
  protected addDetached(kind: Kind, line: number, discriminator: number, name: number): number {
    const node = this.#insert(NEXT, name * (1 << KIND_BITS) + kind, line, discriminator);
    // The root has no siblings, so its link was free to borrow.
    this.#words[NEXT] = NONE;
    return node;
  }

  /** The child with this key, or `NONE`. */
  find(parent: number, kind: Kind, line: number, discriminator: number, name: number): number {
    const tag = name * (1 << KIND_BITS) + kind;
    if (this.#words[parent * WORDS + RECENT] !== INDEXED) {
      for (let node = this.first(parent), walked = 0; walked <= MAX_WALKED; node = this.next(node), walked++) {
        if (node === NONE || this.#order(node, tag, line, discriminator) === 0) return node;
      }
    }
    const slot = this.#slot(parent, tag, line, discriminator);
    return this.#index[slot + 2];
  }

  children(parent: number, kind?: Kind): number[] {
    const nodes = [];
    for (let node = this.first(parent); node !== NONE; node = this.next(node)) {
      if (kind === undefined || this.kind(node) === kind) nodes.push(node);
    }
    return nodes;
  }

  sortChildren(parent: number, compare: (a: number, b: number) => number): void {
    let node = this.first(parent);
    while (this.next(node) !== NONE && compare(node, this.next(node)) <= 0) node = this.next(node);
    if (this.next(node) === NONE) return;
    this.#relinking = { parent, children: this.children(parent).sort(compare) };
    this.finishRelinking();
  }

  /** Mends a list whose sorting was interrupted. */
  finishRelinking(): void {
    if (!this.#relinking) return;
    let link = this.#relinking.parent * WORDS + FIRST;
    for (const child of this.#relinking.children) {
      this.#words[link] = child;
      link = child * WORDS + NEXT;
    }
    this.#words[link] = NONE;
    this.#relinking = undefined;
  }

  /** Negative if the node comes before this key. */
  #order(node: number, tag: number, line: number, discriminator: number): number {
    const words = this.#words;
    const at = node * WORDS;
    const own = words[at + TAG];
    return (own & KIND_MASK) - (tag & KIND_MASK) || words[at + LINE] - line ||
      words[at + DISCRIMINATOR] - discriminator || own - tag;
  }

  /** Adds a node at `link`, the word that is to point to it. */
  #insert(link: number, tag: number, line: number, discriminator: number): number {
    const node = this.size;
    const at = node * WORDS;
    if (at === this.#words.length) this.#grow();
    const words = this.#words;
    words[at + TAG] = tag;
    words[at + LINE] = line;
    words[at + DISCRIMINATOR] = discriminator;
    words[at + NEXT] = words[link];
    words[link] = node;
    return this.size++;
  }

  #indexedChild(parent: number, tag: number, line: number, discriminator: number): number {
    const slot = this.#slot(parent, tag, line, discriminator);
    if (this.#index[slot + 2] !== NONE) return this.#index[slot + 2];
    const added = this.#insert(parent * WORDS + FIRST, tag, line, discriminator);
    this.#enter(keyHash(parent, tag, line, discriminator), parent, added);
    return added;
  }

  /** The slot that holds this child, or a free one. The parent's children are entered first if they were not. */
  #slot(parent: number, tag: number, line: number, discriminator: number): number {
    if (this.#words[parent * WORDS + RECENT] !== INDEXED) this.#enterChildren(parent);
    const index = this.#index;
    const mask = index.length / 3 - 1;
    const hash = keyHash(parent, tag, line, discriminator);
    for (let probe = hash & mask;; probe = (probe + 1) & mask) {
      const slot = probe * 3;
      const node = index[slot + 2];
      if (node === NONE) return slot;
      if (index[slot] === hash && index[slot + 1] === parent && this.#order(node, tag, line, discriminator) === 0) {
        return slot;
      }
    }
  }

  #enterChildren(parent: number): void {
    this.#words[parent * WORDS + RECENT] = INDEXED;
    for (const node of this.children(parent)) {
      this.#enter(
        keyHash(parent, this.#words[node * WORDS + TAG], this.line(node), this.discriminator(node)),
        parent,
        node,
      );
    }
  }

  #enter(hash: number, parent: number, node: number): void {
    if (++this.#indexed * 6 > this.#index.length) {
      const old = this.#index;
      this.#index = new Int32Array(old.length * 4);
      for (let slot = 0; slot < old.length; slot += 3) {
        if (old[slot + 2] !== NONE) place(this.#index, old[slot], old[slot + 1], old[slot + 2]);
      }
    }
    place(this.#index, hash, parent, node);
  }
}

function place(index: Int32Array, hash: number, parent: number, node: number): void {
  const mask = index.length / 3 - 1;
  let probe = hash & mask;
  while (index[probe * 3 + 2] !== NONE) probe = (probe + 1) & mask;
  index[probe * 3] = hash;
  index[probe * 3 + 1] = parent;
  index[probe * 3 + 2] = node;
}

function keyHash(parent: number, tag: number, line: number, discriminator: number): number {
  return mix(mix(mix(mix(0, parent), tag), line), discriminator);
}

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}
