import { type Count, hex, multiplyCounts } from "../../io/count.ts";
import { HotlensError } from "../../io/error.ts";
import { NameTable } from "../../io/name_table.ts";
import { Table } from "../../table/table.ts";
import { BaseProfile } from "../contract/base_profile.ts";
import { checkedCount } from "../contract/plain_count.ts";
import { type RecordList, RecordSums, type Site, siteOf } from "./record_list.ts";

/** A jump, call or fall-through and its count; or, among memory records, a load and the data that it read. */
export interface BranchRecord<Offset = string> {
  /** The function's name as BOLT spells it, or `null` where the offset is an address, or 0 for "outside". */
  from: string | null;
  /** From the start of `from`. */
  fromOffset: Offset;
  /** Like `from`. */
  to: string | null;
  /** From the start of `to`. */
  toOffset: Offset;
  /** How often it was seen. */
  count: Count;
  /** How many of those were mispredicted. */
  mispredicts?: Count;
}

/** The plain samples that fell on one instruction. */
export interface AddressRecord<Offset = string> {
  /** The function's name as BOLT spells it, or `null` where the offset is a link-time address. */
  symbol: string | null;
  /** From the start of `symbol`. */
  offset: Offset;
  /** The number of samples. */
  count: Count;
}

/** A profile as plain data, with either `branches` or `samples`. Offsets are numbers or hex strings. */
export interface BranchProfileData {
  /** Taken branches and fall-throughs. */
  branches?: Iterable<BranchRecord<Count | string>>;
  /** Plain samples. */
  samples?: Iterable<AddressRecord<Count | string>>;
  /** Loads. */
  memory?: Iterable<BranchRecord<Count | string>>;
  /** The names of the sampled events. */
  events?: readonly string[];
  /** Whether it was collected on BOLT's output and translated back. */
  boltedCollection?: boolean;
}

export interface BranchHeader {
  mode: "branches" | "samples";
  events?: readonly string[];
  boltedCollection?: boolean;
}

export interface BranchStore {
  names: NameTable;
  /** Branches or samples, by the mode. */
  records: RecordList;
  memory: RecordList;
}

export const UNKNOWN_NAME = "[unknown]";

/**
 * A BOLT profile as fdata holds it: counts at offsets in named functions, for branches or for plain samples.
 *
 * @example
 * ```ts
 * import { BranchProfile } from "@hotlens/hotlens";
 *
 * const profile = BranchProfile.from({ samples: [{ symbol: "main", offset: 0x10, count: 79 }] });
 * console.log(profile.samples());
 * ```
 */
export class BranchProfile extends BaseProfile {
  /** Tells it from the other kinds of profile. */
  readonly kind = "branch";
  /** The kind in words. */
  readonly description: string;
  /** Whether it has branch records, or plain samples (`no_lbr`). */
  readonly mode: "branches" | "samples";
  /** The names of the sampled events, where the file gives them. */
  readonly events: readonly string[];
  /** Whether it was collected on BOLT's output and translated back. */
  readonly boltedCollection: boolean;
  /** @internal */
  readonly store: BranchStore;

  /** @internal */
  constructor(header: BranchHeader, store: BranchStore) {
    super();
    this.mode = header.mode;
    this.description = header.mode === "branches" ? "a BOLT branch profile" : "a BOLT profile of plain samples";
    this.events = header.events ?? [];
    this.boltedCollection = header.boltedCollection ?? false;
    this.store = store;
  }

  /** Makes a profile from plain data, as a codec of your own does. Records with the same ends are added up. */
  static from({ branches, samples, memory, events, boltedCollection }: BranchProfileData): BranchProfile {
    if (branches && samples) throw new HotlensError("a profile has either branches or samples, not both");
    const builder = new BranchProfileBuilder({ mode: samples ? "samples" : "branches", events, boltedCollection });
    for (const { from = null, fromOffset, to = null, toOffset, count, mispredicts = 0 } of branches ?? []) {
      builder.addBranch(
        from,
        checkedCount(fromOffset, "fromOffset"),
        to,
        checkedCount(toOffset, "toOffset"),
        checkedCount(count, "count"),
        checkedCount(mispredicts, "mispredicts"),
      );
    }
    for (const { symbol = null, offset, count } of samples ?? []) {
      builder.addSample(symbol, checkedCount(offset, "offset"), checkedCount(count, "count"));
    }
    for (const { from = null, fromOffset, to = null, toOffset, count } of memory ?? []) {
      builder.addMemory(
        from,
        checkedCount(fromOffset, "fromOffset"),
        to,
        checkedCount(toOffset, "toOffset"),
        checkedCount(count, "count"),
      );
    }
    return builder.finish();
  }

  /** The branch records; none in a profile of plain samples. */
  branches(): Table<BranchRecord> {
    const { records } = this.store;
    const rows = this.mode === "branches" ? this.#rows(records) : [];
    return new Table<BranchRecord>(rows.map((row, i) => ({ ...row, mispredicts: records.mispredicts.get(i) })));
  }

  /** The plain samples; none in a profile of branches. */
  samples(): Table<AddressRecord> {
    const rows = this.mode === "samples" ? this.#rows(this.store.records) : [];
    return new Table(rows.map(({ from, fromOffset, count }) => ({ symbol: from, offset: fromOffset, count })));
  }

  /** The memory records. */
  memory(): Table<BranchRecord> {
    return new Table(this.#rows(this.store.memory));
  }

  /** The functions that its records name, as BOLT spells them. */
  symbolNames(): string[] {
    const { names, records, memory } = this.store;
    const sites = new Set([...records.from, ...records.to, ...memory.from]);
    return [...sites].filter((site) => site & 1).map((site) => names.name(site >> 1));
  }

  /** @internal */
  renamed(rename: (name: string) => string): BranchProfile {
    const builder = new BranchProfileBuilder(this);
    builder.addProfile(this, 1, rename);
    return builder.finish();
  }

  #rows(list: RecordList): BranchRecord[] {
    const symbol = (site: Site) => site & 1 ? this.store.names.name(site >> 1) : null;
    return list.from.map((from, i) => ({
      from: symbol(from),
      fromOffset: hex(list.fromOffsets.get(i)),
      to: symbol(list.to[i]),
      toOffset: hex(list.toOffsets.get(i)),
      count: list.counts.get(i),
    }));
  }
}

/** Collects records, adding up those with the same ends. A `null` name means that the offset is an address, or 0. */
export class BranchProfileBuilder {
  readonly #header: BranchHeader;
  readonly #names = new NameTable();
  readonly #sites = new Map<string | null, Site>();
  readonly #records = new RecordSums();
  readonly #memory = new RecordSums();

  constructor(header: BranchHeader) {
    this.#header = header;
  }

  addBranch(
    from: string | null,
    fromOffset: Count,
    to: string | null,
    toOffset: Count,
    count: Count,
    mispredicts: Count = 0,
  ): void {
    this.#records.add(this.#site(from), fromOffset, this.#site(to), toOffset, count, mispredicts);
  }

  /** Records keep the order in which they were first added. */
  addSample(symbol: string | null, offset: Count, count: Count): void {
    this.addBranch(symbol, offset, symbol, offset, count);
  }

  addMemory(from: string | null, fromOffset: Count, to: string | null, toOffset: Count, count: Count): void {
    this.#memory.add(this.#site(from), fromOffset, this.#site(to), toOffset, count, 0);
  }

  addProfile({ store }: BranchProfile, weight: number, rename?: (name: string) => string): void {
    const sites = new Int32Array(store.names.size * 2).fill(-1);
    const own = (site: Site): Site => {
      if (sites[site] >= 0) return sites[site];
      const isSymbol = (site & 1) === 1;
      const name = store.names.name(site >> 1);
      return sites[site] = siteOf(this.#names.intern(isSymbol && rename ? rename(name) : name), isSymbol);
    };
    for (const [list, sums] of [[store.records, this.#records], [store.memory, this.#memory]] as const) {
      for (let i = 0; i < list.length; i++) {
        const count = multiplyCounts(list.counts.get(i), weight);
        const missed = multiplyCounts(list.mispredicts.get(i), weight);
        sums.add(own(list.from[i]), list.fromOffsets.get(i), own(list.to[i]), list.toOffsets.get(i), count, missed);
      }
    }
  }

  finish(): BranchProfile {
    return new BranchProfile(this.#header, {
      names: this.#names,
      records: this.#records.list,
      memory: this.#memory.list,
    });
  }

  #site(name: string | null): Site {
    let site = this.#sites.get(name);
    if (site === undefined) {
      this.#sites.set(name, site = siteOf(this.#names.intern(name ?? UNKNOWN_NAME), name !== null));
    }
    return site;
  }
}
