import type { Count } from "../io/count.ts";
import type { Profile } from "../profile/profile.ts";
import { bareSymbol } from "./profile_name.ts";

/** The counts that a profile has for each symbol: those that it loses if the symbol goes unmatched. */
export function symbolWeights(profile: Profile): Map<string, number> {
  const weights = new Map<string, number>();
  for (const [name, count] of countsOf(profile)) {
    const symbol = bareSymbol(name);
    weights.set(symbol, (weights.get(symbol) ?? 0) + Number(count));
  }
  return weights;
}

function* countsOf(profile: Profile): Generator<[name: string, count: Count]> {
  switch (profile.kind) {
    case "branch": {
      const { names, records } = profile.store;
      const sums = new Float64Array(names.size);
      records.from.forEach((site, i) => sums[site >> 1] += site & 1 ? Number(records.counts.get(i)) : 0);
      for (let id = 0; id < names.size; id++) yield [names.name(id), sums[id]];
      return;
    }
    case "block":
      for (const { name, blocks } of profile.functions()) {
        for (const { samples, successors } of blocks) {
          yield [name, samples];
          for (const { count } of successors) yield [name, count];
        }
      }
      return;
    default:
      for (const { name, total } of profile.functions()) yield [name, total];
  }
}
