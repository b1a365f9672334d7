import { type Count, CountList } from "../../io/count.ts";

/** No node: the end of a list of children. It is also the root, which is nobody's child. */
export const NONE = 0;

const KIND = 0, LINE = 1, DISCRIMINATOR = 2, NAME = 3, FIRST = 4, NEXT = 5, FIELDS = 6;
/** Set beside the kind when a node's children are found through the index. */
const INDEXED = 0x100;
/** Up to this many children, walking their list is quicker than missing the cache in a hash table. */
const MAX_WALKED = 32;

/**
 * A tree in flat arrays. A node is a number; it has a count, and a key (kind, line, discriminator, name) that is
 * unique among its siblings. Finding a child by its key takes constant time, so reading, merging and renaming are
 * all "find or add, then count".
 */
export class NodeStore<Kind extends number> {
  #fields: Uint32Array;
  readonly #counts: CountList;
  /** Open addressing; a slot is a parent and its child. */
  #index = new Int32Array(2 * 64);
  #indexed = 0;

  constructor(capacity = 64) {
    this.#fields = new Uint32Array(Math.max(capacity, 1) * FIELDS);
    this.#counts = new CountList(capacity);
    this.#counts.push(0);
  }

  /** The number of nodes, the root included. They are numbered in the order in which they were added. */
  get size(): number {
    return this.#counts.length;
  }

  kind(node: number): Kind {
    return (this.#fields[node * FIELDS + KIND] & ~INDEXED) as Kind;
  }

  line(node: number): number {
    return this.#fields[node * FIELDS + LINE];
  }

  discriminator(node: number): number {
    return this.#fields[node * FIELDS + DISCRIMINATOR];
  }

  name(node: number): number {
    return this.#fields[node * FIELDS + NAME];
  }

  first(node: number): number {
    return this.#fields[node * FIELDS + FIRST];
  }

  next(node: number): number {
    return this.#fields[node * FIELDS + NEXT];
  }

  count(node: number): Count {
    return this.#counts.get(node);
  }

  setCount(node: number, count: Count): void {
    this.#counts.set(node, count);
  }

  /** The child with this key, which is added with a count of 0 if there is none. */
  child(parent: number, kind: Kind, line: number, discriminator: number, name: number): number {
    const fields = this.#fields;
    if (fields[parent * FIELDS + KIND] & INDEXED) return this.#indexedChild(parent, kind, line, discriminator, name);
    let link = parent * FIELDS + FIRST, walked = 0;
    for (let node; (node = fields[link]) !== NONE; link = node * FIELDS + NEXT, walked++) {
      if (this.#hasKey(node, kind, line, discriminator, name)) return node;
    }
    const added = this.#add(link, kind, line, discriminator, name);
    if (walked >= MAX_WALKED) {
      this.#fields[parent * FIELDS + KIND] |= INDEXED;
      for (let node = this.first(parent); node !== NONE; node = this.next(node)) this.#enter(parent, node);
    }
    return added;
  }

  /** The child with this key, or `NONE`. */
  find(parent: number, kind: Kind, line: number, discriminator: number, name: number): number {
    if (this.#fields[parent * FIELDS + KIND] & INDEXED) {
      return this.#index[this.#slot(parent, kind, line, discriminator, name) + 1];
    }
    let node = this.first(parent);
    while (node !== NONE && !this.#hasKey(node, kind, line, discriminator, name)) node = this.next(node);
    return node;
  }

  children(parent: number, kind?: Kind): number[] {
    const nodes = [];
    for (let node = this.first(parent); node !== NONE; node = this.next(node)) {
      if (kind === undefined || this.kind(node) === kind) nodes.push(node);
    }
    return nodes;
  }

  /** Puts every list of children in this order. Until then, their order is arbitrary. */
  sortChildren(compare: (a: number, b: number) => number): void {
    for (let parent = 0; parent < this.size; parent++) {
      let node = this.first(parent);
      if (node === NONE) continue;
      while (this.next(node) !== NONE && compare(node, this.next(node)) <= 0) node = this.next(node);
      if (this.next(node) === NONE) continue;
      let link = parent * FIELDS + FIRST;
      for (const child of this.children(parent).sort(compare)) {
        this.#fields[link] = child;
        link = child * FIELDS + NEXT;
      }
      this.#fields[link] = NONE;
    }
  }

  #hasKey(node: number, kind: number, line: number, discriminator: number, name: number): boolean {
    const fields = this.#fields, at = node * FIELDS;
    return fields[at + LINE] === line && fields[at + NAME] === name && fields[at + DISCRIMINATOR] === discriminator &&
      (fields[at + KIND] & ~INDEXED) === kind;
  }

  /** Adds a node at `link`, the field that is to point to it. */
  #add(link: number, kind: number, line: number, discriminator: number, name: number): number {
    const node = this.size, at = node * FIELDS;
    if (at === this.#fields.length) {
      const grown = new Uint32Array(at * 2);
      grown.set(this.#fields);
      this.#fields = grown;
    }
    const fields = this.#fields;
    fields[at + KIND] = kind;
    fields[at + LINE] = line;
    fields[at + DISCRIMINATOR] = discriminator;
    fields[at + NAME] = name;
    fields[at + NEXT] = fields[link];
    fields[link] = node;
    this.#counts.push(0);
    return node;
  }

  #indexedChild(parent: number, kind: number, line: number, discriminator: number, name: number): number {
    const found = this.#index[this.#slot(parent, kind, line, discriminator, name) + 1];
    if (found !== NONE) return found;
    const added = this.#add(parent * FIELDS + FIRST, kind, line, discriminator, name);
    this.#enter(parent, added);
    return added;
  }

  /** The slot that holds this child, or the free one where it belongs. */
  #slot(parent: number, kind: number, line: number, discriminator: number, name: number): number {
    const index = this.#index, mask = index.length - 2;
    let hash = mix(mix(mix(mix(kind, parent), line), discriminator), name);
    for (;; hash += 2) {
      const slot = hash & mask, node = index[slot + 1];
      if (node === NONE || (index[slot] === parent && this.#hasKey(node, kind, line, discriminator, name))) return slot;
    }
  }

  #enter(parent: number, node: number): void {
    if (++this.#indexed * 4 > this.#index.length) {
      const old = this.#index;
      this.#index = new Int32Array(old.length * 2);
      for (let slot = 0; slot < old.length; slot += 2) {
        if (old[slot + 1] !== NONE) this.#place(old[slot], old[slot + 1]);
      }
    }
    this.#place(parent, node);
  }

  #place(parent: number, node: number): void {
    const slot = this.#slot(parent, this.kind(node), this.line(node), this.discriminator(node), this.name(node));
    this.#index[slot] = parent;
    this.#index[slot + 1] = node;
  }
}

function mix(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1);
  return product ^ (product >>> 15);
}
