import type { ChartNetwork } from "./network.ts";

/** An edge holds two folded blocks together if it carries this much of the hotter one's count. */
const BINDING_SHARE = 0.2;

/**
 * Groups the blocks that are not shown into regions that run together, or that never run. Returns those that touch
 * what is shown, the most strongly tied first.
 */
export function foldRegions(network: ChartNetwork, shown: ReadonlySet<number>): number[][] {
  const { edges, heats, dispatch } = network;
  const leaders = heats.map((_, index) => index);
  const leaderOf = (index: number) => {
    while (leaders[index] !== index) index = leaders[index] = leaders[leaders[index]];
    return index;
  };
  const isFolded = (index: number) => index !== dispatch && !shown.has(index);
  for (const edge of edges) {
    const binds = network.strength(edge) >= BINDING_SHARE * Math.max(heats[edge.from], heats[edge.to]);
    if (binds && isFolded(edge.from) && isFolded(edge.to)) leaders[leaderOf(edge.from)] = leaderOf(edge.to);
  }

  const ties = new Map<number, number>();
  for (const edge of edges) {
    for (const [inner, outer] of [[edge.from, edge.to], [edge.to, edge.from]]) {
      if (!shown.has(inner) || !isFolded(outer)) continue;
      ties.set(leaderOf(outer), (ties.get(leaderOf(outer)) ?? 0) + network.strength(edge));
    }
  }
  const members = Map.groupBy(heats.keys(), leaderOf);
  return [...ties].sort(([, a], [, b]) => b - a).map(([leader]) => members.get(leader)!);
}
