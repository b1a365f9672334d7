/**
 * Where names and records go in an indexed file. A reader needs only that a name is in the bucket of its hash; the
 * order within a bucket, and that of one name's records, are those of llvm-profdata, so that the files are equal.
 */
import { compareNameBytes, sortedByName } from "../contract/name_order.ts";
import type { Names } from "./names.ts";
import type { U64List } from "./u64_list.ts";

const FIRST_BUCKETS = 64;

/** A hash table with chains of name ids. A chain ends in -1. */
export interface Chains {
  heads: Int32Array;
  next: Int32Array;
}

/**
 * The table that comes of inserting the names in order, each at the head of its chain, doubling the table before it is
 * three quarters full. A doubling moves the names one by one, and so reverses each chain.
 */
export function chainByHash(names: Names, ids: readonly number[]): Chains {
  const buckets = ids.length <= 2 ? 1 : 2 ** (32 - Math.clz32(Math.floor(4 * ids.length / 3)));
  const doublings = [];
  for (let size = FIRST_BUCKETS; 3 * size / 4 <= ids.length; size *= 2) doublings.push(3 * size / 4 - 1);
  const { md5s } = names;
  const next = new Int32Array(names.size);
  const order = inInsertionOrder(names, ids, buckets, doublings);
  let heads = new Int32Array(FIRST_BUCKETS).fill(-1);
  const link = (id: number) => {
    const bucket = md5s.low(id) & (heads.length - 1);
    next[id] = heads[bucket];
    heads[bucket] = id;
  };
  const resize = (size: number) => {
    const old = heads;
    heads = new Int32Array(size).fill(-1);
    for (let bucket = 0; bucket < old.length; bucket++) {
      for (let id = old[bucket], following; id >= 0; id = following) {
        following = next[id];
        link(id);
      }
    }
  };
  for (let i = 0; i < order.length; i++) {
    if (4 * (i + 1) >= 3 * heads.length) resize(2 * heads.length);
    link(order[i]);
  }
  if (buckets !== heads.length) resize(buckets);
  return { heads, next };
}

/**
 * An order that gives the same table as that of the names, for much less than sorting them. All that counts is which
 * doublings a name comes before, and the order among the names that end in one bucket.
 */
function inInsertionOrder(names: Names, ids: readonly number[], buckets: number, doublings: number[]): Uint32Array {
  const order = sortedByName(names, ids, doublings);
  const { md5s } = names;
  const lastPlace = new Int32Array(buckets).fill(-1);
  const earlierPlace = new Int32Array(order.length);
  for (let i = 0; i < order.length; i++) {
    const id = order[i];
    const bucket = md5s.low(id) & (buckets - 1);
    earlierPlace[i] = lastPlace[bucket];
    lastPlace[bucket] = i;
    // An insertion sort over the places that this bucket's names have.
    let place = i;
    for (
      let earlier;
      (earlier = earlierPlace[place]) >= 0 && compareNameBytes(names, order[earlier], id) > 0;
      place = earlier
    ) {
      order[place] = order[earlier];
    }
    order[place] = id;
  }
  return order;
}

/** The records of one name, given in order of first appearance, as an open-addressed table of their hashes holds them. */
export function inSlotOrder(records: readonly number[], hashes: U64List): number[] {
  let slots = new Int32Array(4).fill(-1);
  const insert = (record: number) => {
    const mixed = BigInt.asUintN(64, hashes.get(record) * 0xbf58476d1ce4e5b9n);
    const mask = slots.length - 1;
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
