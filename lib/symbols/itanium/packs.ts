import { Kind, MALFORMED, type Node, type NodeStore, NONE } from "./nodes.ts";

/**
 * The pattern of an `Expansion` once for each item of its packs, or `undefined` if it names no pack that is known.
 * Throws `MALFORMED` when the store outgrows `nodeLimit`.
 */
export function expandPattern(nodes: NodeStore, pattern: Node, nodeLimit: number): Node[] | undefined {
  if (!nodes.holdsPack(pattern)) return undefined;
  let pack = pattern;
  while (nodes.kind(pack) !== Kind.Pack) {
    pack = nodes.holdsPack(nodes.first(pack)) ? nodes.first(pack) : nodes.second(pack);
  }
  const itemsOfPacks = new Map<Node, Node[]>();
  const nothing = nodes.make(Kind.Arguments, NONE);
  return nodes.items(nodes.first(pack)).map((_, index) => {
    if (nodes.size > nodeLimit) throw MALFORMED;
    const done = new Map<Node, Node>();
    const instantiate = (node: Node): Node => {
      if (!nodes.holdsPack(node)) return node;
      return done.get(node) ?? done.set(node, rebuild(node)).get(node)!;
    };
    const rebuild = (node: Node): Node => {
      const kind = nodes.kind(node);
      const first = nodes.first(node);
      if (kind === Kind.List) return nodes.list(nodes.items(node).map(instantiate));
      if (kind === Kind.Pack) return itemsOfPacks.getOrInsertComputed(node, () => nodes.items(first))[index] ?? nothing;
      return nodes.make(kind, instantiate(first), instantiate(nodes.second(node)), nodes.detail(node));
    };
    return instantiate(pattern);
  });
}
