import { type Count, CountList, MAX_U64 } from "../../io/count.ts";
import { U32List } from "./u32_list.ts";
import { U64List } from "./u64_list.ts";

/** The kinds of profiled value, as the formats number them. The first and the last are MD5s of names. */
export const IPVK_INDIRECT_CALL_TARGET = 0;
export const IPVK_MEM_OP_SIZE = 1;
export const IPVK_VTABLE_TARGET = 2;
export const VALUE_KINDS = 3;

/** The binary formats count a site's values in one byte. */
export const MAX_SITE_VALUES = 255;
/** A first counter with one of these values is no count: it marks the function as hot, or as warm. */
export const PSEUDO_HOT = MAX_U64;
export const PSEUDO_WARM = MAX_U64 - 1n;
/** Where counters saturate. */
export const MAX_COUNTER = MAX_U64 - 2n;
/** Room is made for no larger a file in advance. */
export const MAX_EXPECTED_BYTES = 2 ** 28;
/** Bit 60 of a function's hash. */
const CONTEXT_SENSITIVE_IN_HIGH_HALF = 1 << 28;

/** One value of a site, in two halves, with how often it was seen. */
export interface SiteValue {
  low: number;
  high: number;
  count: Count;
}

/**
 * The records of a profile, in columns. A record is a function's name and hash with its counters, its MC/DC bitmap
 * and, for each kind of value, its sites; each is known by its index. To add one, call `begin` and then push its
 * counters and sites. The `Records` of a finished profile are never changed.
 */
export class Records {
  /** The records that these were made from by `withCounters`. */
  readonly model: Records | undefined;
  readonly hashes: U64List;
  readonly counters: CountList;
  readonly bitmaps: Map<number, Uint8Array> = new Map();
  readonly values: U64List;
  readonly valueCounts: CountList;
  readonly #nameIds: U32List;
  readonly #counterStarts: U32List;
  /** Where each record's entry is in `#siteRanges`. Records without sites share the first. */
  readonly #siteEntries: U32List;
  /** An entry is the first site and the number of sites, for each kind. */
  readonly #siteRanges: U32List;
  /** For each site, its first value and the number of its values. */
  readonly #valueRanges: U32List;

  /**
   * Makes room for the records of an indexed file of that size, in the proportions of a C++ program. Pages that are
   * never written cost no memory, while growing copies a column and leaves the old one to the collector.
   */
  constructor(expectedBytes = 0, like?: { model: Records; counters: CountList }) {
    const room = (bytesEach: number) => Math.ceil(Math.min(expectedBytes, MAX_EXPECTED_BYTES) / bytesEach);
    const model = this.model = like?.model;
    this.counters = like?.counters ?? new CountList(room(16));
    this.hashes = model?.hashes ?? new U64List(room(128));
    this.values = model?.values ?? new U64List(room(64));
    this.valueCounts = model?.valueCounts ?? new CountList(room(64));
    this.#nameIds = model ? model.#nameIds : new U32List(room(128));
    this.#counterStarts = model ? model.#counterStarts : new U32List(room(128));
    this.#siteEntries = model ? model.#siteEntries : new U32List(room(128));
    this.#siteRanges = model ? model.#siteRanges : new U32List(room(64));
    this.#valueRanges = model ? model.#valueRanges : new U32List(room(64));
    if (!model) this.#addSiteEntry();
  }

  /** The same records with other counts. They must have neither sites nor bitmaps. */
  withCounters(counters: CountList): Records {
    return new Records(0, { model: this, counters });
  }

  /** Forgets all records and keeps the memory, for a reader that gives a file in parts. */
  clear(): void {
    const columns = [
      this.hashes,
      this.counters,
      this.values,
      this.valueCounts,
      this.#nameIds,
      this.#counterStarts,
      this.#siteEntries,
      this.#siteRanges,
      this.#valueRanges,
    ];
    for (const column of columns) column.length = 0;
    this.bitmaps.clear();
    this.#addSiteEntry();
  }

  get length(): number {
    return this.#nameIds.length;
  }

  /** The number of sites in all records, which are numbered from 0. */
  get siteTotal(): number {
    return this.#valueRanges.length / 2;
  }

  /** Every record's index. */
  all(): IteratorObject<number> {
    return this.#nameIds.view().keys();
  }

  /** The indexes of the records that pass a test. */
  where(test: (record: number) => boolean): Uint32Array {
    const chosen = new U32List(this.length);
    for (let record = 0; record < this.length; record++) if (test(record)) chosen.push(record);
    return chosen.view();
  }

  nameId(record: number): number {
    return this.#nameIds.get(record);
  }

  /** The id of each record's name. */
  nameIds(): Uint32Array {
    return this.#nameIds.view();
  }

  begin(nameId: number, hashLow: number, hashHigh: number): number {
    this.hashes.pushHalves(hashLow, hashHigh);
    this.#counterStarts.push(this.counters.length);
    this.#siteEntries.push(0);
    this.#nameIds.push(nameId);
    return this.length - 1;
  }

  /** Adds a site without values to the last record. The sites of one kind must be added in a row. */
  beginSite(kind: number): void {
    const record = this.length - 1;
    const ranges = this.#siteRanges;
    if (!this.hasSites(record)) this.#siteEntries.set(record, this.#addSiteEntry());
    const range = this.#siteEntries.get(record) + 2 * kind;
    const sites = ranges.get(range + 1);
    if (sites === 0) ranges.set(range, this.#valueRanges.length / 2);
    ranges.set(range + 1, sites + 1);
    this.#valueRanges.push(this.values.length);
    this.#valueRanges.push(0);
  }

  /** Adds a value to the last site. */
  pushValue(low: number, high: number, count: Count): void {
    const last = this.#valueRanges.length - 1;
    this.values.pushHalves(low, high);
    this.valueCounts.push(count);
    this.#valueRanges.set(last, this.#valueRanges.get(last) + 1);
  }

  /** Adds a copy of a record of `source`, and gives its index. */
  append(source: Records, record: number, nameId: number = source.nameId(record)): number {
    const copy = this.begin(nameId, source.hashes.low(record), source.hashes.high(record));
    this.counters.pushRange(source.counters, source.firstCounter(record), source.endCounter(record));
    const bitmap = source.bitmap(record);
    if (bitmap) this.bitmaps.set(copy, bitmap);
    if (source.hasSites(record)) this.#appendSites(source, record);
    return copy;
  }

  firstCounter(record: number): number {
    return this.#counterStarts.get(record);
  }

  endCounter(record: number): number {
    return record + 1 < this.length ? this.#counterStarts.get(record + 1) : this.counters.length;
  }

  counterCount(record: number): number {
    return this.endCounter(record) - this.firstCounter(record);
  }

  countersOf(record: number): Count[] {
    const counts = [];
    for (let i = this.firstCounter(record); i < this.endCounter(record); i++) counts.push(this.counters.get(i));
    return counts;
  }

  maxCounter(record: number): Count {
    let max: Count = 0;
    for (let i = this.firstCounter(record), end = this.endCounter(record); i < end; i++) {
      if (this.counters.get(i) > max) max = this.counters.get(i);
    }
    return max;
  }

  /** The sum of the counters, for analysis: it is rounded above 2^53, and 0 for a record that has a mark. */
  total(record: number): number {
    let total = 0;
    for (let i = this.firstCounter(record), end = this.endCounter(record); i < end; i++) {
      total += this.counters.approximate(i);
    }
    return this.mark(record) ? 0 : total;
  }

  /** Bitmaps are shared between copies: replace one, and never write to it. */
  bitmap(record: number): Uint8Array | undefined {
    return this.bitmaps.size > 0 ? this.bitmaps.get(record) : undefined;
  }

  /** The mark of a record whose first counter is no count. */
  mark(record: number): "hot" | "warm" | undefined {
    const first = this.counters.get(this.firstCounter(record));
    if (typeof first === "number") return undefined;
    return first === PSEUDO_HOT ? "hot" : first === PSEUDO_WARM ? "warm" : undefined;
  }

  /** It has a meaning only in an IR-level profile: a front end's hashes use all 64 bits. */
  hasContextSensitiveBit(record: number): boolean {
    return (this.hashes.high(record) & CONTEXT_SENSITIVE_IN_HIGH_HALF) !== 0;
  }

  hasSites(record: number): boolean {
    return this.#siteEntries.get(record) !== 0;
  }

  firstSite(record: number, kind: number): number {
    return this.#siteRanges.get(this.#siteEntries.get(record) + 2 * kind);
  }

  siteCount(record: number, kind: number): number {
    return this.#siteRanges.get(this.#siteEntries.get(record) + 2 * kind + 1);
  }

  endSite(record: number, kind: number): number {
    return this.firstSite(record, kind) + this.siteCount(record, kind);
  }

  firstValue(site: number): number {
    return this.#valueRanges.get(2 * site);
  }

  valueCount(site: number): number {
    return this.#valueRanges.get(2 * site + 1);
  }

  endValue(site: number): number {
    return this.firstValue(site) + this.valueCount(site);
  }

  /** Whether a site is as merging leaves it: within the limit, and with the most frequent value first. */
  isInOrder(site: number): boolean {
    for (let i = this.firstValue(site) + 1; i < this.endValue(site); i++) {
      if (this.valueCounts.get(i) > this.valueCounts.get(i - 1)) return false;
    }
    return this.valueCount(site) <= MAX_SITE_VALUES;
  }

  /** A copy of a site's values. */
  siteValues(site: number): SiteValue[] {
    const values = [];
    for (let i = this.firstValue(site); i < this.endValue(site); i++) {
      values.push({ low: this.values.low(i), high: this.values.high(i), count: this.valueCounts.get(i) });
    }
    return values;
  }

  /** Copies of the values of each site of one kind. */
  sitesOf(record: number, kind: number): SiteValue[][] {
    const sites = [];
    for (let site = this.firstSite(record, kind); site < this.endSite(record, kind); site++) {
      sites.push(this.siteValues(site));
    }
    return sites;
  }

  /** A site that grows moves to the end of the columns, so this is not for use while a record is being added. */
  replaceSiteValues(site: number, values: readonly SiteValue[]): void {
    if (values.length > this.valueCount(site)) {
      this.#valueRanges.set(2 * site, this.values.length);
      for (let i = 0; i < values.length; i++) {
        this.values.pushHalves(0, 0);
        this.valueCounts.push(0);
      }
    }
    this.#valueRanges.set(2 * site + 1, values.length);
    let at = this.firstValue(site);
    for (const { low, high, count } of values) {
      this.values.setHalves(at, low, high);
      this.valueCounts.set(at++, count);
    }
  }

  #appendSites(source: Records, record: number): void {
    for (let kind = 0; kind < VALUE_KINDS; kind++) {
      for (let site = source.firstSite(record, kind), end = source.endSite(record, kind); site < end; site++) {
        this.beginSite(kind);
        for (let i = source.firstValue(site), end = source.endValue(site); i < end; i++) {
          this.pushValue(source.values.low(i), source.values.high(i), source.valueCounts.get(i));
        }
      }
    }
  }

  #addSiteEntry(): number {
    for (let i = 0; i < 2 * VALUE_KINDS; i++) this.#siteRanges.push(0);
    return this.#siteRanges.length - 2 * VALUE_KINDS;
  }
}
