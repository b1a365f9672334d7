import type { FlowGraph } from "./flow_graph.ts";

/** The loops of a graph, each named by its header: the block that a depth-first walk from the entry comes back to. */
export class Loops {
  /** The edges that close each loop, by header. */
  readonly backEdges = new Map<number, number[]>();
  readonly #graph: FlowGraph;
  /** When the walk entered each block and when it left it, counted from 1. */
  readonly #entered: Int32Array;
  readonly #left: Int32Array;
  #depths: Int32Array | undefined;

  constructor(graph: FlowGraph) {
    const entered = this.#entered = new Int32Array(graph.blockCount);
    const left = this.#left = new Int32Array(graph.blockCount);
    this.#graph = graph;
    const path = graph.blockCount > 0 ? [0] : [];
    const nextEdge = graph.edgeStarts.slice();
    let clock = entered[0] = 1;
    while (path.length > 0) {
      const block = path.at(-1)!;
      if (nextEdge[block] === graph.edgeStarts[block + 1]) {
        left[path.pop()!] = ++clock;
        continue;
      }
      const edge = nextEdge[block]++;
      const target = graph.targets[edge];
      if (entered[target] === 0) {
        entered[target] = ++clock;
        path.push(target);
      } else if (left[target] === 0) this.backEdges.getOrInsert(target, []).push(edge);
    }
  }

  /** A loop's blocks, with those of the loops inside it. */
  body(header: number): Set<number> {
    const graph = this.#graph;
    const body = new Set([header]);
    for (const edge of this.backEdges.get(header) ?? []) body.add(graph.sources[edge]);
    for (const block of body) {
      for (const edge of block === header ? [] : graph.incoming(block)) {
        const source = graph.sources[edge];
        // A loop with a second way in must not swallow the code before it.
        if (this.#entered[source] > this.#entered[header] && this.#left[source] < this.#left[header]) body.add(source);
      }
    }
    return body;
  }

  /** In how many loops a block lies. */
  depth(block: number): number {
    if (!this.#depths) {
      this.#depths = new Int32Array(this.#graph.blockCount);
      for (const header of this.backEdges.keys()) for (const member of this.body(header)) this.#depths[member]++;
    }
    return this.#depths[block];
  }

  isBackEdge(edge: number): boolean {
    const left = this.#left[this.#graph.sources[edge]];
    return left > 0 && this.#left[this.#graph.targets[edge]] >= left;
  }
}
