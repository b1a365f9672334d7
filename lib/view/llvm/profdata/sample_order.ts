import type { SampleTree } from "../../../profile/sample/sample_tree.ts";

/** The sizes through which libstdc++'s `unordered_map` grows. */
// deno-fmt-ignore
const BUCKET_COUNTS = [
  13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061, 712697, 1447153, 2938679,
  5967347, 12117689, 24607243, 49969847,
];

/**
 * The functions in the order in which llvm-profdata's reports list rows of equal rank: that of the hash table into
 * which it read the file. Contexts, whose hashes LLVM keeps to itself, stay in the profile's order.
 */
export function inTieOrder(tree: SampleTree): readonly number[] {
  if (tree.traits.contextSensitive) return tree.functions();
  const entries = Array.from(tree.functionsAsAdded(), (fn) => ({ fn, hash: tree.names.hash(tree.name(fn)) }));
  let list: typeof entries = [];
  // An entry goes before the others of its bucket, and a new bucket before all; growing inserts everything again.
  for (const buckets of BUCKET_COUNTS) {
    if (list.length === entries.length) break;
    const inserted = list.concat(entries.slice(list.length, buckets));
    const modulus = BigInt(buckets);
    list = [...Map.groupBy(inserted, ({ hash }) => Number(hash % modulus)).values()].flat().reverse();
  }
  return list.map(({ fn }) => fn);
}
