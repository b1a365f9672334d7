/** How alike two instrumentation profiles are, in the terms of `llvm-profdata overlap`. */
import type { Count, CountList } from "../io/count.ts";
import { addWrapping } from "../profile/contract/summary.ts";
import { recordsOfRound } from "../profile/instr/contents.ts";
import type { InstrProfile } from "../profile/instr/instr_profile.ts";
import { type Records, VALUE_KINDS } from "../profile/instr/records.ts";
import { unite } from "../profile/instr/site_values.ts";
import { checkComparable, comparedContents, InstrPairs } from "./instr_pairs.ts";

/** One figure for the counters, and then one for each kind of value. */
export type Measures = Float64Array;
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

export interface InstrFunctionOverlap extends Overlap {
  name: string;
  hash: bigint;
}

export interface ProgramOverlap extends Overlap {
  /** The functions of the test profile that have another hash or shape in the base. */
  mismatched: Portion;
  onlyInTest: Portion;
  functions: InstrFunctionOverlap[];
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
  const sumsOf = ({ contents }: InstrProfile) => {
    const total = zeros();
    const sums = zeros();
    recordsOfRound(contents, contextSensitive).forEach((record) => add(total, measure(contents.records, record, sums)));
    return total;
  };
  const portion = () => ({ entries: 0, shares: zeros() });
  const program: ProgramOverlap = {
    base: sumsOf(base),
    test: sumsOf(test),
    shared: portion(),
    mismatched: portion(),
    onlyInTest: portion(),
    functions: [],
  };
  const pairs = new InstrPairs(comparedContents(base), test.contents);
  const { names, records } = pairs.after;
  const baseRecords = pairs.before.records;
  const count = (into: Portion, shares: Measures) => {
    into.entries++;
    add(into.shares, shares);
  };
  const wantsDetails = valueCutoff !== Infinity || Boolean(nameFilter);
  // These are filled anew for each record.
  const sums = zeros();
  const shares = zeros();
  const baseSide = { records: baseRecords, record: 0, sums: program.base };
  const testSide = { records, record: 0, sums: program.test };
  const countUnshared = (into: Portion) => {
    for (let i = 0; i < sums.length; i++) shares[i] = program.test[i] < 1 ? 0 : sums[i] / program.test[i];
    count(into, shares);
  };
  for (let record = 0; record < records.length; record++) {
    measure(records, record, sums);
    const partner = pairs.partner(record);
    if (!pairs.hasNamesake(record)) countUnshared(program.onlyInTest);
    else if (sums[COUNTERS] < 1) program.shared.entries++;
    else if (partner === undefined || !sameShape(baseRecords, partner, records, record)) {
      countUnshared(program.mismatched);
    } else {
      baseSide.record = partner;
      testSide.record = record;
      count(program.shared, sharedPart(baseSide, testSide, shares));
      if (!wantsDetails) continue;
      const name = names.name(records.nameId(record));
      if (records.maxCounter(record) < valueCutoff && !(nameFilter && name.includes(nameFilter))) continue;
      const own = { base: measure(baseRecords, partner, zeros()), test: sums.slice() };
      const ownShares = sharedPart({ ...baseSide, sums: own.base }, { ...testSide, sums }, zeros());
      const shared = { entries: records.counterCount(record), shares: ownShares };
      program.functions.push({ name, hash: records.hashes.get(record), ...own, shared });
    }
  }
  return program;
}

function zeros(): Measures {
  return new Float64Array(1 + VALUE_KINDS);
}

/** For four numbers, a loop beats `fill`. */
function clear(measures: Measures): void {
  for (let i = 0; i < measures.length; i++) measures[i] = 0;
}

function add(sums: Measures, added: Measures): Measures {
  for (let i = 0; i < sums.length; i++) sums[i] += added[i];
  return sums;
}

/** Fills in `sums`, and returns it. */
function measure(records: Records, record: number, sums: Measures): Measures {
  clear(sums);
  sums[COUNTERS] = Number(sumOf(records.counters, records.firstCounter(record), records.endCounter(record), 0));
  for (let kind = 0; kind < VALUE_KINDS && records.hasSites(record); kind++) {
    let sum: Count = 0;
    for (let site = records.firstSite(record, kind); site < records.endSite(record, kind); site++) {
      sum = sumOf(records.valueCounts, records.firstValue(site), records.endValue(site), sum);
    }
    sums[1 + kind] = Number(sum);
  }
  return sums;
}

function sumOf(counts: CountList, start: number, end: number, sum: Count): Count {
  let near = Number(sum);
  for (let i = start; i < end; i++) near += counts.approximate(i);
  if (near <= Number.MAX_SAFE_INTEGER) return near;
  for (let i = start; i < end; i++) sum = addWrapping(sum, counts.get(i));
  return sum;
}

function sameShape(base: Records, baseRecord: number, test: Records, testRecord: number): boolean {
  for (let kind = 0; kind < VALUE_KINDS; kind++) {
    if (base.siteCount(baseRecord, kind) !== test.siteCount(testRecord, kind)) return false;
  }
  return base.counterCount(baseRecord) === test.counterCount(testRecord);
}

/** A record, and the sums that its counts are shares of. */
interface WeighedRecord {
  records: Records;
  record: number;
  sums: Measures;
}

/** Fills in `shared`: for each measure, the sum over the counts that correspond of the smaller of the two shares. */
function sharedPart(base: WeighedRecord, test: WeighedRecord, shared: Measures): Measures {
  clear(shared);
  const baseFirst = base.records.firstCounter(base.record);
  const testFirst = test.records.firstCounter(test.record);
  for (let i = 0, length = base.records.counterCount(base.record); i < length; i++) {
    const baseCount = base.records.counters.approximate(baseFirst + i);
    shared[COUNTERS] += smallerShare(
      baseCount,
      base.sums[COUNTERS],
      test.records.counters.approximate(testFirst + i),
      test.sums[COUNTERS],
    );
  }
  for (let kind = 0; kind < VALUE_KINDS && base.records.hasSites(base.record); kind++) {
    shared[1 + kind] = sharedValues(base, test, kind);
  }
  return shared;
}

function sharedValues(base: WeighedRecord, test: WeighedRecord, kind: number): number {
  let shared = 0;
  const addPair = (baseCount: Count | undefined, testCount: Count) => {
    shared += smallerShare(Number(baseCount ?? 0), base.sums[1 + kind], Number(testCount), test.sums[1 + kind]);
    return testCount;
  };
  const baseFirst = base.records.firstSite(base.record, kind);
  const testFirst = test.records.firstSite(test.record, kind);
  for (let i = 0; i < base.records.siteCount(base.record, kind); i++) {
    unite(base.records.siteValues(baseFirst + i), test.records.siteValues(testFirst + i), addPair);
  }
  return shared;
}

function smallerShare(baseCount: number, baseSum: number, testCount: number, testSum: number): number {
  return baseSum >= 1 && testSum >= 1 ? Math.min(baseCount / baseSum, testCount / testSum) : 0;
}
