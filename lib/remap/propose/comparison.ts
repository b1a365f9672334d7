import { Kind, type Node, type NodeStore, NONE } from "../../symbols/itanium/nodes.ts";
import { canonicalizerOf, type RemapRule } from "../rules.ts";
import { isStandardLibrary } from "./declared_name.ts";

/** The symbols of one program, each class of equivalent ones under its key. */
export type SymbolClasses = ReadonlyMap<Node, readonly string[]>;

/** Two programs' symbols as the rules so far leave them. */
export class SymbolComparison {
  readonly nodes: NodeStore;
  readonly before: SymbolClasses;
  readonly after: SymbolClasses;
  /** The nodes that stand for both sides of a rule. Their parts are those of one side only, and mean nothing. */
  readonly settled: ReadonlySet<Node>;
  readonly #keys = new Map<string, Node>();

  constructor(before: readonly string[], after: readonly string[], rules: readonly RemapRule[]) {
    const canonicalizer = canonicalizerOf(rules, before.length + after.length);
    const side = (symbols: readonly string[]) => {
      const groups = Map.groupBy(
        symbols,
        (symbol) => this.#keys.getOrInsertComputed(symbol, () => canonicalizer.key(symbol)),
      );
      groups.delete(NONE);
      return groups;
    };
    this.nodes = canonicalizer.nodes;
    this.settled = new Set(rules.map(({ kind, before }) => canonicalizer.fragmentKey(kind, before)));
    this.before = side(before);
    this.after = side(after);
  }

  key(symbol: string): Node {
    return this.#keys.get(symbol) ?? NONE;
  }

  isMatched(key: Node): boolean {
    return this.before.has(key) && this.after.has(key);
  }

  /**
   * The share of the smaller program that the other has too. Any two programs share the C and C++ libraries, so those
   * are left out where there is other C++.
   */
  overlap(): number {
    const isOwn = (key: Node) => this.nodes.kind(key) !== Kind.Identifier && !isStandardLibrary(this.nodes, key);
    const all = [this.before, this.after].map((side) => [...side.keys()]);
    const own = all.map((keys) => keys.filter(isOwn));
    const [before, after] = own.some((keys) => keys.length > 0) ? own : all;
    return before.filter((key) => this.after.has(key)).length / (Math.min(before.length, after.length) || 1);
  }
}
