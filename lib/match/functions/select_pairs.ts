/** Picks matches from candidate pairs. A wrong match is worse than none, so a pair must clearly beat its rivals. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { areUnrelatedInstances } from "./instances.ts";
import { Likeness, type PairEvidence } from "./likeness.ts";
import type { Match, Matching } from "./matching.ts";

export type Candidate = readonly [before: BinaryFunction, after: BinaryFunction];

/** What a pair needs in order to win. */
export interface Bar {
  /** The least similarity of code, whatever else speaks for the pair. */
  code: number;
  score: number;
  /** Over the best other candidate of either function. */
  margin: number;
  /** Evidence of the matcher's own, added to the score. */
  bonus?(before: BinaryFunction, after: BinaryFunction): number;
}

/**
 * What each kind of evidence adds to the similarity of code, and what a neighbour that is not shared takes away. These
 * and the matchers' bars were tuned on the `lua` and `llvm` pairs with their names hidden.
 */
const WEIGHTS = { callees: 0.5, callers: 0.4, calls: 0.15, unshared: 0.3, calleesAsCode: 0.4 };
/** Small functions are alike by chance. The bar is raised by up to `most`, and by half that at the given token weight. */
const DOUBT = { most: 0.4, halfAt: 40 };

/** The more functions are unmatched, the better a wrong one can score by chance. */
export function scoreToBeat(unmatched: number): number {
  return Math.min(0.85, 0.52 + Math.log10(unmatched + 1) / 10);
}

/** About 1 for a pair that is certain. */
function scoreOf({ code, sharedCallees, callees, sharedCallers, callers, calls }: PairEvidence): number {
  const agreement = (shared: number, all: number) => (shared - WEIGHTS.unshared * (all - shared)) / (all + 1);
  return code + WEIGHTS.callees * agreement(sharedCallees, callees) +
    WEIGHTS.callers * agreement(sharedCallers, callers) +
    WEIGHTS.calls * calls ** 4;
}

interface ScoredPair {
  before: BinaryFunction;
  after: BinaryFunction;
  score: number;
  /** One that is under the bar cannot win, but is still a rival. */
  passes: boolean;
}

/** The pairs that win, best first. */
export function selectPairs(candidates: Iterable<Candidate>, bar: Bar, matched: Matching): Match[] {
  const entries = judge(candidates, bar, matched).sort((a, b) => b.score - a.score);
  const matches: Match[] = [];
  const ofBefore = Map.groupBy(entries, ({ before }) => before);
  const ofAfter = Map.groupBy(entries, ({ after }) => after);
  const taken = { before: new Set<BinaryFunction>(), after: new Set<BinaryFunction>() };
  const isOpen = ({ before, after }: ScoredPair) => !taken.before.has(before) && !taken.after.has(after);
  for (const entry of entries) {
    if (!entry.passes || !isOpen(entry)) continue;
    const rival = (list: ScoredPair[]) => list.find((other) => other !== entry && isOpen(other))?.score ?? 0;
    const margin = entry.score - Math.max(rival(ofBefore.get(entry.before)!), rival(ofAfter.get(entry.after)!));
    if (margin < bar.margin || areUnrelatedInstances(entry.before, entry.after, matched)) continue;
    taken.before.add(entry.before);
    taken.after.add(entry.after);
    const confidence = Math.min(0.95, 0.5 + (entry.score - bar.score) / 2 + Math.min(margin, 0.4) / 2);
    matches.push({ before: [entry.before], after: [entry.after], confidence: Math.round(confidence * 100) / 100 });
  }
  return matches;
}

function judge(candidates: Iterable<Candidate>, bar: Bar, matched: Matching): ScoredPair[] {
  const likeness = Likeness.of(matched);
  const examine = likeness.examiner();
  const entries: ScoredPair[] = [];
  const seen = new Set<number>();
  const stride = matched.after.binary.all.length;
  for (const [before, after] of candidates) {
    const key = before.id * stride + after.id;
    if (seen.has(key) || !isEligible(before, after, matched)) continue;
    seen.add(key);
    if (likeness.code(before, after) < bar.code / 2) continue;
    const evidence = examine(before, after);
    const score = scoreOf(evidence) + (bar.bonus?.(before, after) ?? 0);
    const weight = Math.min(likeness.fingerprint(before, "before").weight, likeness.fingerprint(after, "after").weight);
    const doubt = DOUBT.most * DOUBT.halfAt / (DOUBT.halfAt + weight);
    const alike = evidence.code + WEIGHTS.calleesAsCode * evidence.sharedCallees / (evidence.callees + 2);
    entries.push({ before, after, score, passes: alike >= bar.code + doubt / 2 && score >= bar.score + doubt });
  }
  return entries;
}

/** Sizes further apart than this are not one function, and need no closer look. */
const MAX_SIZE_RATIO = 8;

function isEligible(before: BinaryFunction, after: BinaryFunction, matched: Matching): boolean {
  if (before.isPlt || after.isPlt || matched.before.group(before) || matched.after.group(after)) return false;
  return before.size <= after.size * MAX_SIZE_RATIO && after.size <= before.size * MAX_SIZE_RATIO;
}
