import { decodeText, hasPrefix } from "../io/text.ts";
import { type Node, NodeStore, NONE } from "./itanium/nodes.ts";
import { type FragmentKind, isItanium, Parser } from "./itanium/parser.ts";

/** Why two fragments could not be made equivalent. */
export type Refusal = "first is malformed" | "second is malformed" | "both are in use";

/** Generous for a large C++ program, whose symbols share most of their parts. */
const NODES_FOR_A_SYMBOL = 8;

/**
 * Tells which symbols are the same but for given equivalences, with the semantics of LLVM's remapping files. Add every
 * equivalence before asking for a key.
 */
export class Canonicalizer {
  readonly nodes: NodeStore;
  readonly #parser: Parser;

  constructor(expectedSymbols = 0) {
    this.nodes = new NodeStore(NODES_FOR_A_SYMBOL * expectedSymbols);
    this.#parser = new Parser(this.nodes);
  }

  /**
   * One fragment is redirected to the other. That is sound only for a node which no other holds yet, so one of the two
   * must not have been part of an earlier equivalence.
   */
  equate(kind: FragmentKind, first: string, second: string): Refusal | undefined {
    const { nodes } = this;
    const known = nodes.size;
    const a = this.#parser.parseFragment(kind, first);
    if (a === NONE) return "first is malformed";
    const knownWithFirst = nodes.size;
    const b = this.#parser.parseFragment(kind, second);
    if (b === NONE) return "second is malformed";
    if (a === b) return undefined;
    if (a >= known && !nodes.subtrees(b).includes(a)) nodes.redirect(a, b);
    else if (b >= knownWithFirst) nodes.redirect(b, a);
    else return "both are in use";
  }

  /** What stands for a fragment and for those equivalent to it. */
  fragmentKey(kind: FragmentKind, fragment: string): Node {
    return this.#parser.parseFragment(kind, fragment);
  }

  /** The same for equivalent symbols, and `NONE` for a C++ one that does not parse. Any other is one identifier. */
  key(symbol: string | Uint8Array): Node {
    if (typeof symbol !== "string") {
      return hasPrefix(symbol, "_Z") ? this.#parser.parseSymbol(symbol) : this.key(decodeText(symbol));
    }
    return isItanium(symbol) ? this.#parser.parseSymbol(symbol) : this.nodes.word(symbol);
  }
}
