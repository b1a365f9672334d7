import { type Count, CountList, MAX_U64 } from "../../io/count.ts";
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
  readonly nameIds: number[] = [];
  readonly hashes: U64List = new U64List();
  readonly counters: CountList;
  readonly bitmaps: Map<number, Uint8Array> = new Map();
  readonly values: U64List = new U64List();
  readonly valueCounts: CountList = new CountList();
  readonly #counterStarts: number[] = [];
  /** Where each record's entry is in `#siteRanges`. Records without sites share the first. */
  readonly #siteEntries: number[] = [];
  /** An entry is the first site and the number of sites, for each kind. */
  readonly #siteRanges: number[] = Array.from({ length: 2 * VALUE_KINDS }, () => 0);
  /** For each site, its first value and the number of its values. */
  readonly #valueRanges: number[] = [];

  constructor(expectedCounters?: number) {
    this.counters = new CountList(expectedCounters);
  }

  get length(): number {
    return this.nameIds.length;
  }

  /** Every record's index. */
  all(): IteratorObject<number> {
    return this.nameIds.keys();
  }

  begin(nameId: number, hashLow: number, hashHigh: number): number {
    this.hashes.pushHalves(hashLow, hashHigh);
    this.#counterStarts.push(this.counters.length);
    this.#siteEntries.push(0);
    return this.nameIds.push(nameId) - 1;
  }

  /** Adds a site without values to the last record. The sites of one kind must be added in a row. */
  beginSite(kind: number): void {
    const record = this.length - 1, ranges = this.#siteRanges;
    if (!this.hasSites(record)) {
      this.#siteEntries[record] = ranges.length;
      for (let i = 0; i < 2 * VALUE_KINDS; i++) ranges.push(0);
    }
    const range = this.#siteEntries[record] + 2 * kind;
    if (ranges[range + 1]++ === 0) ranges[range] = this.#valueRanges.length / 2;
    this.#valueRanges.push(this.values.length, 0);
  }

  /** Adds a value to the last site. */
  pushValue(low: number, high: number, count: Count): void {
    this.values.pushHalves(low, high);
    this.valueCounts.push(count);
    this.#valueRanges[this.#valueRanges.length - 1]++;
  }

  /** Adds a copy of a record of `source`, and gives its index. */
  append(source: Records, record: number, nameId: number = source.nameIds[record]): number {
    const copy = this.begin(nameId, source.hashes.low(record), source.hashes.high(record));
    const { counters } = source;
    for (let i = source.firstCounter(record), end = source.endCounter(record); i < end; i++) {
      this.counters.push(counters.get(i));
    }
    const bitmap = source.bitmap(record);
    if (bitmap) this.bitmaps.set(copy, bitmap);
    for (let kind = 0; kind < VALUE_KINDS && source.hasSites(record); kind++) {
      for (let site = source.firstSite(record, kind); site < source.endSite(record, kind); site++) {
        this.beginSite(kind);
        for (let i = source.firstValue(site); i < source.endValue(site); i++) {
          this.pushValue(source.values.low(i), source.values.high(i), source.valueCounts.get(i));
        }
      }
    }
    return copy;
  }

  firstCounter(record: number): number {
    return this.#counterStarts[record];
  }

  endCounter(record: number): number {
    return record + 1 < this.length ? this.#counterStarts[record + 1] : this.counters.length;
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
    return this.#siteEntries[record] !== 0;
  }

  firstSite(record: number, kind: number): number {
    return this.#siteRanges[this.#siteEntries[record] + 2 * kind];
  }

  siteCount(record: number, kind: number): number {
    return this.#siteRanges[this.#siteEntries[record] + 2 * kind + 1];
  }

  endSite(record: number, kind: number): number {
    return this.firstSite(record, kind) + this.siteCount(record, kind);
  }

  firstValue(site: number): number {
    return this.#valueRanges[2 * site];
  }

  valueCount(site: number): number {
    return this.#valueRanges[2 * site + 1];
  }

  endValue(site: number): number {
    return this.firstValue(site) + this.valueCount(site);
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
      this.#valueRanges[2 * site] = this.values.length;
      for (let i = 0; i < values.length; i++) {
        this.values.pushHalves(0, 0);
        this.valueCounts.push(0);
      }
    }
    this.#valueRanges[2 * site + 1] = values.length;
    let at = this.firstValue(site);
    for (const { low, high, count } of values) {
      this.values.setHalves(at, low, high);
      this.valueCounts.set(at++, count);
    }
  }
}
