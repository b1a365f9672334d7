import { Flow } from "../../arch/instructions.ts";
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { mix } from "../../io/hash.ts";
import { type SideName, SIDES } from "../../stats/sides.ts";
import { affordable } from "./budget.ts";
import { areUnrelatedInstances } from "./instances.ts";
import type { Match, Matcher, Matching } from "./matching.ts";
import { calleeToken } from "./tokens.ts";

/**
 * Matches the same code under a new name. Code that two unmatched functions of one side share matches nothing.
 *
 * @example
 * ```ts
 * import { byHash, byName, diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * const rows = diff(before, after, { matchers: [byName(), byHash()] }).functions();
 * console.log(rows.filter((row) => row.matchedBy === "hash"));
 * ```
 */
export function byHash(): Matcher {
  return {
    name: "hash",
    match(before, after, matched): Iterable<Match> {
      if (before.length === 0 || after.length === 0) return [];
      const pools = worthHashing({ before, after }, matched);
      // A hash alone keeps no code, and without a run the search for callers would decode it all again.
      if (!matched.after.costs) { for (const fn of pools.after) void fn.code; }
      const byCode = (fn: BinaryFunction) => fn.codeHash;
      const candidates = Map.groupBy(pools.after, byCode);
      const matches: Match[] = [];
      for (const [hash, own] of Map.groupBy(pools.before, byCode)) {
        if (!candidates.has(hash)) continue;
        // Equal instructions that call different functions are different code.
        const theirs = Map.groupBy(candidates.get(hash)!, (fn) => calleeHash(fn, "after", matched));
        for (const [callees, twins] of Map.groupBy(own, (fn) => calleeHash(fn, "before", matched))) {
          const partners = theirs.get(callees);
          if (twins.length === 1 && partners?.length === 1 && !areUnrelatedInstances(twins[0], partners[0], matched)) {
            matches.push({ before: twins, after: partners, confidence: confidenceOf(twins[0]) });
          }
        }
      }
      return matches;
    },
  };
}

type Lists = Record<SideName, readonly BinaryFunction[]>;

const NOTABLE_SHARE = 1e-4;

/** In a large program, cold code is decoded only where it is as long as an unmatched function of notable cost. */
function worthHashing(lists: Lists, matched: Matching): Lists {
  const sizes = new Set(
    SIDES.flatMap((side) =>
      lists[side].filter((fn) => matched[side].cost(fn) >= NOTABLE_SHARE * (matched[side].costs?.total ?? Infinity))
        .map(({ size }) => size)
    ),
  );
  const [before, after] = SIDES.map((side) => {
    const cheap = new Set(affordable(lists[side], side, matched));
    return lists[side].filter((fn) => !fn.isPlt && (cheap.has(fn) || sizes.has(fn.size)));
  });
  return { before, after };
}

/** A few instructions may be equal by chance. */
function confidenceOf({ code }: BinaryFunction): number {
  return Math.min(0.99, 0.5 + code.length / 40);
}

function calleeHash(fn: BinaryFunction, side: SideName, matched: Matching): number {
  let hash = 0;
  for (let i = 0; i < fn.code.length; i++) {
    if (fn.code.flow(i) >= Flow.Call) hash = mix(hash, calleeToken(fn, i, side, matched));
  }
  return hash;
}
