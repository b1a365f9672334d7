/** Searches among the blocks of one side that have no partner yet. */
import type { BlockLists } from "../../binary/block_lists.ts";
import type { BlockFeatures } from "./block_features.ts";
import { filled } from "./filled.ts";
import type { Owners } from "./owners.ts";

/** With more combinations of neighbours than this, as around a dispatch loop, being a neighbour says nothing. */
export const MAX_COMBINATIONS = 64;

/** In place of a partner: the block has none yet, or it is glue, which is paired last. */
export const OPEN = -1;
const GLUE = -2;

/** For each block its partner, before any is found. */
export function unpaired(side: BlockFeatures): number[] {
  const partners = filled(side.graph.blockCount, OPEN);
  for (let block = 0; block < partners.length; block++) if (side.isGlue(block)) partners[block] = GLUE;
  return partners;
}

/** Whether a block has an unpaired neighbour. */
export function hasOpen({ starts, items }: BlockLists, block: number, partners: readonly number[]): boolean {
  for (let at = starts[block]; at < starts[block + 1]; at++) if (partners[items[at]] === OPEN) return true;
  return false;
}

/** Fills `owners` with the hashes of the unpaired blocks. */
export function addHashes(
  owners: Owners,
  side: BlockFeatures,
  partners: number[],
  hashes: readonly number[],
  leastWeight: number,
): void {
  owners.reset(partners.length);
  for (let block = 0; block < partners.length; block++) {
    if (partners[block] !== OPEN || (side.weights[block] < leastWeight && side.anchors.length(block) === 0)) continue;
    owners.add(hashes[block], block);
  }
}

/** The same with their anchors. */
export function addAnchors(owners: Owners, { anchors: { starts, items } }: BlockFeatures, partners: number[]): void {
  owners.reset(items.length);
  for (let block = 0; block < partners.length; block++) {
    for (let at = starts[block]; partners[block] === OPEN && at < starts[block + 1]; at++) owners.add(items[at], block);
  }
}

/** A block's unpaired neighbours, and theirs; nothing if there are none, or too many to say anything. */
export function twoStepsFrom(lists: BlockLists, block: number, partners: number[]): number[] | undefined {
  let found: number[] | undefined;
  for (let at = lists.starts[block]; at < lists.starts[block + 1]; at++) {
    const near = lists.items[at];
    if (partners[near] >= 0) continue;
    if ((found?.length ?? 0) + lists.length(near) >= MAX_COMBINATIONS) return undefined;
    (found ??= []).push(near, ...lists.of(near));
  }
  return found;
}
