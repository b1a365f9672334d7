import type { FlowGraph } from "./flow_graph.ts";

/** The loops of a graph, each named by its header: the block that a depth-first walk from the entry comes back to. */
export class Loops {
  /** The edges that close each loop, by header. */
  readonly backEdges = new Map<number, number[]>();
  /** The blocks that the entry leads to, each after its successors unless it closes a loop. */
  readonly postorder: number[] = [];
  readonly #graph: FlowGraph;
  /** When the walk entered each block and when it left it, counted from 1. */
  readonly #entered: number[];
  readonly #left: number[];
  #depths: number[] | undefined;

  constructor(graph: FlowGraph) {
    const entered = this.#entered = new Array<number>(graph.blockCount).fill(0);
    const left = this.#left = entered.slice();
    this.#graph = graph;
    const path = graph.blockCount > 0 ? [0] : [];
    const nextEdge = graph.edgeStarts.slice();
    let clock = entered[0] = 1;
    while (path.length > 0) {
      const block = path.at(-1)!;
      if (nextEdge[block] === graph.edgeStarts[block + 1]) {
        left[block] = ++clock;
        this.postorder.push(path.pop()!);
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
    return (this.#depths ??= this.#findDepths())[block];
  }

  /** Inner loops come first, and each then stands for all of its blocks, so that no block is visited twice. */
  #findDepths(): number[] {
    const { blockCount, sources, incomingEdges: { starts, items } } = this.#graph;
    const entered = this.#entered;
    const left = this.#left;
    const depths = new Array<number>(blockCount).fill(0);
    /** The header of the next loop around each block, and of the outermost found so far. */
    const parents = new Array<number>(blockCount).fill(-1);
    const outermost = parents.slice();
    const standIn = (block: number) => {
      let top = block;
      while (outermost[top] >= 0) top = outermost[top];
      while (block !== top) {
        const next = outermost[block];
        outermost[block] = top;
        block = next;
      }
      return top;
    };
    const headers = [...this.backEdges.keys()].sort((a, b) => entered[b] - entered[a]);
    for (const header of headers) {
      const pending = this.backEdges.get(header)!.map((edge) => sources[edge]);
      for (let source; (source = pending.pop()) !== undefined;) {
        const block = standIn(source);
        if (entered[block] <= entered[header] || left[block] >= left[header]) continue;
        parents[block] = outermost[block] = header;
        for (let at = starts[block]; at < starts[block + 1]; at++) pending.push(sources[items[at]]);
      }
    }
    for (const header of headers.reverse()) depths[header] = (parents[header] < 0 ? 0 : depths[parents[header]]) + 1;
    return depths.map((depth, block) => depth || (parents[block] < 0 ? 0 : depths[parents[block]]));
  }

  isBackEdge(edge: number): boolean {
    const left = this.#left[this.#graph.sources[edge]];
    return left > 0 && this.#left[this.#graph.targets[edge]] >= left;
  }
}
