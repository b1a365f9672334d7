import { type Count, hex } from "../../io/count.ts";
import type { BlockProfile, BlockProfileFunction } from "../../profile/branch/block_profile.ts";
import type { BranchProfile } from "../../profile/branch/branch_profile.ts";
import type { RecordList, Site } from "../../profile/branch/record_list.ts";
import { byFunction, type ProfileRecord, type ProfileRecords } from "./records.ts";

export function branchRecords({ mode, events, boltedCollection, store }: BranchProfile): ProfileRecords {
  const names: string[] = [];
  const nameOf = (site: Site) => names[site >> 1] ??= store.names.name(site >> 1);
  // Where a name is not a symbol, the offset is an address.
  const place = (site: Site, offset: Count) => site & 1 ? `+${hex(offset)}` : ` ${hex(offset)}`;
  const ends = (list: RecordList, i: number) => {
    const target = (list.to[i] === list.from[i] ? "" : nameOf(list.to[i])) + place(list.to[i], list.toOffsets.get(i));
    return `${place(list.from[i], list.fromOffsets.get(i)).trim()} -> ${target.trim()}`;
  };
  const { records, memory } = store;
  // Memory records are numbered on from the others.
  const indexes = Array(records.length + memory.length).keys();
  const symbolOf = (i: number) => nameOf(i < records.length ? records.from[i] : memory.from[i - records.length]);
  function* recordsOf(i: number): Generator<ProfileRecord> {
    if (i >= records.length) yield [`load ${ends(memory, i - records.length)}`, memory.counts.get(i - records.length)];
    else if (mode === "samples") {
      yield [`samples at ${place(records.from[i], records.fromOffsets.get(i)).trim()}`, records.counts.get(i)];
    } else yield* withMispredicts(`branch ${ends(records, i)}`, records.counts.get(i), records.mispredicts.get(i));
  }
  return {
    properties: [["mode", mode], ["events", events.toSorted().join(" ")], ["boltedcollection", `${boltedCollection}`]],
    functions: byFunction(indexes, symbolOf, recordsOf),
  };
}

function withMispredicts(record: string, count: Count, mispredicts: Count): ProfileRecord[] {
  return mispredicts === 0 ? [[record, count]] : [[record, count], [`${record}, mispredicted`, mispredicts]];
}

export function blockRecords(profile: BlockProfile): ProfileRecords {
  // The name is the path that BOLT was given, which says nothing of the program.
  const header = Object.entries(profile.header).filter(([field]) => field !== "binary-name");
  return {
    properties: [["mode", profile.mode], ...header],
    functions: byFunction(profile.functions(), ({ name }) => name, blockFunctionRecords),
  };
}

function* blockFunctionRecords(fn: BlockProfileFunction): Generator<ProfileRecord> {
  yield* [["hash", fn.hash], ["blocks", `${fn.blockCount}`], ["entries", fn.count]] as const;
  yield ["entries from outside the binary", fn.externalCount];
  for (const { index, instructions, hash, entries, samples, calls, successors } of fn.blocks) {
    yield [`block ${index}, instructions`, `${instructions}`];
    if (hash !== null) yield [`block ${index}, hash`, hash];
    if (entries !== 0) yield [`block ${index}, entries`, entries];
    if (samples !== 0) yield [`block ${index}, samples`, samples];
    for (const { offset, callee, entry, count, mispredicts } of calls) {
      const target = (callee ?? "an unknown function") + (entry === 0 ? "" : ` at entry ${entry}`);
      yield* withMispredicts(`block ${index}, call at +${hex(offset)} to ${target}`, count, mispredicts);
    }
    for (const edge of successors) {
      yield* withMispredicts(`block ${index} -> block ${edge.index}`, edge.count, edge.mispredicts);
    }
  }
}
