/**
 * Where names and records go in an indexed file. A reader needs only that a name is in the bucket of its hash; the
 * order within a bucket, and that of one name's records, are those of llvm-profdata, so that the files are equal.
 */
import { NameOrder } from "../contract/name_order.ts";
import type { Names } from "./names.ts";
import type { U64List } from "./u64_list.ts";

const FIRST_BUCKETS = 64;

/** The ids of names, bucket after bucket. `starts` has the place of each bucket's first, and then their number. */
export interface Buckets {
  ids: Uint32Array;
  starts: Uint32Array;
}

/**
 * The table that comes of inserting the names in order, each at the head of its chain, doubling the table before it is
 * three quarters full. A doubling moves the names one by one, and so reverses each chain.
 *
 * It takes no sort of all names. What counts is only which doublings a name comes before, and the order among the
 * names that end in one bucket.
 */
export function bucketsByHash(names: Names, all: Uint32Array): Buckets {
  const buckets = all.length <= 2 ? 1 : 2 ** (32 - Math.clz32(Math.floor(4 * all.length / 3)));
  const doublings = [];
  for (let size = FIRST_BUCKETS; 3 * size / 4 <= all.length; size *= 2) doublings.push(3 * size / 4 - 1);
  const byName = new NameOrder(names);
  if (doublings.length === 0) return ofSmallTable(names, byName.sorted(all), buckets);
  const order = new Uint32Array(all);
  byName.partition(order, doublings);

  const { ids, starts } = dealtOut(names.md5s, all, buckets);
  /** By id, how many doublings come after the name's insertion. */
  const reversals = new Uint8Array(names.size);
  for (const doubling of doublings) for (let i = 0; i < doubling; i++) reversals[order[i]]++;
  // A later name goes in front of the chain, until an odd number of reversals has put it behind.
  const comesFirst = (a: number, b: number) => {
    const isLater = (reversals[b] - reversals[a] || byName.compare(a, b)) > 0;
    return isLater === (Math.min(reversals[a], reversals[b]) % 2 === 0);
  };
  sortChains({ ids, starts }, comesFirst);
  return { ids, starts };
}

function dealtOut(md5s: U64List, all: Uint32Array, buckets: number): Buckets {
  const starts = new Uint32Array(buckets + 1);
  for (let i = 0; i < all.length; i++) starts[md5s.low(all[i]) & (buckets - 1)]++;
  for (let bucket = 1; bucket <= buckets; bucket++) starts[bucket] += starts[bucket - 1];
  const ids = new Uint32Array(all.length);
  for (let i = 0; i < all.length; i++) ids[--starts[md5s.low(all[i]) & (buckets - 1)]] = all[i];
  return { ids, starts };
}

function sortChains({ ids, starts }: Buckets, comesFirst: (a: number, b: number) => boolean): void {
  for (let bucket = 0; bucket + 1 < starts.length; bucket++) {
    for (let i = starts[bucket] + 1; i < starts[bucket + 1]; i++) {
      const id = ids[i];
      let at = i;
      for (; at > starts[bucket] && comesFirst(id, ids[at - 1]); at--) ids[at] = ids[at - 1];
      ids[at] = id;
    }
  }
}

/** A table that never doubled shrinks from its first size, if that is too large, and so joins and reverses chains. */
function ofSmallTable(names: Names, sorted: Uint32Array, buckets: number): Buckets {
  const bucketOf = (id: number, size: number) => names.md5s.low(id) & (size - 1);
  const rehashed = (ids: Uint32Array, size: number) =>
    ids.toReversed().sort((a, b) => bucketOf(a, size) - bucketOf(b, size));
  const first = rehashed(sorted, FIRST_BUCKETS);
  const ids = buckets === FIRST_BUCKETS ? first : rehashed(first, buckets);
  const starts = new Uint32Array(buckets + 1).map((_, bucket) =>
    ids.filter((id) => bucketOf(id, buckets) < bucket).length
  );
  return { ids, starts };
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
