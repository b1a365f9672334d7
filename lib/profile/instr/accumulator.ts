import { type Count, MAX_U64, multiplyCounts, toCount } from "../../io/count.ts";
import { HotlensError, placePrefix, quoted } from "../../io/error.ts";
import type { Contents } from "./contents.ts";
import { type Names, NameUnion } from "./names.ts";
import { RecordGroups } from "./record_groups.ts";
import {
  MAX_COUNTER,
  MAX_EXPECTED_BYTES,
  MAX_SITE_VALUES,
  PSEUDO_HOT,
  Records,
  type SiteValue,
  VALUE_KINDS,
} from "./records.ts";
import { addToKnownValues, sortByCount, unite } from "./site_values.ts";
import { TraceReservoir } from "./trace_reservoir.ts";
import { U32List } from "./u32_list.ts";
import { effectiveVariant, variantConflict } from "./variant_conflict.ts";

export interface AccumulatorOptions {
  /** How many temporal traces are kept; of more, a sample is. All, by default. */
  maxTraces?: number;
  /** Longer traces are cut. */
  maxTraceLength?: number;
}

/** What can go wrong with one function, without stopping a merge. */
const TROUBLES = {
  counters: "has another number of counters than before under the same hash, and was left out",
  mark: "has counts in one record and a hot or warm mark in another, and the later record was left out",
  bitmap: "has a bitmap of another size than before, so its bitmap and values were left out",
  sites: "has another number of value sites than before, so those values were left out",
  overflow: "has a count that passes 64 bits, which was saturated",
  cut: `has a site with more than ${MAX_SITE_VALUES} values, of which the most frequent were kept`,
};
type Trouble = keyof typeof TROUBLES;

const NONE = 2 ** 32 - 1;

/** Adds up the contents of profiles, record by record. Records with one name and different hashes stay apart. */
export class Accumulator {
  readonly #options: AccumulatorOptions;
  #names = new NameUnion();
  readonly #vtables = new Set<number>();
  readonly #binaryIds = new Set<string>();
  readonly #traces: TraceReservoir;
  #records = new Records();
  #variant = 0;
  #effectiveVariant = 0;
  #indexedVersion: number | undefined;
  /** By name id, or `NONE`. Few names have a second record, and those are in `#laterRecords`. */
  readonly #firstRecords = new U32List();
  readonly #laterRecords = new Map<string, number>();
  /** One for each trouble and file, with the first function that had it and the number of the others. */
  readonly #troubles = new Map<string, { text: string; last: string; more: number }>();
  /** A set, since a file may come in several parts. */
  readonly #warnings = new Set<string>();
  #reports = 0;
  /** Where each record of a model went without trouble, as those of later runs of its program then do. */
  readonly #targetsOfModel = new WeakMap<Records, Uint32Array>();
  #input: { names: Names; records: Records; file: string | undefined } | undefined;

  constructor(options: AccumulatorOptions = {}) {
    this.#options = options;
    this.#traces = new TraceReservoir(options.maxTraces ?? Infinity);
  }

  get warnings(): string[] {
    const troubles = this.#troubles.values().map(({ text, more }) =>
      more > 0 ? `${text} (likewise ${more} more)` : text
    );
    return [...this.#warnings, ...troubles];
  }

  /** Throws, before anything is changed, if the program was instrumented in another way than before. */
  add(contents: Contents, weight: Count = 1, file?: string): void {
    const warn = (message: string) => this.#warnings.add(placePrefix({ file }) + message);
    this.#addVariant(contents, file);
    if (this.#names.size === 0 && contents.fileSize) {
      this.#names = new NameUnion(Math.min(contents.fileSize, MAX_EXPECTED_BYTES));
      this.#records = new Records(contents.fileSize);
    }
    const { names, records } = contents;
    const nameIds = this.#names.addAll(names);
    while (this.#firstRecords.length < this.#names.size) this.#firstRecords.push(NONE);
    this.#input = { names, records, file };
    this.#addRecords(records, nameIds, weight);
    for (const id of contents.vtables) this.#vtables.add(nameIds[id]);
    for (const id of contents.binaryIds) this.#binaryIds.add(id);
    this.#addTraces(contents, weight, warn);
    this.#input = undefined;
  }

  /** The result shares the accumulator's memory, so nothing may be added afterwards. */
  finish(): Contents {
    return {
      variant: this.#variant,
      indexedVersion: this.#indexedVersion,
      names: this.#names.finish(),
      records: this.#records,
      vtables: [...this.#vtables],
      binaryIds: [...this.#binaryIds].sort(),
      traces: this.#traces.traces,
      tracesSeen: this.#traces.seen,
      merged: true,
    };
  }

  #addVariant(contents: Contents, file: string | undefined): void {
    const variant = effectiveVariant(contents);
    const conflict = variantConflict(this.#effectiveVariant, variant);
    if (conflict) throw new HotlensError(`cannot merge ${conflict}`, { file });
    this.#effectiveVariant |= variant;
    this.#variant |= contents.variant;
    // Whoever has a profile from the newer compiler has that compiler.
    if (contents.indexedVersion) this.#indexedVersion = Math.max(this.#indexedVersion ?? 0, contents.indexedVersion);
  }

  #addRecords(source: Records, nameIds: Int32Array, weight: Count): void {
    const known = source.model && this.#targetsOfModel.get(source.model);
    if (known) {
      for (let record = 0; record < source.length; record++) this.#addCounters(known[record], source, record, weight);
      return;
    }
    const reportsBefore = this.#reports;
    const targets = source.model && new Uint32Array(source.length);
    for (let record = 0; record < source.length; record++) {
      const target = this.#addRecord(source, record, nameIds[source.nameId(record)], weight);
      if (targets) targets[record] = target;
    }
    if (targets && this.#reports === reportsBefore) this.#targetsOfModel.set(source.model!, targets);
  }

  /** Gives the record that it went to. */
  #addRecord(source: Records, record: number, nameId: number, weight: Count): number {
    const { hashes } = this.#records;
    const low = source.hashes.low(record);
    const high = source.hashes.high(record);
    const first = this.#firstRecords.get(nameId);
    if (first === NONE) {
      this.#firstRecords.set(nameId, this.#records.length);
      return this.#copy(source, record, nameId, weight);
    }
    const isFirst = hashes.low(first) === low && hashes.high(first) === high;
    const target = isFirst ? first : this.#laterRecords.getOrInsert(`${nameId} ${high} ${low}`, this.#records.length);
    if (target === this.#records.length) return this.#copy(source, record, nameId, weight);
    this.#merge(target, source, record, weight);
    return target;
  }

  #copy(source: Records, record: number, nameId: number, weight: Count): number {
    const own = this.#records;
    const copy = own.append(source, record, nameId);
    const { counters } = own;
    if (weight !== 1 && !own.mark(copy)) {
      for (let i = own.firstCounter(copy); i < counters.length; i++) {
        counters.set(i, this.#weighted(0, counters.get(i), weight, MAX_COUNTER, record));
      }
    }
    for (let kind = 0; kind < VALUE_KINDS && own.hasSites(copy); kind++) {
      for (let site = own.firstSite(copy, kind); site < own.endSite(copy, kind); site++) {
        if (weight === 1 && own.isInOrder(site)) continue;
        const values = own.siteValues(site);
        for (const value of values) value.count = this.#weighted(0, value.count, weight, MAX_U64, record);
        this.#storeSite(site, values, record);
      }
    }
    return copy;
  }

  #merge(target: number, source: Records, record: number, weight: Count): void {
    const own = this.#records;
    if (own.counterCount(target) !== source.counterCount(record)) return this.#report("counters", record);
    const ownMark = own.mark(target);
    const mark = source.mark(record);
    if (ownMark || mark) {
      if (!ownMark || !mark) this.#report("mark", record);
      else if (mark === "hot") own.counters.set(own.firstCounter(target), PSEUDO_HOT);
      return;
    }
    this.#addCounters(target, source, record, weight);
    const ownBitmap = own.bitmap(target);
    const bitmap = source.bitmap(record);
    if (ownBitmap?.length !== bitmap?.length) return this.#report("bitmap", record);
    if (ownBitmap && bitmap) own.bitmaps.set(target, ownBitmap.map((byte, i) => byte | bitmap[i]));
    if (own.hasSites(target) || source.hasSites(record)) this.#mergeSites(target, source, record, weight);
  }

  #addCounters(target: number, source: Records, record: number, weight: Count): void {
    const { counters } = this.#records;
    const added = source.counters;
    const length = source.counterCount(record);
    const to = this.#records.firstCounter(target);
    const from = source.firstCounter(record);
    const factor = Number(weight);
    for (let i = 0; i < length; i++) {
      const sum = counters.approximate(to + i) + added.approximate(from + i) * factor;
      if (sum <= Number.MAX_SAFE_INTEGER) counters.set(to + i, sum);
      else counters.set(to + i, this.#weighted(counters.get(to + i), added.get(from + i), weight, MAX_COUNTER, record));
    }
  }

  #mergeSites(target: number, source: Records, record: number, weight: Count): void {
    const own = this.#records;
    const add = (sum: Count | undefined, count: Count) => this.#weighted(sum ?? 0, count, weight, MAX_U64, record);
    for (let kind = 0; kind < VALUE_KINDS; kind++) {
      const sites = own.siteCount(target, kind);
      const to = own.firstSite(target, kind);
      const from = source.firstSite(record, kind);
      if (sites !== source.siteCount(record, kind)) {
        this.#report("sites", record);
        continue;
      }
      for (let i = 0; i < sites; i++) {
        if (weight === 1 && addToKnownValues(own, to + i, source, from + i)) continue;
        this.#storeSite(to + i, unite(own.siteValues(to + i), source.siteValues(from + i), add), record);
      }
    }
  }

  #storeSite(site: number, values: SiteValue[], record: number): void {
    if (sortByCount(values).length > MAX_SITE_VALUES) {
      values.length = MAX_SITE_VALUES;
      this.#report("cut", record);
    }
    this.#records.replaceSiteValues(site, values);
  }

  /** `sum + count × weight`, saturated at `limit`. */
  #weighted(sum: Count, count: Count, weight: Count, limit: bigint, record: number): Count {
    const near = Number(sum) + Number(count) * Number(weight);
    if (near <= Number.MAX_SAFE_INTEGER) return near;
    const exact = BigInt(sum) + BigInt(count) * BigInt(weight);
    if (exact > limit) this.#report("overflow", record);
    return toCount(exact > limit ? limit : exact);
  }

  #addTraces({ traces, tracesSeen }: Contents, weight: Count, warn: (message: string) => void): void {
    const { maxTraces, maxTraceLength = Infinity } = this.#options;
    const cut = traces.filter(({ functions }) => functions.length > maxTraceLength).length;
    if (cut > 0) warn(`${cut} of its temporal traces were cut to ${maxTraceLength} functions`);
    const kept = traces.map((trace) => ({
      weight: multiplyCounts(trace.weight, weight),
      functions: trace.functions.slice(0, maxTraceLength),
    })).filter(({ functions }) => functions.length > 0);
    if (kept.length === 0) return;
    const wasWhole = this.#traces.seen <= this.#traces.traces.length;
    if (this.#traces.add(kept, tracesSeen) > 0 && wasWhole) warn(`a sample of ${maxTraces} temporal traces is kept`);
  }

  #report(trouble: Trouble, record: number): void {
    const { names, records, file } = this.#input!;
    this.#reports++;
    const key = `${trouble} ${file}`;
    const name = names.name(records.nameId(record));
    const known = this.#troubles.get(key);
    if (!known) {
      this.#troubles.set(key, {
        text: `${placePrefix({ file })}${quoted(name)} ${TROUBLES[trouble]}`,
        last: name,
        more: 0,
      });
    } else if (known.last !== name) Object.assign(known, { last: name, more: known.more + 1 });
  }
}

/** The contents as the writers need them, with equal records added up. */
export function consolidated(contents: Contents, warn: (message: string) => void): Contents {
  if (contents.merged) return contents;
  if (hasNothingToAdd(contents)) return { ...contents, merged: true };
  const accumulator = new Accumulator();
  accumulator.add(contents);
  for (const warning of accumulator.warnings) warn(warning);
  return accumulator.finish();
}

/** Whether merging would only copy the contents, as it would most files. */
export function hasNothingToAdd(contents: Contents): boolean {
  const { names, records, traces, binaryIds, vtables } = contents;
  if (traces.length > 0 || binaryIds.length > 1 || vtables.length > 0 || !names.areDistinct) return false;
  for (let site = 0; site < records.siteTotal; site++) if (!records.isInOrder(site)) return false;
  const groups = new RecordGroups(contents);
  return groups.nameIds.every((id) => {
    if (groups.onlyRecordOf(id) >= 0) return true;
    const hashes = groups.recordsOf(id).map((record) => records.hashes.get(record));
    return new Set(hashes).size === hashes.length;
  });
}
