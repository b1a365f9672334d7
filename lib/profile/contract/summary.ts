/** The distribution of a profile's counts, from which the compiler decides what is hot and what is cold. */
import { type Count, toCount } from "../../io/count.ts";

/** Cutoffs are parts of this. */
export const CUTOFF_SCALE = 1_000_000;
export const HOT_CUTOFF = 990_000;
const COLD_CUTOFF = 999_999;
// deno-fmt-ignore
const DEFAULT_CUTOFFS: readonly number[] = [
  10_000, 100_000, 200_000, 300_000, 400_000, 500_000, 600_000, 700_000, 800_000, 900_000, 950_000, HOT_CUTOFF,
  999_000, 999_900, 999_990, COLD_CUTOFF,
];

/** How many of the largest counts it takes to reach a share of the total. */
export interface CutoffEntry {
  /** The share of the total, in parts per million. */
  cutoff: number;
  /** The smallest count that is needed. */
  minCount: Count;
  /** How many counts are at least that large. */
  counts: number;
}

/** The distribution of an LLVM profile's counts: those of its lines, or its counters. */
export interface ProfileSummary {
  /** The number of functions. All contexts of one count once, and each hash of an instrumented one counts. */
  functions: number;
  /** The number of counts. */
  counts: number;
  /** Their sum, modulo 2^64. */
  total: Count;
  /** The largest of them. */
  maxCount: Count;
  /** The largest count at a function's entry, or in its first counter. */
  maxFunctionCount: Count;
  /** How many counts make up each share of the total. */
  cutoffs: CutoffEntry[];
  /** Counts from this one up make 99% of the total. */
  hotThreshold: Count;
  /** Counts from this one up make 99.9999% of the total. */
  coldThreshold: Count;
}

/** The counts at which the compiler takes code to be hot, and cold. */
export type Thresholds = Pick<ProfileSummary, "hotThreshold" | "coldThreshold">;

/** The smallest count of the first entry that reaches `cutoff`, or 0 if none does. */
function thresholdAt(entries: readonly CutoffEntry[], cutoff: number): Count {
  return entries.find((entry) => entry.cutoff >= cutoff)?.minCount ?? 0;
}

export function thresholds(entries: readonly CutoffEntry[]): Thresholds {
  return { hotThreshold: thresholdAt(entries, HOT_CUTOFF), coldThreshold: thresholdAt(entries, COLD_CUTOFF) };
}

const SMALL = 1 << 14;

/** The distinct counts, the largest first, with how often each occurs. */
interface Histogram {
  counts: Count[];
  frequencies: number[];
  total: Count;
}

/** Collects counts for a summary. Sums wrap at 2^64, as in the summaries that LLVM writes. */
export class CountDistribution {
  /** How many counts were added. */
  length = 0;
  #smallFrequencies = new Uint32Array(SMALL);
  #others: number[] = [];
  #beyondSafe: bigint[] = [];
  #known: Histogram | undefined;

  add(count: Count): void {
    this.length++;
    this.#known = undefined;
    if (typeof count === "bigint") this.#beyondSafe.push(count);
    else if (count < SMALL) this.#smallFrequencies[count]++;
    else this.#others.push(count);
  }

  get max(): Count {
    return this.#histogram.counts[0] ?? 0;
  }

  get total(): Count {
    return this.#histogram.total;
  }

  /** One entry for each cutoff, in ascending order. Equal counts are taken all together or not at all. */
  detailed(cutoffs: readonly number[] = DEFAULT_CUTOFFS): CutoffEntry[] {
    const histogram = this.#histogram;
    const total = BigInt(this.total);
    let next = 0;
    let sum: Count = 0;
    let minCount: Count = 0;
    let counts = 0;
    return cutoffs.toSorted((a, b) => a - b).map((cutoff) => {
      const wanted = toCount(total * BigInt(cutoff) / BigInt(CUTOFF_SCALE));
      for (; sum < wanted && next < histogram.counts.length; next++) {
        minCount = histogram.counts[next];
        sum = addWrapping(sum, minCount, histogram.frequencies[next]);
        counts += histogram.frequencies[next];
      }
      return { cutoff, minCount, counts };
    });
  }

  get #histogram(): Histogram {
    if (this.#known) return this.#known;
    const histogram: Histogram = { counts: [], frequencies: [], total: 0 };
    addSorted(histogram, BigUint64Array.from(this.#beyondSafe).sort());
    addSorted(histogram, new Float64Array(this.#others).sort());
    for (let count = SMALL - 1; count >= 0; count--) {
      if (this.#smallFrequencies[count] > 0) addGroup(histogram, count, this.#smallFrequencies[count]);
    }
    return this.#known = histogram;
  }
}

function addSorted(histogram: Histogram, ascending: ArrayLike<Count>): void {
  for (let end = ascending.length, start = end; end > 0; end = start) {
    while (start > 0 && ascending[start - 1] === ascending[end - 1]) start--;
    addGroup(histogram, ascending[start], end - start);
  }
}

function addGroup(histogram: Histogram, count: Count, frequency: number): void {
  histogram.counts.push(count);
  histogram.frequencies.push(frequency);
  histogram.total = addWrapping(histogram.total, count, frequency);
}

/** `sum + count × times`, modulo 2^64. */
export function addWrapping(sum: Count, count: Count, times = 1): Count {
  if (typeof sum === "number" && typeof count === "number" && sum + count * times <= Number.MAX_SAFE_INTEGER) {
    return sum + count * times;
  }
  return toCount(BigInt.asUintN(64, BigInt(sum) + BigInt(count) * BigInt(times)));
}
