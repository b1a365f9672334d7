import { largest } from "./flow.ts";
import type { Link, SketchNode } from "./nodes.ts";
import type { Graphviz } from "./scene.ts";

export interface Size {
  width: number;
  height: number;
}

const POINTS_PER_INCH = 72;
/** A wider fan of targets, as under a jump table, is wrapped into rows. */
const FAN_WIDTH = 1000;
/** Past this many links, Graphviz's search for the best order and positions is cut short. */
const LARGE_GRAPH = 300;

/** Taken out while it works: one that an interrupt stopped is not used again. */
let idleGraphviz: Graphviz | undefined;

export async function withGraphviz<Result>(use: (graphviz: Graphviz) => Result): Promise<Result> {
  const graphviz = idleGraphviz ?? await (await import("npm:@viz-js/viz@3.31.0")).instance();
  idleGraphviz = undefined;
  const result = use(graphviz);
  idleGraphviz = graphviz;
  return result;
}

/** The module itself, for a page that lays out graphs as they are asked for. It declares the function `instance`. */
export async function graphvizSource(): Promise<string> {
  return (await import("npm:@viz-js/viz@3.31.0", { with: { type: "text" } })).default;
}

/**
 * Asks Graphviz to place boxes of given sizes. It never sees a name: nodes and links go by their indexes, and the text
 * is drawn by us, afterwards.
 */
export function layoutRequest(sizes: Map<SketchNode, Size>, labels: Map<Link, Size>, sideCount: number): string {
  const nodes = [...sizes.keys()];
  const links = [...labels.keys()];
  const ids = new Map(nodes.map((node, index) => [node, index]));
  const lengths = wrapFans(
    links.filter((link) => !link.upward),
    (node) => sizes.get(node)!.width,
    FAN_WIDTH / sideCount,
  );
  const hottest = largest(links.map((link) => link.strength));
  return [
    'digraph { nodesep=0.14 ranksep=0.2 node [shape=box fixedsize=true label=""] edge [arrowsize=0.8]',
    links.length > LARGE_GRAPH ? "nslimit=1 nslimit1=1 mclimit=0.1 splines=polyline" : "",
    ...Array.from(sizes, ([node, { width, height }]) => {
      return `${ids.get(node)} [width=${inches(width)} height=${inches(height)}]`;
    }),
    ...Array.from(labels, ([link, label], index) => {
      // Left to break cycles itself, Graphviz may put a loop's body above its head.
      const [tail, head] = link.upward ? [link.to, link.from] : [link.from, link.to];
      // A heavy edge is drawn short and straight, so the hot path reads as one column.
      // A fan's links weigh a little more, or its targets would float between the rows.
      const weight = link.upward ? 1 : weightOf(link.strength, hottest) + Number(lengths.has(link));
      return `${ids.get(tail)} -> ${ids.get(head)} [id=${index} weight=${weight} minlen=${lengths.get(link) ?? 1}` +
        `${link.upward ? " dir=back" : ""}${label.height > 0 ? ` label=<${placeholder(label)}>` : ""}]`;
    }),
    "}",
  ].join("\n");
}

function inches(points: number): string {
  return (points / POINTS_PER_INCH).toFixed(2);
}

function weightOf(count: number, hottest: number): number {
  return count === 0 && hottest > 0 ? 1 : 6 + Math.round(20 * Math.sqrt(count / hottest || 0));
}

/** The number of ranks that each link spans. */
function wrapFans(links: readonly Link[], widthOf: (node: SketchNode) => number, width: number): Map<Link, number> {
  const lengths = new Map<Link, number>();
  for (const fan of Map.groupBy(links, (link) => link.from).values()) {
    if (fan.length < 3) continue;
    // Each link that passes a row takes room in it, so a large fan gets wider rows.
    const rowWidth = width * Math.max(1, Math.sqrt(fan.length / 12));
    let row = 1;
    let used = 0;
    for (const link of fan) {
      if (used > 0 && used + widthOf(link.to) > rowWidth) [row, used] = [row + 1, 0];
      used += widthOf(link.to);
      lengths.set(link, row);
    }
  }
  return lengths;
}

function placeholder({ width, height }: Size): string {
  return `<table border="0" fixedsize="true" width="${Math.ceil(width)}" height="${height}"><tr><td></td></tr></table>`;
}
