/**
 * Where names and records go in an indexed file. A reader needs only that a name is in the bucket of its hash; the
 * order within a bucket, and that of one name's records, are those of llvm-profdata, so that the files are equal.
 */
import type { U64List } from "./u64_list.ts";

/** A hash table with chains, whose items are numbered from 0. A chain ends in -1. */
export interface Chains {
  heads: Int32Array;
  next: Int32Array;
}

/** `hashes` holds the lower halves of the MD5s of the names, in order of name. */
export function chainByHash(hashes: Uint32Array): Chains {
  const next = new Int32Array(hashes.length);
  let heads = new Int32Array(64).fill(-1);
  const link = (item: number) => {
    const bucket = hashes[item] & (heads.length - 1);
    next[item] = heads[bucket];
    heads[bucket] = item;
  };
  const resize = (buckets: number) => {
    const old = heads;
    heads = new Int32Array(buckets).fill(-1);
    for (let bucket = 0; bucket < old.length; bucket++) {
      for (let item = old[bucket], following; item >= 0; item = following) {
        following = next[item];
        link(item);
      }
    }
  };
  for (let item = 0; item < hashes.length; item++) {
    if (4 * (item + 1) >= 3 * heads.length) resize(2 * heads.length);
    link(item);
  }
  const buckets = hashes.length <= 2 ? 1 : 2 ** (32 - Math.clz32(Math.floor(4 * hashes.length / 3)));
  if (buckets !== heads.length) resize(buckets);
  return { heads, next };
}

/** The records of one name, given in order of first appearance, as an open-addressed table of their hashes holds them. */
export function inSlotOrder(records: readonly number[], hashes: U64List): number[] {
  let slots = new Int32Array(4).fill(-1);
  const insert = (record: number) => {
    const mixed = BigInt.asUintN(64, hashes.get(record) * 0xbf58476d1ce4e5b9n), mask = slots.length - 1;
    let slot = Number(BigInt.asUintN(31, mixed ^ mixed >> 31n)) & mask;
    for (let step = 1; slots[slot] >= 0; step++) slot = (slot + step) & mask;
    slots[slot] = record;
  };
  const occupants = () => Array.from(slots).filter((record) => record >= 0);
  records.forEach((record, before) => {
    if (4 * (before + 1) >= 3 * slots.length) {
      const moved = occupants();
      slots = new Int32Array(Math.max(64, 2 * slots.length)).fill(-1);
      moved.forEach(insert);
    }
    insert(record);
  });
  return occupants();
}
