/** Something that either file may have, or both. */
export type Pair<Item> = readonly [before: Item, after: Item | undefined] | readonly [before: undefined, after: Item];

/** Pairs items of equal key, the first of a key with the first. They come in `before`'s order, then the added ones. */
export function pairByKey<Item>(
  before: readonly Item[],
  after: readonly Item[],
  key: (item: Item) => string,
): Pair<Item>[] {
  const waiting = Map.groupBy(after.toReversed(), key);
  const pairs = before.map((item): Pair<Item> => [item, waiting.get(key(item))?.pop()]);
  const paired = new Set(pairs.map(([, partner]) => partner));
  return [...pairs, ...after.filter((item) => !paired.has(item)).map((item): Pair<Item> => [undefined, item])];
}
