import { type FlowEdge, isEntry } from "./flow.ts";
import { addSides, type ChartNetwork, retreatingEdges } from "./network.ts";
import type { Link, SketchNode } from "./nodes.ts";

/** The node that each vertex is drawn in, if any. */
export type NodeOf = ReadonlyMap<number, SketchNode>;

/** The links between the nodes, strongest first. */
export function linksOf(network: ChartNetwork, nodeOf: NodeOf): Link[] {
  const back = network.backEdges();
  const links: Link[] = [];
  const drawn = network.edges.filter(({ from, to }) => nodeOf.has(from) && nodeOf.has(to));
  for (const [from, leaving] of Map.groupBy(drawn, (edge) => nodeOf.get(edge.from)!)) {
    const isSingle = from.kind !== "region";
    const totals = isSingle ? branchTotals(network.outgoing[leaving[0].from]) : [];
    for (const [to, edges] of Map.groupBy(leaving, (edge) => nodeOf.get(edge.to)!)) {
      if (from === to && !isSingle) continue;
      const sides = edges.map((edge) => edge.sides).reduce(addSides);
      links.push({
        from,
        to,
        sides,
        probabilities: sides.map((count, side) =>
          count !== undefined && totals[side] ? count / totals[side] : undefined
        ),
        strength: edges.reduce((sum, edge) => sum + network.strength(edge), 0),
        back: edges.some((edge) => back.some((own) => own.has(edge))),
        exception: edges.every((edge) => edge.kind === "exception"),
        upward: false,
        skips: 0,
      });
    }
  }
  const folded = ({ from, to }: Link) => Number(from.kind === "region") + Number(to.kind === "region");
  return links.sort((a, b) => b.strength - a.strength || folded(a) - folded(b));
}

/** Keeps each node's strongest way in and way out on each side, and then the strongest of the others up to `limit`. */
export function strongestLinks(links: readonly Link[], limit: number): Link[] {
  const kept = new Set<Link>();
  for (const side of links[0]?.sides.keys() ?? []) {
    const own = links.filter((link) => link.sides[side] !== undefined);
    for (const [first] of Map.groupBy(own, (link) => link.from).values()) kept.add(first);
    for (const [first] of Map.groupBy(own.filter((link) => !link.back), (link) => link.to).values()) kept.add(first);
  }
  for (const link of links) if (kept.size < limit) kept.add(link);
  return links.filter((link) => kept.has(link));
}

/**
 * Folding can leave a node with no way in, or none out, on some side. Each such node is joined to the nearest drawn
 * one by a link that skips the blocks between.
 */
export function skippingLinks(network: ChartNetwork, nodeOf: NodeOf, links: readonly Link[]): Link[] {
  const added: Link[] = [];
  for (const [node, vertices] of Map.groupBy(nodeOf.keys(), (vertex) => nodeOf.get(vertex)!)) {
    for (const [near, far] of [["to", "from"], ["from", "to"]] as const) {
      node.sides.forEach((isPresent, side) => {
        const joins = (link: Link) =>
          link[near] === node && link[far] !== node && link.sides[side] !== undefined && !(near === "to" && link.back);
        if (!isPresent || links.some(joins) || added.some(joins)) return;
        const path = nearestDrawn(network, nodeOf, vertices, far, side);
        if (!path) return;
        const [from, to] = near === "to" ? [path.node, node] : [node, path.node];
        const twin = added.find((link) => link.from === from && link.to === to);
        const sides = node.sides.map((_, own) => own === side ? 0 : twin?.sides[own]);
        if (twin) twin.sides = sides;
        else {added.push({
            from,
            to,
            sides,
            probabilities: [],
            strength: 0,
            back: false,
            upward: false,
            exception: false,
            skips: path.skips,
          });}
      });
    }
  }
  return added;
}

/** Marks the links that lead up, so that the entry is on top. Only those are drawn as closing a loop. */
export function oriented(nodes: readonly SketchNode[], links: readonly Link[]): Link[] {
  const leaving = Map.groupBy(links, (link) => link.from);
  const roots = [...nodes.filter((node) => node.blocks.some(isEntry)), ...nodes];
  const closing = retreatingEdges(roots, (node) => leaving.get(node) ?? []);
  return links.map((link) => (
    { ...link, back: link.back && closing.has(link), upward: closing.has(link) && link.from !== link.to }
  ));
}

/** Searches breadth first through blocks that are not drawn, along edges that were taken if any of those lead there. */
function nearestDrawn(
  network: ChartNetwork,
  nodeOf: NodeOf,
  starts: readonly number[],
  toward: "from" | "to",
  side: number,
) {
  for (const least of [Number.MIN_VALUE, 0]) {
    const skipped = new Map(starts.map((vertex) => [vertex, 0]));
    for (const [vertex, skips] of skipped) {
      for (const edge of (toward === "to" ? network.outgoing : network.incoming)[vertex]) {
        const next = edge[toward];
        const node = nodeOf.get(next);
        if (skipped.has(next) || edge.sides[side] === undefined || network.strength(edge) < least) continue;
        if (node && skips > 0) return { node, skips };
        if (!node) skipped.set(next, skips + 1);
      }
    }
  }
  return undefined;
}

/** On each side, the count of all that left a vertex; 0 where it has only one way out. */
function branchTotals(outgoing: readonly FlowEdge[]): number[] {
  const ways = outgoing.filter((edge) => edge.kind !== "exception");
  return (ways[0]?.sides ?? []).map((_, side) => {
    const counts = ways.flatMap((edge) => edge.sides[side] ?? []);
    return counts.length > 1 ? counts.reduce((sum, count) => sum + count) : 0;
  });
}
