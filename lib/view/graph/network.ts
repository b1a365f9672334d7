import { type FlowChart, type FlowEdge, isEntry, largest } from "./flow.ts";

/**
 * A chart's edges, ready to be walked. In a threaded interpreter every handler can jump to every other: such a mesh
 * is routed through one extra vertex, the dispatch, so that it has as many edges as it has handlers.
 */
export class ChartNetwork {
  /** The index of the extra vertex, which follows the blocks'. */
  readonly dispatch: number;
  /** Strongest first, as are the edges of each vertex. */
  readonly edges: readonly FlowEdge[];
  readonly outgoing: readonly FlowEdge[][];
  readonly incoming: readonly FlowEdge[][];
  /** The larger of each vertex's counts. */
  readonly heats: readonly number[];
  readonly #flow: FlowChart;

  constructor(flow: FlowChart) {
    const heats = flow.blocks.map(({ sides }) => largest(sides.map((side) => side?.count)));
    this.#flow = flow;
    this.dispatch = flow.blocks.length;
    this.heats = [...heats, largest(heats)];
    this.edges = withDispatch(flow.edges, this.dispatch).map((edge) => ({ edge, strength: this.strength(edge) }))
      .sort((a, b) => b.strength - a.strength).map(({ edge }) => edge);
    this.outgoing = this.heats.map(() => []);
    this.incoming = this.heats.map(() => []);
    for (const edge of this.edges) {
      this.outgoing[edge.from].push(edge);
      this.incoming[edge.to].push(edge);
    }
  }

  /** An edge's count or, where there are only samples, a guess from those of its ends. */
  strength({ from, to, sides }: FlowEdge): number {
    return this.#flow.counted === "edges" ? largest(sides) : Math.min(this.heats[from], this.heats[to]);
  }

  /** On each side, the edges that close a loop. Where a loop has several ways in, the one most used is its head. */
  backEdges(): Set<FlowEdge>[] {
    const vertices = [...this.#flow.blocks.keys()];
    const entries = vertices.filter((index) => isEntry(this.#flow.blocks[index]));
    return this.#flow.sides.map((_, side) => {
      const outgoing = (vertex: number) => this.outgoing[vertex].filter((edge) => edge.sides[side] !== undefined);
      return retreatingEdges([...entries, ...vertices], outgoing);
    });
  }
}

/** The edges that lead back to a vertex that is still open in a depth-first walk. Without them there is no cycle. */
export function retreatingEdges<Vertex, Edge extends { to: Vertex }>(
  roots: Iterable<Vertex>,
  outgoing: (vertex: Vertex) => readonly Edge[],
): Set<Edge> {
  const isOpen = new Map<Vertex, boolean>();
  const retreating = new Set<Edge>();
  const path: { vertex: Vertex; edges: Iterator<Edge> }[] = [];
  const enter = (vertex: Vertex) => {
    isOpen.set(vertex, true);
    path.push({ vertex, edges: outgoing(vertex).values() });
  };
  for (const root of roots) {
    if (!isOpen.has(root)) enter(root);
    while (path.length > 0) {
      const { done, value: edge } = path.at(-1)!.edges.next();
      if (done) isOpen.set(path.pop()!.vertex, false);
      else if (isOpen.get(edge.to)) retreating.add(edge);
      else if (!isOpen.has(edge.to)) enter(edge.to);
    }
  }
  return retreating;
}

/** Indirect jumps are a mesh when this many of them share a target. */
const MESH_SOURCES = 3;

function withDispatch(edges: readonly FlowEdge[], dispatch: number): FlowEdge[] {
  const byTarget = Map.groupBy(edges.filter((edge) => edge.kind === "indirect"), (edge) => edge.to);
  const meshed = new Set<number>();
  for (const sharing of byTarget.values()) {
    if (sharing.length >= MESH_SOURCES) { for (const { from } of sharing) meshed.add(from); }
  }
  const isMeshed = ({ kind, from }: FlowEdge) => kind === "indirect" && meshed.has(from);
  const mesh = edges.filter(isMeshed);
  const merged = (from: number, to: number, parts: FlowEdge[]): FlowEdge => (
    { from, to, kind: "indirect", sides: parts.map((edge) => edge.sides).reduce(addSides) }
  );
  return [
    ...edges.filter((edge) => !isMeshed(edge)),
    ...Array.from(Map.groupBy(mesh, (edge) => edge.from), ([from, parts]) => merged(from, dispatch, parts)),
    ...Array.from(Map.groupBy(mesh, (edge) => edge.to), ([to, parts]) => merged(dispatch, to, parts)),
  ];
}

/** Adds counts side by side. A side that both lack stays lacking. */
export function addSides(a: FlowEdge["sides"], b: FlowEdge["sides"]): FlowEdge["sides"] {
  return b.map((count, side) => count === undefined ? a[side] : count + (a[side] ?? 0));
}
