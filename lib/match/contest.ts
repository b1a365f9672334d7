/** Picks matches from candidate pairs. A wrong match is worse than none, so a pair must clearly beat its rivals. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { type Evidence, Likeness } from "./likeness.ts";
import type { Match, Matching, SideName } from "./matching.ts";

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

export const T = (k: string, d: number) => (globalThis as { TUNE?: Record<string, number> }).TUNE?.[k] ?? d;
const W = { callee: T("WCE", 0.5), caller: T("WCR", 0.4), calls: T("WN", 0.15), miss: T("WM", 0.15) };

/** Tuned on the `lua` and `llvm` pairs with their names hidden. About 1 for a pair that is certain. */
function scoreOf({ code, sharedCallees, callees, sharedCallers, callers, calls }: Evidence): number {
  const agreement = (shared: number, all: number) => (shared - W.miss * (all - shared)) / (all + 1);
  return code + W.callee * agreement(sharedCallees, callees) + W.caller * agreement(sharedCallers, callers) +
    W.calls * calls ** 4;
}

/** Tokens of at least this weight make a function large enough that its similarity is no accident. */
const SOLID_WEIGHT = T("SW", 40);

/** The pairs that win, best first. Cold functions take part only against hot ones. */
export function contest(candidates: Iterable<Candidate>, bar: Bar, matched: Matching): Match[] {
  const likeness = Likeness.of(matched), seen = new Set<number>(), stride = matched.after.binary.all.length;
  const evidenceFor = likeness.examiner();
  const entries: { before: BinaryFunction; after: BinaryFunction; score: number; passes: boolean }[] = [];
  for (const [before, after] of candidates) {
    const key = before.id * stride + after.id;
    if (seen.has(key) || !isEligible(before, after, matched)) continue;
    seen.add(key);
    const code = likeness.code(before, after);
    if (code < bar.code / 2) continue;
    const evidence = evidenceFor(before, after), score = scoreOf(evidence) + (bar.bonus?.(before, after) ?? 0);
    const weight = Math.min(likeness.fingerprint(before, "before").weight, likeness.fingerprint(after, "after").weight);
    const doubt = T("DB", 0.4) * SOLID_WEIGHT / (SOLID_WEIGHT + weight);
    // Calling the same functions is likeness of code too.
    const alike = code + T("CC", 0.4) * evidence.sharedCallees / (evidence.callees + 2);
    entries.push({ before, after, score, passes: alike >= bar.code + doubt / 2 && score >= bar.score + doubt });
  }
  entries.sort((a, b) => b.score - a.score);
  const ofBefore = Map.groupBy(entries, ({ before }) => before), ofAfter = Map.groupBy(entries, ({ after }) => after);
  const taken = { before: new Set<BinaryFunction>(), after: new Set<BinaryFunction>() }, matches: Match[] = [];
  const isOpen = ({ before, after }: typeof entries[number]) => !taken.before.has(before) && !taken.after.has(after);
  for (const entry of entries) {
    if (!entry.passes || !isOpen(entry)) continue;
    const rival = (list: typeof entries) => list.find((other) => other !== entry && isOpen(other))?.score ?? 0;
    const margin = entry.score - Math.max(rival(ofBefore.get(entry.before)!), rival(ofAfter.get(entry.after)!));
    if (margin < bar.margin) continue;
    taken.before.add(entry.before), taken.after.add(entry.after);
    const confidence = Math.min(0.95, 0.5 + (entry.score - bar.score) / 2 + Math.min(margin, 0.4) / 2);
    matches.push({ before: [entry.before], after: [entry.after], confidence: Math.round(confidence * 100) / 100 });
  }
  return matches;
}

/** Sizes further apart than this are not one function, and need no closer look. */
const MAX_SIZE_RATIO = 8;

function isEligible(before: BinaryFunction, after: BinaryFunction, matched: Matching): boolean {
  if (before.isPlt || after.isPlt || matched.before.group(before) || matched.after.group(after)) return false;
  return before.size <= after.size * MAX_SIZE_RATIO && after.size <= before.size * MAX_SIZE_RATIO;
}

/** In a large program, the functions beyond this rank that have under this share of the cost are not searched for. */
const NEGLIGIBLE = { rank: 2000, share: 1e-5 };

/** Whether a function is worth finding a partner for: its cost matters, or there are no runs to tell. */
export function isWanted(fn: BinaryFunction, side: SideName, matched: Matching): boolean {
  const { costs } = matched[side];
  if (!costs) return !matched.before.costs && !matched.after.costs;
  const cost = costs.cost(fn);
  return cost > 0 && (cost >= costs.total * NEGLIGIBLE.share || cost >= (costs.hot[NEGLIGIBLE.rank]?.cost ?? 0));
}

/** Decoding all cold code of a large program takes longer than the rest of a diff. This much takes some 30 ms. */
const MAX_COLD_BYTES = 2 ** 20;

/** The functions that are worth decoding in search of partners: all, or in a large program those that ran. */
export function affordable(
  functions: readonly BinaryFunction[],
  side: SideName,
  matched: Matching,
): readonly BinaryFunction[] {
  const { costs } = matched[side];
  const coldBytes = functions.reduce((sum, fn) => sum + (costs?.cost(fn) === 0 ? fn.size : 0), 0);
  return coldBytes <= MAX_COLD_BYTES ? functions : functions.filter((fn) => costs!.cost(fn) > 0);
}
