import type { FlowGraph } from "../binary/flow_graph.ts";

export interface Loops {
  /** In how many loops each block lies. */
  depths: Int32Array;
  /** By edge: 1 if it closes a loop. */
  isBackEdge: Uint8Array;
}

/** Finds loops by depth-first search. One with several ways in counts from where the search entered it. */
export function findLoops(graph: FlowGraph): Loops {
  const { blockCount, edgeStarts, sources, targets } = graph, isBackEdge = new Uint8Array(graph.edgeCount);
  const opened = new Int32Array(blockCount), closed = new Int32Array(blockCount), nextEdge = edgeStarts.slice();
  const latches = new Map<number, number[]>(), path = [0];
  for (let time = opened[0] = 1; path.length > 0;) {
    const block = path.at(-1)!, edge = nextEdge[block]++, target = targets[edge];
    if (edge >= edgeStarts[block + 1]) closed[path.pop()!] = ++time;
    else if (opened[target] === 0) {
      opened[target] = ++time;
      path.push(target);
    } else if (closed[target] === 0) {
      isBackEdge[edge] = 1;
      latches.getOrInsert(target, []).push(block);
    }
  }
  const depths = new Int32Array(blockCount), lastHeader = new Int32Array(blockCount).fill(-1);
  for (const [header, pending] of latches) {
    lastHeader[header] = header;
    depths[header]++;
    for (let block; (block = pending.pop()) !== undefined;) {
      if (lastHeader[block] === header || opened[block] < opened[header] || closed[block] > closed[header]) continue;
      lastHeader[block] = header;
      depths[block]++;
      for (const edge of graph.incoming(block)) pending.push(sources[edge]);
    }
  }
  return { depths, isBackEdge };
}
