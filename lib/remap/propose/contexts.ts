import { hashOf, Kind, type Node, type NodeStore, NONE } from "../../symbols/itanium/nodes.ts";
import type { SymbolComparison } from "./comparison.ts";

/**
 * A symbol with every use of one name or type cut out, as a hash. Two symbols that differ by one rename have a context
 * in common, so renames are found by joining on contexts, without comparing symbols in pairs.
 */
export type RuleContext = number;

/** The work for a symbol is the square of its number of nodes. Real ones stay far below this. */
const MAX_NODES = 2000;
const HOLE = 0x5bd1e995;

/** The kinds of node that a rule can be about. */
function isRenameable(kind: Kind): boolean {
  return kind === Kind.Identifier || kind === Kind.Nested || kind === Kind.Template || kind === Kind.Builtin ||
    kind === Kind.Abbreviation;
}

/** Lists the contexts of symbols. */
export class ContextFinder {
  readonly #nodes: NodeStore;
  /** Each node's hash with nothing cut out. */
  readonly #hashes: Int32Array;
  /** The last symbol that each node was met in. */
  readonly #seenIn: Int32Array;
  readonly #isSettled: Uint8Array;
  #visit = 0;

  constructor({ nodes, settled }: SymbolComparison) {
    this.#isSettled = new Uint8Array(nodes.size);
    for (const node of settled) this.#isSettled[node] = 1;
    this.#nodes = nodes;
    this.#hashes = new Int32Array(nodes.size);
    this.#seenIn = new Int32Array(nodes.size);
    for (let node = 1; node < nodes.size; node++) this.#hashes[node] = this.#hash(node);
  }

  /** Calls `found` for each name and type in the symbol. */
  forEach(symbol: Node, found: (part: Node, context: RuleContext) => void): void {
    const parts = new Int32Array(this.#parts(symbol)).sort();
    const hashes = this.#hashes;
    if (parts.length > MAX_NODES) return;
    const whole = parts.map((part) => hashes[part]);
    // From the top down, so that the parts before the hole still have their whole hashes.
    for (let hole = parts.length - 2; hole >= 0; hole--) {
      if (!isRenameable(this.#nodes.kind(parts[hole]))) continue;
      hashes[parts[hole]] = HOLE;
      for (let i = hole + 1; i < parts.length; i++) hashes[parts[i]] = this.#hash(parts[i]);
      // Thirty bits keep it a small integer for V8. A rule that rests on a collision recovers nothing, and is dropped.
      found(parts[hole], hashes[symbol] >>> 2);
    }
    parts.forEach((part, i) => hashes[part] = whole[i]);
  }

  /** For each node, how many of the symbols hold it. */
  countUses(symbols: Iterable<Node>): Int32Array {
    const counts = new Int32Array(this.#nodes.size);
    for (const symbol of symbols) for (const part of this.#parts(symbol)) counts[part]++;
    return counts;
  }

  #hash(node: Node): number {
    const nodes = this.#nodes;
    if (this.#isSettled[node]) return hashOf(0, node, 0);
    return hashOf(nodes.tag(node), this.#hashes[nodes.first(node)], this.#hashes[nodes.second(node)]);
  }

  /** `NodeStore.subtrees` in no order, and quick enough for every symbol of a large program. */
  #parts(symbol: Node): Node[] {
    const parts = [symbol];
    const visit = ++this.#visit;
    const add = (node: Node) => {
      if (node === NONE || this.#seenIn[node] === visit) return;
      this.#seenIn[node] = visit;
      parts.push(node);
    };
    for (const part of parts) {
      if (this.#isSettled[part]) continue;
      add(this.#nodes.first(part));
      add(this.#nodes.second(part));
    }
    return parts;
  }
}
