/** How alike two instrumentation profiles are, in the terms of `llvm-profdata overlap`. */
import type { Count, CountList } from "../io/count.ts";
import { addWrapping } from "../profile/contract/summary.ts";
import { recordsOfRound } from "../profile/instr/contents.ts";
import type { InstrProfile } from "../profile/instr/instr_profile.ts";
import { type Records, VALUE_KINDS } from "../profile/instr/records.ts";
import { unite } from "../profile/instr/site_values.ts";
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
  const pairs = new InstrPairs(comparedContents(base), test.contents);
  const { names, records } = pairs.after;
  const baseRecords = pairs.before.records;
  const count = (into: Portion, shares: Measures) => {
    into.entries++;
    add(into.shares, shares);
  };
  for (const record of records.all()) {
    const sums = measure(records, record);
    const partner = pairs.partner(record);
    const shares = sums.map((sum, i) => program.test[i] < 1 ? 0 : sum / program.test[i]);
    if (pairs.namesakes(record).length === 0) count(program.onlyInTest, shares);
    else if (sums[COUNTERS] < 1) program.shared.entries++;
    else if (partner === undefined || !sameShape(baseRecords, partner, records, record)) {
      count(program.mismatched, shares);
    } else {
      const sharesOf = (baseSums: Measures, testSums: Measures) =>
        sharedPart({ records: baseRecords, record: partner, sums: baseSums }, { records, record, sums: testSums });
      count(program.shared, sharesOf(program.base, program.test));
      if (valueCutoff === Infinity && !nameFilter) continue;
      const name = names.name(records.nameId(record));
      if (records.maxCounter(record) < valueCutoff && !(nameFilter && name.includes(nameFilter))) continue;
      const baseSums = measure(baseRecords, partner);
      const shared = { entries: records.counterCount(record), shares: sharesOf(baseSums, sums) };
      program.functions.push({ name, hash: records.hashes.get(record), base: baseSums, test: sums, shared });
    }
  }
  return program;
}

function zeros(): Measures {
  return [0, 0, 0, 0];
}

function add(sums: Measures, added: Measures): Measures {
  for (let i = 0; i < sums.length; i++) sums[i] += added[i];
  return sums;
}

function measure(records: Records, record: number): Measures {
  const sums = zeros();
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

/** For each measure, the sum over the counts that correspond of the smaller of the two shares. */
function sharedPart(base: WeighedRecord, test: WeighedRecord): Measures {
  const shared = zeros();
  const addPair = (m: number, baseCount: number, testCount: number) => {
    if (base.sums[m] >= 1 && test.sums[m] >= 1) {
      shared[m] += Math.min(baseCount / base.sums[m], testCount / test.sums[m]);
    }
  };
  const baseFirst = base.records.firstCounter(base.record);
  const testFirst = test.records.firstCounter(test.record);
  for (let i = 0, length = base.records.counterCount(base.record); i < length; i++) {
    addPair(
      COUNTERS,
      base.records.counters.approximate(baseFirst + i),
      test.records.counters.approximate(testFirst + i),
    );
  }
  for (let kind = 0; kind < VALUE_KINDS && base.records.hasSites(base.record); kind++) {
    const testSites = test.records.sitesOf(test.record, kind);
    base.records.sitesOf(base.record, kind).forEach((values, site) => {
      unite(values, testSites[site], (baseCount, testCount) => {
        addPair(1 + kind, Number(baseCount ?? 0), Number(testCount));
        return testCount;
      });
    });
  }
  return shared;
}
