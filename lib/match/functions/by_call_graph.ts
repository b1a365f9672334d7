import type { BinaryFunction } from "../../binary/binary_function.ts";
import { bySide, otherSide, type SideName, SIDES } from "../../stats/sides.ts";
import { wantedIn } from "./budget.ts";
import { Likeness } from "./likeness.ts";
import type { Match, Matcher, Matching } from "./matching.ts";
import { type Bar, type Candidate, scoreToBeat, selectPairs } from "./select_pairs.ts";
import { best } from "./shortlist.ts";

const BAR: Omit<Bar, "score"> = { code: 0.35, margin: 0.12 };
/** How many of the functions that share the most neighbours with it are compared with each. */
const SHORTLIST = 6;
/** A neighbour with more unmatched neighbours than this, such as an allocator, says nothing about any of them. */
const MAX_CROWD = 60;
const MAX_ROUNDS = 12;

/**
 * Matches functions that have the same matched callers and callees, and spreads out from each new match. The place in
 * the call graph only makes a candidate: the code must be similar too.
 *
 * @example
 * ```ts
 * import { byCallGraph, byName, diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * const rows = diff(before, after, { matchers: [byName(), byCallGraph()] }).functions();
 * console.log(rows.filter((row) => row.matchedBy === "call-graph"));
 * ```
 */
export function byCallGraph(): Matcher {
  return {
    name: "call-graph",
    *match(before, after, matched): Iterable<Match> {
      const isWanted = bySide((side) => wantedIn(side, matched));
      let wanted = { before: before.filter(isWanted.before), after: after.filter(isWanted.after) };
      for (let round = 0; round < MAX_ROUNDS && wanted.before.length + wanted.after.length > 0; round++) {
        const matches = selectPairs(
          SIDES.flatMap((side) => neighbourCandidates(wanted[side], side, matched)),
          { ...BAR, score: scoreToBeat(before.length + after.length) },
          matched,
        );
        yield* matches;
        // Only the neighbours of a new match have new evidence.
        const likeness = Likeness.of(matched);
        wanted = bySide((side) => {
          const found = matches.map((match) => match[side][0]);
          const near = found.flatMap((fn) => [...likeness[side].callees(fn), ...likeness[side].callers(fn)]);
          return [...new Set(near)].filter((fn) => !matched[side].group(fn) && isWanted[side](fn));
        });
      }
    },
  };
}

/** For each function, those of the other side that stand where it stands. */
export function neighbourCandidates(
  functions: readonly BinaryFunction[],
  side: SideName,
  matched: Matching,
): Candidate[] {
  const likeness = Likeness.of(matched);
  const crowds = {
    callers: new Map<BinaryFunction, BinaryFunction[]>(),
    callees: new Map<BinaryFunction, BinaryFunction[]>(),
  };
  /** The unmatched callers or callees of a function's partners; none if they are too many. */
  const crowdOf = (fn: BinaryFunction, way: keyof typeof crowds) => {
    const crowd: BinaryFunction[] = [];
    for (const partner of matched[side].partners(fn)) {
      for (const other of likeness[otherSide(side)][way](partner)) {
        if (!matched[otherSide(side)].group(other) && crowd.push(other) > MAX_CROWD) return [];
      }
    }
    return crowd;
  };
  return functions.flatMap((fn) => {
    const votes = new Map<BinaryFunction, number>();
    for (const [way, back] of [["callers", "callees"], ["callees", "callers"]] as const) {
      for (const neighbour of likeness[side][way](fn)) {
        const crowd = crowds[way].getOrInsertComputed(neighbour, () => crowdOf(neighbour, back));
        for (const other of crowd) votes.set(other, (votes.get(other) ?? 0) + 1 / crowd.length);
      }
    }
    const promise = (other: BinaryFunction) => votes.get(other)! * Math.min(fn.size / other.size, other.size / fn.size);
    return best(votes.keys(), SHORTLIST, promise).map((other): Candidate =>
      side === "before" ? [fn, other] : [other, fn]
    );
  });
}
