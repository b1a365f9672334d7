/** From what a recording saw of a binary to a BOLT profile, as perf2bolt makes it. */
import type { Binary } from "../binary/binary.ts";
import { addCounts, type Count } from "../io/count.ts";
import { HotlensError } from "../io/error.ts";
import { BinaryTraces, type Trace } from "../module/trace_edges.ts";
import type { Observation } from "../observation/observation.ts";
import { type BranchProfile, BranchProfileBuilder } from "../profile/branch/branch_profile.ts";
import type { AddressTranslation } from "./address_translation.ts";
import { BoltNames } from "./names.ts";

/** A load, by its instruction's address in the binary and the distance from there to the data. */
export interface MemoryAccess {
  address: number;
  distance: number;
  count: Count;
}

export interface BoltSource {
  observation: Observation;
  binary: Binary;
  /** The address in the binary of a place, or `OUTSIDE`. */
  addressOf(place: number): number;
  /** The names of the events, for the header. */
  events: readonly string[];
  accesses: readonly MemoryAccess[];
  /** For an output of BOLT that has one: the profile is then of BOLT's input. */
  translation: AddressTranslation | undefined;
}

export function toBoltProfile(source: BoltSource): { profile: BranchProfile; warnings: string[] } {
  const { observation: { file, metric: { mode } }, binary, events, translation } = source;
  const builder = new BranchProfileBuilder({ mode, events, boltedCollection: translation !== undefined });
  const names = new BoltNames(binary, translation);
  const warnings = mode === "branches" ? addBranches(builder, names, source) : [];
  if (mode === "samples") addSamples(builder, names, source);
  else addAccesses(builder, names, source.accesses);
  const profile = builder.finish();
  if (profile.store.records.length > 0) return { profile, warnings };
  throw new HotlensError(`nothing in it can be counted in a function of ${binary.file}`, { file });
}

function addBranches(
  builder: BranchProfileBuilder,
  names: BoltNames,
  { observation, binary, addressOf, translation }: BoltSource,
): string[] {
  const own = new BinaryTraces(binary);
  for (const { traces } of observation.groups) for (let i = 0; i < traces.length; i++) own.add(traces, i, addressOf);
  // Rewritten code has other blocks than the original, so the table says which were passed, and not the code.
  const addTranslated = ({ start, end, isReturn, count }: Trace) => {
    const fragment = binary.symbols.fragmentAt(start)!;
    const table = translation?.get(fragment.address);
    if (table && binary.symbols.fragmentAt(end) === fragment) {
      const [name] = names.of(start);
      const crossings = table.crossings(start - Number(isReturn) - fragment.address, end - fragment.address);
      for (const [from, to] of crossings) builder.addBranch(name, from, name, to, count, 0);
    }
    return table !== undefined;
  };
  return own.forEachEdge(observation.file, (from, to, count, mispredicted) => {
    const source = names.of(from, "source");
    const target = names.of(to);
    if (source[0] !== null || target[0] !== null) builder.addBranch(...source, ...target, count, mispredicted);
  }, addTranslated);
}

function addSamples(
  builder: BranchProfileBuilder,
  names: BoltNames,
  { observation, binary, addressOf }: BoltSource,
): void {
  const sums = new Map<number, Count>();
  for (const { points } of observation.groups) {
    for (let i = 0; i < points.length; i++) {
      const address = addressOf(points.places.at(i));
      if (binary.functionAt(address)) sums.set(address, addCounts(sums.get(address) ?? 0, points.counts.get(i)));
    }
  }
  for (const [address, count] of [...sums].sort(([a], [b]) => a - b)) builder.addSample(...names.of(address), count);
}

/** Like perf2bolt, this keeps only the loads from the binary's own variables. */
function addAccesses(builder: BranchProfileBuilder, names: BoltNames, accesses: readonly MemoryAccess[]): void {
  for (
    const { address, distance, count } of accesses.toSorted((x, y) => x.address - y.address || x.distance - y.distance)
  ) {
    const [name, offset] = names.of(address);
    const variable = name === null ? undefined : names.variableAt(address + distance);
    if (variable) builder.addMemory(name, offset, ...variable, count);
  }
}
