import { type FlowChart, type FlowEdge, isEntry, largest } from "./flow.ts";

/**
 * The edges that close a loop: those that lead back to a block still open in a depth-first walk from the entries. The
 * walk takes the hottest edge first, so where a loop has several ways in, the one most used is its head.
 */
export function backEdges({ blocks, edges }: FlowChart): Set<FlowEdge> {
  const coldestFirst = edges.toSorted((a, b) => largest(a.sides) - largest(b.sides) || b.to - a.to);
  const unwalked = Map.groupBy(coldestFirst, (edge) => edge.from);
  const seen = new Set<number>(), open = new Set<number>(), back = new Set<FlowEdge>();
  const indexes = [...blocks.keys()];
  for (const root of [...indexes.filter((index) => isEntry(blocks[index])), ...indexes]) {
    const path = seen.has(root) ? [] : [root];
    while (path.length > 0) {
      const block = path.at(-1)!;
      seen.add(block);
      open.add(block);
      const edge = unwalked.get(block)?.pop();
      if (!edge) open.delete(path.pop()!);
      else if (open.has(edge.to)) back.add(edge);
      else if (!seen.has(edge.to)) path.push(edge.to);
    }
  }
  return back;
}
