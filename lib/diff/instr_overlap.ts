/** How alike two instrumentation profiles are, in the terms of `llvm-profdata overlap`. */
import type { Count } from "../io/count.ts";
import { recordsOfRound } from "../profile/instr/contents.ts";
import { addWrapping } from "../profile/contract/summary.ts";
import type { InstrProfile } from "../profile/instr/instr_profile.ts";
import { type Records, type SiteValue, VALUE_KINDS } from "../profile/instr/records.ts";
import { compareValues, sortByValue } from "../profile/instr/site_values.ts";
import { checkComparable, comparedContents, InstrPairs } from "./instr_pairs.ts";

/** One figure for the counters, and then one for each kind of value. */
export type Measures = number[];
export const COUNTERS = 0;

/** Some functions or counters, and their share of each measure. */
export interface Portion {
  entries: number;
  shares: Measures;
}

export interface Overlap {
  /** The sums of the two sides. */
  base: Measures;
  test: Measures;
  shared: Portion;
}

export interface FunctionOverlap extends Overlap {
  name: string;
  hash: bigint;
}

export interface ProgramOverlap extends Overlap {
  /** The functions of the test profile that have another hash or shape in the base. */
  mismatched: Portion;
  onlyInTest: Portion;
  functions: FunctionOverlap[];
}

export interface OverlapOptions {
  /** Shares are of the sums of the context-sensitive round. As in LLVM, the records of both rounds are compared. */
  contextSensitive?: boolean;
  /** Gives details for the functions whose largest count in the test profile reaches this. */
  valueCutoff?: Count;
  /** Gives details for the functions whose names hold this. */
  nameFilter?: string;
}

export function programOverlap(base: InstrProfile, test: InstrProfile, options: OverlapOptions = {}): ProgramOverlap {
  checkComparable(base, test);
  const { contextSensitive = false, valueCutoff = Infinity, nameFilter } = options;
  const sumsOf = ({ contents }: InstrProfile) =>
    recordsOfRound(contents, contextSensitive).reduce(
      (sums, record) => add(sums, measure(contents.records, record)),
      zeros(),
    );
  const portion = () => ({ entries: 0, shares: zeros() });
  const program: ProgramOverlap = {
    base: sumsOf(base),
    test: sumsOf(test),
    shared: portion(),
    mismatched: portion(),
    onlyInTest: portion(),
    functions: [],
  };
  const pairs = new InstrPairs(comparedContents(base), test.contents), { names, records } = pairs.after;
  const baseRecords = pairs.before.records;
  const count = (into: Portion, shares: Measures) => {
    into.entries++;
    add(into.shares, shares);
  };
  for (const record of records.all()) {
    const sums = measure(records, record), partner = pairs.partner(record);
    const shares = sums.map((sum, i) => program.test[i] < 1 ? 0 : sum / program.test[i]);
    if (pairs.namesakes(record).length === 0) count(program.onlyInTest, shares);
    else if (sums[COUNTERS] < 1) program.shared.entries++;
    else if (partner === undefined || !sameShape(baseRecords, partner, records, record)) {
      count(program.mismatched, shares);
    } else {
      const counts = pairedCounts(baseRecords, partner, records, record), name = names.name(records.nameId(record));
      count(program.shared, sharedPart(counts, program.base, program.test));
      if (records.maxCounter(record) < valueCutoff && !(nameFilter && name.includes(nameFilter))) continue;
      const baseSums = measure(baseRecords, partner);
      const shared = { entries: records.counterCount(record), shares: sharedPart(counts, baseSums, sums) };
      program.functions.push({ name, hash: records.hashes.get(record), base: baseSums, test: sums, shared });
    }
  }
  return program;
}

function zeros(): Measures {
  return new Array(1 + VALUE_KINDS).fill(0);
}

function add(sums: Measures, added: Measures): Measures {
  for (let i = 0; i < sums.length; i++) sums[i] += added[i];
  return sums;
}

function measure(records: Records, record: number): Measures {
  const sums = zeros(), sum = (counts: Count[]) => Number(counts.reduce((all, count) => addWrapping(all, count), 0));
  sums[COUNTERS] = sum(records.countersOf(record));
  for (let kind = 0; kind < VALUE_KINDS && records.hasSites(record); kind++) {
    sums[1 + kind] = sum(records.sitesOf(record, kind).flat().map(({ count }) => count));
  }
  return sums;
}

function sameShape(base: Records, baseRecord: number, test: Records, testRecord: number): boolean {
  for (let kind = 0; kind < VALUE_KINDS; kind++) {
    if (base.siteCount(baseRecord, kind) !== test.siteCount(testRecord, kind)) return false;
  }
  return base.counterCount(baseRecord) === test.counterCount(testRecord);
}

/** The counts that correspond, side by side. */
interface PairedCounts {
  base: Count[];
  test: Count[];
}

/** For each measure. */
function pairedCounts(base: Records, baseRecord: number, test: Records, testRecord: number): PairedCounts[] {
  const measures = [{ base: base.countersOf(baseRecord), test: test.countersOf(testRecord) }];
  for (let kind = 0; kind < VALUE_KINDS; kind++) {
    const paired: PairedCounts = { base: [], test: [] }, testSites = test.sitesOf(testRecord, kind);
    base.sitesOf(baseRecord, kind).forEach((site, i) =>
      pairValues(sortByValue(site), sortByValue(testSites[i]), paired)
    );
    measures.push(paired);
  }
  return measures;
}

function pairValues(base: SiteValue[], test: SiteValue[], paired: PairedCounts): void {
  for (let i = 0, j = 0; i < base.length && j < test.length;) {
    const order = compareValues(base[i], test[j]);
    if (order === 0) paired.base.push(base[i].count), paired.test.push(test[j].count);
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
}

function sharedPart(measures: PairedCounts[], baseSums: Measures, testSums: Measures): Measures {
  return measures.map(({ base, test }, m) => {
    let shared = 0;
    for (let i = 0; i < base.length && baseSums[m] >= 1 && testSums[m] >= 1; i++) {
      shared += Math.min(Number(base[i]) / baseSums[m], Number(test[i]) / testSums[m]);
    }
    return shared;
  });
}
