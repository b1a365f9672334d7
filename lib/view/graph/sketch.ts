import type { ViewOptions } from "../render/options.ts";
import { type CodeSide, deltaOf, type FlowBlock, type FlowChart } from "./flow.ts";
import { findBlock } from "./focus.ts";
import { linksOf, oriented, skippingLinks, strongestLinks } from "./links.ts";
import { ChartNetwork } from "./network.ts";
import type { Link, Panel, SketchNode } from "./nodes.ts";
import { foldRegions } from "./regions.ts";
import { selectBlocks } from "./select.ts";

/** What is drawn of a chart: few enough nodes and links to lay out quickly, and to read. */
export interface Sketch {
  flow: FlowChart;
  nodes: SketchNode[];
  /** By side. Sides that are alike share one, so that paired blocks stand at the same place in both. */
  panels: Panel[];
  /** The number of blocks that have no node to themselves. */
  foldedBlocks: number;
  /** The number of links left out for being faint. */
  omittedLinks: number;
}

// These were chosen by eye, on the hot functions of Lua, SQLite, CPython and LLVM.
const DRAWN_BLOCKS = 20;
const DRAWN_BLOCKS_IN_DIFF = 16;
const FEWEST_REGIONS = 6;
const LINKS_PER_NODE = 1.6;
/** A diff with more blocks than this shows no instructions for those in which nothing of note changed. */
const FULL_DIFF_BLOCKS = 6;
/** With fewer of the nodes paired, one layout for both sides would leave each of them half empty. */
const SHARED_PANEL_PAIRS = 0.6;

export function sketchOf(flow: FlowChart, options: ViewOptions): Sketch {
  const network = new ChartNetwork(flow);
  const shown = selectBlocks(flow, options, flow.sides.length > 1 ? DRAWN_BLOCKS_IN_DIFF : DRAWN_BLOCKS);
  const focus = options.focus === undefined ? -1 : findBlock(flow, options.focus);
  const mayAbridge = focus < 0 && !options.all && shown.size > FULL_DIFF_BLOCKS;
  const noteworthy = new Set(mayAbridge ? [...shown].filter((index) => isNoteworthy(flow.blocks[index])) : []);

  const nodeOf = new Map<number, SketchNode>();
  const nodeFor = (kind: SketchNode["kind"], indexes: number[]): SketchNode => {
    const blocks = indexes.map((index) => flow.blocks[index]);
    const sides = flow.sides.map((_, side) => blocks.some((block) => block.sides[side]));
    return { kind, blocks, sides, focused: indexes.includes(focus) };
  };
  for (const index of [...shown].sort((a, b) => a - b)) {
    nodeOf.set(index, nodeFor(noteworthy.size > 0 && !noteworthy.has(index) ? "brief" : "block", [index]));
  }
  const regionCount = Math.min(Math.max(FEWEST_REGIONS, shown.size >> 1), options.maxBlocks ?? Infinity);
  const regions = foldRegions(network, shown).slice(0, regionCount);
  for (const region of regions) {
    const node = nodeFor(region.length === 1 ? "brief" : "region", region);
    for (const index of region) nodeOf.set(index, node);
  }
  const rest = [...flow.blocks.keys()].filter((index) => !nodeOf.has(index));
  const jumps = network.incoming[network.dispatch];
  if (jumps.length > 0) {
    const sides = flow.sides.map((_, side) => jumps.some((edge) => edge.sides[side] !== undefined));
    nodeOf.set(network.dispatch, { kind: "dispatch", blocks: [], sides });
  }

  const nodes = [...new Set(nodeOf.values())];
  const links = linksOf(network, nodeOf);
  const kept = shown.size === flow.blocks.length ? links : strongestLinks(links, nodes.length * LINKS_PER_NODE);
  const paths = rest.length > 0 ? skippingLinks(network, nodeOf, kept) : [];
  if (rest.length > 0) nodes.push(nodeFor("rest", rest));
  return {
    flow,
    nodes,
    panels: panelsOf([...flow.sides.keys()], nodes, [...kept, ...paths]),
    foldedBlocks: flow.blocks.length - shown.size - regions.filter((region) => region.length === 1).length,
    omittedLinks: links.length - kept.length,
  };
}

function panelsOf(sides: number[], nodes: SketchNode[], links: Link[]): Panel[] {
  const panelOf = (sides: number[]): Panel => {
    const own = nodes.filter((node) => sides.some((side) => node.sides[side]));
    return {
      sides,
      nodes: own,
      links: oriented(own, links.filter((link) => sides.some((side) => link.sides[side] !== undefined))),
    };
  };
  const paired = nodes.filter((node) => node.sides.every(Boolean));
  const shared = paired.length >= SHARED_PANEL_PAIRS * nodes.length ? panelOf(sides) : undefined;
  return sides.map((side) => shared ?? panelOf([side]));
}

function isNoteworthy(block: FlowBlock): boolean {
  if (deltaOf(block) !== 0) return true;
  if (block.change !== "changed") return block.change !== undefined;
  // One more variable can change the registers of a whole function, which is seldom what the reader is looking for.
  const withoutRegisters = (own: CodeSide | undefined) => own?.text.replace(/%\w+|\b[wxvqds]\d+\b/g, "");
  return block.code().some(({ change, sides }) => change && withoutRegisters(sides[0]) !== withoutRegisters(sides[1]));
}
