import type { ElfFile } from "../elf/elf_file.ts";
import { type Count, MAX_U64 } from "../io/count.ts";
import { imageBase, OUTSIDE } from "../module/addresses.ts";
import { type NamedBinary, preaggregatedPrefix } from "../module/named_binary.ts";
import { NO_END } from "../observation/facts.ts";
import type { Observation } from "../observation/observation.ts";
import { STRAIGHT_LINES } from "../recording/perf/preaggregated.ts";

/**
 * An observation as pre-aggregated text for one binary, sorted; all else becomes the address 0. Mispredictions get `B`
 * records of their own, with a count of 0, since perf2bolt 22 takes none on `T`.
 */
export function formatPreaggregated({ groups }: Observation, elf: ElfFile, named: NamedBinary, event: string): string {
  const prefix = preaggregatedPrefix(elf);
  const base = imageBase(elf);
  const holds = (place: number) => named.address(place) !== OUTSIDE;
  const field = (place: number) => {
    if (place === NO_END) return MAX_U64.toString(16);
    return holds(place) ? (prefix ? `${prefix}:` : "") + (named.address(place) - base).toString(16) : "0";
  };
  const sums = new Map<string, bigint>();
  const mispredictions = new Map<string, bigint>();
  const add = (to: Map<string, bigint>, key: string, count: Count) => to.set(key, (to.get(key) ?? 0n) + BigInt(count));
  const letters = new Map(Array.from(STRAIGHT_LINES, ([letter, mark]) => [mark, letter]));
  for (const { points, traces } of groups) {
    for (let i = 0; i < points.length; i++) {
      if (holds(points.places.at(i))) add(sums, `S ${field(points.places.at(i))}`, points.counts.get(i));
    }
    for (let i = 0; i < traces.length; i++) {
      const branch = traces.branches.at(i);
      const start = traces.starts.at(i);
      if (!holds(branch) && !holds(start)) continue;
      const range = `${field(start)} ${field(traces.ends.at(i))}`;
      const count = traces.counts.get(i);
      const mispredicted = traces.mispredicts.get(i);
      if (letters.has(branch)) add(sums, `${letters.get(branch)} ${range}`, count);
      else if (count > 0) add(sums, `${traces.returns.has(branch) ? "R" : "T"} ${field(branch)} ${range}`, count);
      if (!letters.has(branch) && mispredicted > 0) {
        add(mispredictions, `B ${field(branch)} ${field(start)} 0`, mispredicted);
      }
    }
  }
  const lines = (records: Map<string, bigint>) =>
    Array.from(records, ([key, sum]) => `${key} ${sum > MAX_U64 ? MAX_U64 : sum}\n`).sort().join("");
  return (event ? `E ${event}\n` : "") + lines(sums) + lines(mispredictions);
}
