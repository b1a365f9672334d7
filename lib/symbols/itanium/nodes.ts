import { MAX_NESTING } from "../../io/limits.ts";
import { NameTable } from "../../io/name_table.ts";

/** A node of a `NodeStore`. Equal trees are the same number, and a node is greater than its children. */
export type Node = number;
export const NONE: Node = 0;

/** What a node is. Each comment gives its two children and, in brackets, the meaning of its `detail`. */
export enum Kind {
  /** A list without its last item, and that item. The empty list is `NONE`. */
  List = 1,
  /** [the text's id] */
  Identifier,
  /** Scope and name. */
  Nested,
  /** Name and a list of arguments. [1 if a requires-clause ends the list] */
  Template,
  /** Name and tag. */
  AbiTag,
  /** The enclosing function and the entity. */
  Local,
  /** The class's name, and the base that an inherited constructor comes from. [variant] */
  Constructor,
  /** The class's name. [variant] */
  Destructor,
  /** [index in `FORMS`] */
  Operator,
  /** The type or name that follows `operator`. [1 for a literal operator] */
  Conversion,
  /** [index in `ABBREVIATIONS`, doubled, plus 1 if it is spelled out] */
  Abbreviation,
  /** The number among its scope's unnamed types. */
  Unnamed,
  /** A `Signature` whose result is the list of template parameters, and the number. */
  Closure,
  /** The enclosing module and the name. [1 for a partition] */
  Module,
  /** Name and module. */
  InModule,
  /** One or two operands. [index in `PHRASES`] */
  Phrase,
  /** Name and `Signature`. */
  Function,
  /** Result and a list of parameters. [qualifiers] */
  Signature,
  /** A `Signature` or parameter, and what is written after it: attributes, `noexcept` or a requires-clause. */
  Trailing,
  /** A symbol and what a compiler appended to it, such as `.cold`. */
  Suffixed,
  /** [index in `BUILTINS`] */
  Builtin,
  /** A type. [qualifiers] */
  Qualified,
  Pointer,
  /** The type referred to. [1 for an rvalue reference] */
  Reference,
  /** Class and member type. */
  MemberPointer,
  /** Element and dimension. */
  Array,
  /** A list: a template argument that is a pack. */
  Arguments,
  /** A list: such a pack where a template parameter names it, standing for one item at a time. */
  Pack,
  /** The pattern. */
  Expansion,
  /** Name and what precedes it. [index in `DECLARATIONS`, plus `IS_PACK`] */
  Declaration,
  /** A template argument, and the declaration of its parameter. */
  Declared,
  /** Type and value. */
  Literal,
  /** A list of operands. [index in `FORMS`] */
  Expression,
}

/** Thrown, without a stack trace to keep it cheap, for a name that breaks the grammar or a limit. */
export const MALFORMED: Error = new Error("malformed mangled name");

const KIND_BITS = 6;
/**
 * A node is five numbers: its kind and detail, its two children, its height with `HOLDS_PACK`, and the first node made
 * whose newer child it is. Most nodes are found through that link, near in memory, and only the rest in a hash table.
 */
const FIELDS = 5;
const FIRST = 1;
const SECOND = 2;
const SHAPE = 3;
const PARENT = 4;
const HOLDS_PACK = 1 << 16;
const HEIGHT = HOLDS_PACK - 1;

/**
 * Holds the trees of mangled names, each distinct subtree once. Two names are therefore equivalent when they parse to
 * the same node, and what is worked out for a node, such as its text, serves every name that contains it.
 */
export class NodeStore {
  readonly texts: NameTable = new NameTable();
  #fields: Int32Array;
  #slots: Int32Array;
  #slotsUsed = 0;
  #size = 1;
  #identifiers: Node[] = [];
  #redirects = new Int32Array(0);

  /** Makes room for that many nodes, of which about a quarter need a slot. Growing copies them all. */
  constructor(expectedNodes = 1024) {
    this.#fields = new Int32Array(FIELDS * Math.max(expectedNodes, 1024));
    this.#slots = new Int32Array(Math.max(4096, 2 ** (31 - Math.clz32(expectedNodes))));
  }

  /** One more than the newest node. */
  get size(): number {
    return this.#size;
  }

  kind(node: Node): Kind {
    return this.#fields[node * FIELDS] & (1 << KIND_BITS) - 1;
  }

  detail(node: Node): number {
    return this.#fields[node * FIELDS] >>> KIND_BITS;
  }

  /** The kind and the detail in one number. */
  tag(node: Node): number {
    return this.#fields[node * FIELDS];
  }

  first(node: Node): Node {
    return this.#fields[node * FIELDS + FIRST];
  }

  second(node: Node): Node {
    return this.#fields[node * FIELDS + SECOND];
  }

  /** Whether the tree has a `Pack` that no `Expansion` in it covers. */
  holdsPack(node: Node): boolean {
    return (this.#fields[node * FIELDS + SHAPE] & HOLDS_PACK) !== 0;
  }

  /** The text of an `Identifier`. */
  text(node: Node): string {
    return this.texts.name(this.detail(node));
  }

  items(list: Node): Node[] {
    const items = [];
    for (; list !== NONE; list = this.first(list)) items.push(this.second(list));
    return items.reverse();
  }

  make(kind: Kind, first: Node, second: Node = NONE, detail = 0): Node {
    const tag = kind | detail << KIND_BITS;
    const child = first > second ? first : second;
    const parent = this.#fields[child * FIELDS + PARENT];
    if (parent !== NONE) {
      return this.#is(parent, tag, first, second) ? this.#redirected(parent) : this.#lookUp(tag, first, second);
    }
    const node = this.#add(tag, first, second);
    this.#fields[child * FIELDS + PARENT] = node;
    return node;
  }

  append(list: Node, item: Node): Node {
    return this.make(Kind.List, list, item);
  }

  list(items: readonly Node[]): Node {
    return items.reduce((list, item) => this.append(list, item), NONE);
  }

  /** The `Identifier` for an id of `texts`. */
  identifier(text: number): Node {
    while (this.#identifiers.length <= text) this.#identifiers.push(NONE);
    return this.#redirected(this.#identifiers[text] ||= this.#add(Kind.Identifier | text << KIND_BITS, NONE, NONE));
  }

  word(text: string): Node {
    return this.identifier(this.texts.intern(text));
  }

  /** From now on `to` is given wherever `from` would have been. Trees that already hold `from` are not changed. */
  redirect(from: Node, to: Node): void {
    if (from >= this.#redirects.length) {
      const grown = new Int32Array(from * 2);
      grown.set(this.#redirects);
      this.#redirects = grown;
    }
    this.#redirects[from] = to;
  }

  /** The distinct nodes of a tree, children before their parents. */
  subtrees(root: Node): Node[] {
    const seen = new Set([root]);
    for (const node of seen) seen.add(this.first(node)).add(this.second(node));
    seen.delete(NONE);
    return [...seen].sort((a, b) => a - b);
  }

  #redirected(node: Node): Node {
    return node < this.#redirects.length && this.#redirects[node] || node;
  }

  #is(node: Node, tag: number, first: Node, second: Node): boolean {
    const fields = this.#fields;
    const at = node * FIELDS;
    return fields[at + FIRST] === first && fields[at + SECOND] === second && fields[at] === tag;
  }

  #lookUp(tag: number, first: Node, second: Node): Node {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let slot = hashOf(tag, first, second) & mask;
    for (let node; (node = slots[slot]) !== NONE; slot = slot + 1 & mask) {
      if (this.#is(node, tag, first, second)) return this.#redirected(node);
    }
    const node = slots[slot] = this.#add(tag, first, second);
    if (++this.#slotsUsed * 2 > slots.length) this.#rehash();
    return node;
  }

  #add(tag: number, first: Node, second: Node): Node {
    const kind: Kind = tag & (1 << KIND_BITS) - 1;
    const at = this.#size * FIELDS;
    const left = this.#fields[first * FIELDS + SHAPE];
    const right = this.#fields[second * FIELDS + SHAPE];
    // Substitutions can make a tree far deeper than its text. Lists are walked by loops, so their length is free.
    const height = Math.max((left & HEIGHT) + (kind === Kind.List ? 0 : 1), (right & HEIGHT) + 1);
    if (height > MAX_NESTING) throw MALFORMED;
    const pack = kind === Kind.Pack ? HOLDS_PACK : kind === Kind.Expansion ? 0 : (left | right) & HOLDS_PACK;
    if (at === this.#fields.length) {
      const grown = new Int32Array(at * 2);
      grown.set(this.#fields);
      this.#fields = grown;
    }
    const fields = this.#fields;
    fields[at] = tag;
    fields[at + FIRST] = first;
    fields[at + SECOND] = second;
    fields[at + SHAPE] = height | pack;
    return this.#size++;
  }

  #rehash(): void {
    const old = this.#slots;
    const slots = this.#slots = new Int32Array(old.length * 4);
    const mask = slots.length - 1;
    for (let i = 0; i < old.length; i++) {
      const node = old[i];
      if (node === NONE) continue;
      let slot = hashOf(this.tag(node), this.first(node), this.second(node)) & mask;
      while (slots[slot] !== NONE) slot = slot + 1 & mask;
      slots[slot] = node;
    }
  }
}

/** Mixes three 32-bit numbers. */
export function hashOf(a: number, b: number, c: number): number {
  let hash = Math.imul(a, 0x9e3779b1) + b | 0;
  hash = Math.imul(hash ^ hash >>> 15, 0x85ebca6b) + c | 0;
  hash = Math.imul(hash ^ hash >>> 13, 0xc2b2ae35);
  return hash ^ hash >>> 16;
}
