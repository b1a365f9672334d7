/** When runs that are made in turn have said enough. */
import { around, marginOf, mean, meanChange, type Series, spreadOf } from "../stats/intervals.ts";

/** Fewer pairs say too little of their own spread. */
const MIN_PAIRS = 6;
/**
 * Each look at the runs is another chance to be misled, so a look ends them only on far stronger evidence than the
 * report then asks for (Haybittle and Peto's rule). tests/noise/stopping_test.ts checks the error rate that is left.
 */
const LOOK_RISK = 0.002;
/** Without a limit, a change of less than this is not worth waiting for. */
const NEGLIGIBLE = 0.02;
/** A side with this many samples shows a function that costs 3% of the total more. A larger change needs fewer. */
const SAMPLES = { enough: 25_000, forChange: 0.06, least: 5000 };
/** A very short command never gets that many. */
const PAIRS_FOR_SAMPLES = 40;

/** What the runs so far measured. */
export interface Measured {
  /** The total, and the wall time. */
  series: readonly Series[];
  /** On the side that has fewer. */
  samples: number;
}

/** Whether more pairs of runs are unlikely to change the verdict or the findings. */
export function isClear({ series, samples }: Measured, limit: number | undefined): boolean {
  const pairs = series[0].before.length;
  if (pairs < MIN_PAIRS) return false;
  const growths = series.map((own) =>
    around(meanChange(own), marginOf(spreadOf(own), LOOK_RISK)).map((change) => change / mean(own.before))
  );
  const [[low, high]] = growths;
  const sureChange = Math.max(low, -high, SAMPLES.forChange);
  const wanted = Math.max(SAMPLES.least, SAMPLES.enough * SAMPLES.forChange / sureChange);
  if (samples < wanted && pairs < PAIRS_FOR_SAMPLES) return false;
  if (limit === undefined) return low > 0 || high < 0 || (low > -NEGLIGIBLE && high < NEGLIGIBLE);
  return growths.some(([low]) => low > limit) || growths.every(([, high]) => high < limit);
}

/** The same for one command. */
export function isProfiled(runs: number, samples: number): boolean {
  return runs >= PAIRS_FOR_SAMPLES || (runs >= 3 && samples >= SAMPLES.least);
}
