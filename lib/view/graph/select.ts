import type { ViewOptions } from "../render/options.ts";
import { deltaOf, type FlowBlock, type FlowChart, isEntry, largest } from "./flow.ts";
import { findBlock } from "./focus.ts";

/** A function with no more blocks than this is shown whole, cold blocks too. */
const SMALL_FUNCTION = 16;
const FOCUS_BLOCKS = 12;

/** The indexes of the blocks worth showing in full: at most `limit` a side, unless the options say otherwise. */
export function selectBlocks(flow: FlowChart, options: ViewOptions, limit: number): Set<number> {
  const { blocks } = flow;
  const indexes = [...blocks.keys()];
  if (options.all) return new Set(indexes);
  if (options.focus !== undefined) {
    return takeBlocks(flow, neighborhood(flow, findBlock(flow, options.focus)), options.maxBlocks ?? FOCUS_BLOCKS);
  }
  limit = options.maxBlocks ?? limit;
  const all = takeBlocks(flow, indexes, options.maxBlocks ?? SMALL_FUNCTION);
  if (all.size === blocks.length) return all;

  const entries = indexes.filter((index) => isEntry(blocks[index]));
  const weights = blocks.map(weightIn(flow));
  const hot = indexes.filter((index) => weights[index] > 0).sort((a, b) => weights[b] - weights[a]);
  if (hot.length > 0) return takeBlocks(flow, [...entries.slice(0, 1), ...hot], limit);
  const firstChange = blocks.findIndex((block) => block.change);
  return takeBlocks(flow, neighborhood(flow, firstChange >= 0 ? firstChange : entries[0] ?? 0), limit);
}

/** A block's share of the function's cost. In a diff its share of all change counts too, and counts more. */
function weightIn({ blocks, sides }: FlowChart): (block: FlowBlock) => number {
  const cost = largest(sides.map((side) => side.cost)) || 1;
  const change = blocks.reduce((sum, block) => sum + Math.abs(deltaOf(block)), 0) || 1;
  return (block) => largest(block.sides.map((side) => side?.cost)) / cost + 4 * Math.abs(deltaOf(block)) / change;
}

function takeBlocks({ blocks, sides }: FlowChart, candidates: Iterable<number>, limit: number): Set<number> {
  const taken = new Set<number>();
  const room = sides.map(() => limit);
  for (const index of candidates) {
    const present = [...sides.keys()].filter((side) => blocks[index]?.sides[side]);
    if (present.length === 0 || taken.has(index)) continue;
    if (present.some((side) => room[side] < 1)) break;
    taken.add(index);
    for (const side of present) room[side]--;
  }
  return taken;
}

/** The blocks connected to `center`: nearest first, and among those the ones joined by the hottest edges. */
function neighborhood({ blocks, edges }: FlowChart, center: number): Set<number> {
  const neighbors = blocks.map((): number[] => []);
  for (const { from, to } of edges.toSorted((a, b) => largest(b.sides) - largest(a.sides))) {
    neighbors[from].push(to);
    neighbors[to].push(from);
  }
  const found = new Set([center]);
  for (const block of found) for (const neighbor of neighbors[block] ?? []) found.add(neighbor);
  return found;
}
