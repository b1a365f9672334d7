import type { ViewOptions } from "../options.ts";
import { deltaOf, type FlowBlock, type FlowChart, type FlowEdge, largest } from "./flow.ts";
import { backEdges } from "./loops.ts";
import { findBlock, selectBlocks } from "./select.ts";

/** What is drawn of a flow: few enough nodes and links to lay out quickly, and to read. */
export interface Sketch {
  flow: FlowChart;
  nodes: SketchNode[];
  links: Link[];
  /** The number of blocks that have no node to themselves. */
  foldedBlocks: number;
  /** The number of links left out for being faint. */
  omittedLinks: number;
}

export interface SketchNode {
  /**
   * A `brief` block has no instructions. A `region` is folded blocks, and `rest` is those that lie apart from what is
   * shown. A `dispatch` joins the many indirect jumps of a threaded interpreter to their many targets.
   */
  kind: "block" | "brief" | "region" | "rest" | "dispatch";
  blocks: FlowBlock[];
  startsLoop?: boolean;
  focused?: boolean;
}

export interface Link {
  from: SketchNode;
  to: SketchNode;
  /** The count on each side that has the link. */
  sides: (number | undefined)[];
  /** On each side where the link is one of a block's several ways out: how likely it is. */
  probabilities: (number | undefined)[];
  back: boolean;
  exception: boolean;
}

// These were chosen by eye, on the hot functions of Lua, SQLite, CPython and LLVM.
const DRAWN_BLOCKS = 28;
const REGIONS_PER_BLOCK = 0.5;
const LINKS_PER_NODE = 1.7;
/** An edge holds two folded blocks together if it carries this much of the hotter one's count. */
const BINDING_SHARE = 0.2;
/** A diff with more blocks than this shows no instructions for those in which nothing changed. */
const FULL_DIFF_BLOCKS = 6;

export function sketchOf(flow: FlowChart, options: ViewOptions): Sketch {
  const shown = selectBlocks(flow, options, DRAWN_BLOCKS);
  const focus = options.focus === undefined ? -1 : findBlock(flow, options.focus);
  const abridged = focus < 0 && !options.all && shown.size > FULL_DIFF_BLOCKS && flow.blocks.some(differs);
  const nodeOf = new Map<number, SketchNode>();
  for (const index of [...shown].sort((a, b) => a - b)) {
    const block = flow.blocks[index];
    const kind = abridged && !differs(block) ? "brief" : "block";
    nodeOf.set(index, { kind, blocks: [block], focused: index === focus });
  }

  const dispatched = dispatchEdges(flow);
  const regions = foldRegions(flow, shown, dispatched);
  for (const region of regions) {
    const blocks = region.map((index) => flow.blocks[index]);
    const node: SketchNode = { kind: blocks.length === 1 ? "brief" : "region", blocks };
    for (const index of region) nodeOf.set(index, node);
  }
  const links = linksOf(flow, nodeOf, dispatched);
  const nodes = [...new Set([...nodeOf.values(), ...links.flatMap(({ from, to }) => [from, to])])];
  const kept = options.all || shown.size === flow.blocks.length ? links : strongest(links, nodes.length);

  const rest = flow.blocks.filter((_, index) => !nodeOf.has(index));
  if (rest.length > 0) nodes.push({ kind: "rest", blocks: rest });
  const foldedBlocks = flow.blocks.length - shown.size - regions.filter((region) => region.length === 1).length;
  return { flow, nodes, links: kept, foldedBlocks, omittedLinks: links.length - kept.length };
}

/** Whether any of the node's blocks is on that side. */
export function isOnSide({ kind, blocks }: SketchNode, side: number, links: readonly Link[]): boolean {
  if (kind !== "dispatch") return blocks.some((block) => block.sides[side]);
  return links.some(({ from, to, sides }) => sides[side] !== undefined && (from.kind === kind || to.kind === kind));
}

function differs(block: FlowBlock): boolean {
  return block.change !== undefined || deltaOf(block) !== 0;
}

/** The edges of indirect jumps that share their targets with other such jumps, where there are enough to be a mesh. */
function dispatchEdges({ edges }: FlowChart): Set<FlowEdge> {
  const indirect = edges.filter((edge) => edge.kind === "indirect");
  const sources = Map.groupBy(indirect, (edge) => edge.to);
  const meshed = new Set(indirect.filter((edge) => sources.get(edge.to)!.length >= 3).map((edge) => edge.from));
  return new Set(indirect.filter((edge) => meshed.has(edge.from)));
}

/** Groups the blocks that are not shown, and returns the groups that are tied most closely to those that are. */
function foldRegions(flow: FlowChart, shown: Set<number>, dispatched: Set<FlowEdge>): number[][] {
  const heats = flow.blocks.map(({ sides }) => largest(sides.map((side) => side?.count)));
  const strength = ({ from, to, sides }: FlowEdge) =>
    flow.counted === "edges" ? largest(sides) : Math.min(heats[from], heats[to]);
  const edges = flow.edges.filter((edge) => !dispatched.has(edge));

  const leaders = flow.blocks.map((_, index) => index);
  const leaderOf = (index: number) => {
    while (leaders[index] !== index) index = leaders[index] = leaders[leaders[index]];
    return index;
  };
  // Samples miss short blocks, so a block without any may well lie on the hot path between two that are shown.
  const entered = new Set(edges.filter(({ from }) => shown.has(from)).map(({ to }) => to));
  const bridges = new Set(edges.filter(({ from, to }) => entered.has(from) && shown.has(to)).map(({ from }) => from));
  const standsAlone = (index: number) => shown.has(index) || (flow.counted === "samples" && bridges.has(index));
  for (const edge of edges) {
    if (standsAlone(edge.from) || standsAlone(edge.to)) continue;
    const binds = strength(edge) >= BINDING_SHARE * Math.max(heats[edge.from], heats[edge.to]);
    if (binds) leaders[leaderOf(edge.from)] = leaderOf(edge.to);
  }

  const ties = new Map<number, number>();
  for (const edge of edges) {
    if (shown.has(edge.from) === shown.has(edge.to)) continue;
    const folded = shown.has(edge.from) ? edge.to : edge.from, leader = leaderOf(folded);
    ties.set(leader, (ties.get(leader) ?? 0) + strength(edge) + Number(bridges.has(folded)));
  }
  const members = Map.groupBy(flow.blocks.keys(), leaderOf);
  return [...ties].sort(([, a], [, b]) => b - a)
    .slice(0, Math.ceil(Math.max(shown.size, DRAWN_BLOCKS / 2) * REGIONS_PER_BLOCK))
    .map(([leader]) => members.get(leader)!);
}

function linksOf(flow: FlowChart, nodeOf: Map<number, SketchNode>, dispatched: Set<FlowEdge>): Link[] {
  const back = backEdges({ ...flow, edges: flow.edges.filter((edge) => !dispatched.has(edge)) });
  const dispatch: SketchNode = { kind: "dispatch", blocks: [] };
  const waysOut = Map.groupBy(flow.edges.filter((edge) => edge.kind !== "exception"), (edge) => edge.from);
  const totalsOut = new Map(Array.from(waysOut, ([from, edges]) => [
    from,
    flow.sides.map((_, side) => {
      const counts = edges.flatMap((edge) => edge.sides[side] ?? []);
      return counts.length > 1 ? counts.reduce((sum, count) => sum + count) : 0;
    }),
  ]));

  const links = new Map<SketchNode, Map<SketchNode, Link>>();
  const add = (from: SketchNode | undefined, to: SketchNode | undefined, edge: FlowEdge) => {
    if (!from || !to || (from === to && from.kind === "region")) return;
    const link = links.getOrInsertComputed(from, () => new Map())
      .getOrInsertComputed(to, () => ({ from, to, sides: [], probabilities: [], back: false, exception: true }));
    link.exception &&= edge.kind === "exception";
    if (back.has(edge) && to.kind !== "region") link.back = to.startsLoop = true;
    edge.sides.forEach((count, side) => {
      if (count === undefined) return;
      const sum = link.sides[side] = (link.sides[side] ?? 0) + count, total = totalsOut.get(edge.from)?.[side] ?? 0;
      if (total > 0 && from.blocks.length === 1 && to !== dispatch) link.probabilities[side] = sum / total;
    });
  };
  for (const edge of flow.edges) {
    const from = nodeOf.get(edge.from), to = nodeOf.get(edge.to);
    if (dispatched.has(edge)) {
      add(from, dispatch, edge);
      add(dispatch, to, edge);
    } else add(from, to, edge);
  }
  return [...links.values()].flatMap((targets) => [...targets.values()]);
}

/** Keeps each node's strongest way in and way out, and then the strongest of the other links. */
function strongest(links: Link[], nodeCount: number): Link[] {
  const folded = ({ from, to }: Link) => Number(from.kind === "region") + Number(to.kind === "region");
  const ranked = links.toSorted((a, b) => largest(b.sides) - largest(a.sides) || folded(a) - folded(b));
  const kept = new Set([
    ...Map.groupBy(ranked, (link) => link.from).values().map(([first]) => first),
    ...Map.groupBy(ranked, (link) => link.to).values().map(([first]) => first),
  ]);
  for (const link of ranked) if (kept.size < nodeCount * LINKS_PER_NODE) kept.add(link);
  return links.filter((link) => kept.has(link));
}
