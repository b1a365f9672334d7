import { type Span, styleOfDelta } from "../render/document.ts";

/**
 * A function's control flow as the graphs and listings need it. It has one side for a binary or a run, and two for a
 * diff, where paired blocks are one block. Each `sides` list has a place for each side, empty where that side lacks it.
 */
export interface FlowChart {
  name: string;
  sides: readonly FlowSide[];
  /** What the profile counted: edges and so executions, or samples alone, or nothing without a profile. */
  counted: "edges" | "samples" | "nothing";
  /** Whether it is a function that only the old build has, so that all of its cost was saved. */
  isRemoved?: boolean;
  /** The unit of costs. */
  unit: string;
  /** In the order of a listing. */
  blocks: readonly FlowBlock[];
  edges: readonly FlowEdge[];
}

export interface FlowSide {
  title: string;
  cost: number;
}

export type CodeChange = "changed" | "added" | "removed";

export interface FlowBlock {
  label: string;
  /** The labels of the other blocks that it stands for: its partner, and the rest of a chain. */
  aliases?: readonly string[];
  /** In a diff of sampled runs, the least and the most that its true change may be. */
  interval?: readonly [number, number];
  change?: CodeChange;
  sides: readonly (BlockSide | undefined)[];
  /** Formatting is slow, so it is done only for the blocks that are shown. */
  code(): readonly CodeLine[];
}

export interface BlockSide {
  address: bigint;
  size: number;
  /** Executions or samples, by what the flow counted. */
  count: number;
  cost: number;
  /** Such as "entry" and "landing pad". */
  roles: readonly string[];
}

/** One instruction, beside its partner on the other side. */
export interface CodeLine {
  change?: CodeChange;
  sides: readonly (CodeSide | undefined)[];
}

export interface CodeSide {
  address: bigint;
  text: string;
  samples?: number;
  /** `foreign` is for a line that was inlined from another file than the function's. */
  source?: { file: string; line: number; text?: string; foreign: boolean };
}

/** `from` and `to` index the flow's blocks. A count is 0 where edges were not counted. */
export interface FlowEdge {
  from: number;
  to: number;
  /** No profile counts the way from a call to its landing pad. */
  kind: "direct" | "indirect" | "exception";
  sides: readonly (number | undefined)[];
}

/** The sign that stands beside a change's colour. */
export const CHANGE_SIGNS = { changed: "~", added: "+", removed: "-" } as const;
export const CHANGE_STYLES = { changed: "changed", added: "worse", removed: "better" } as const;

/** The change of a block's cost; 0 unless the flow is a diff. */
export function deltaOf({ sides }: FlowBlock): number {
  return sides.length < 2 ? 0 : (sides[1]?.cost ?? 0) - (sides[0]?.cost ?? 0);
}

/** The change of some blocks together, with a tilde and no colour where chance could explain it. */
export function changeOf(blocks: readonly FlowBlock[], format: (delta: number) => string): Span | undefined {
  const delta = blocks.reduce((sum, block) => sum + deltaOf(block), 0);
  if (delta === 0) return undefined;
  // The errors of different blocks are taken to be independent.
  const variance = blocks.reduce(
    (sum, block) => sum + (block.interval ? block.interval[delta > 0 ? 0 : 1] - deltaOf(block) : 0) ** 2,
    0,
  );
  const isNoise = delta ** 2 <= variance;
  return isNoise ? { text: `~${format(delta)}`, style: "dim" } : { text: format(delta), style: styleOfDelta(delta) };
}

export function isSampledDiff({ blocks }: FlowChart): boolean {
  return blocks.some((block) => block.interval);
}

/** The largest of some values, none of them negative; a missing one is 0. */
export function largest(values: Iterable<number | undefined>): number {
  let most = 0;
  for (const value of values) most = Math.max(most, value ?? 0);
  return most;
}

export function isEntry(block: FlowBlock): boolean {
  return block.sides.some((side) => side?.roles.includes("entry"));
}
