/** The `count` items with the highest scores, best first. */
export function best<Item>(items: Iterable<Item>, count: number, score: (item: Item) => number): Item[] {
  const kept: Item[] = [];
  const scores: number[] = [];
  for (const item of items) {
    const value = score(item);
    let place = kept.length;
    while (place > 0 && scores[place - 1] < value) place--;
    if (place === count) continue;
    kept.splice(place, 0, item);
    scores.splice(place, 0, value);
    if (kept.length > count) {
      kept.pop();
      scores.pop();
    }
  }
  return kept;
}
