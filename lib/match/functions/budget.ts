/** How much searching a match is worth. In a small program these bounds leave nothing out. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { SideName } from "../../stats/sides.ts";
import type { Matching } from "./matching.ts";

/** In a large program, the functions beyond this rank that have under this share of the cost are not searched for. */
const NEGLIGIBLE = { rank: 1500, share: 5e-5 };

/** Tells whether a function is worth finding a partner for: its cost matters, it is in a stack, or no run can say. */
export function wantedIn(side: SideName, matched: Matching): (fn: BinaryFunction) => boolean {
  const { costs } = matched[side];
  if (!costs) return () => !matched.before.costs && !matched.after.costs;
  const { stacked, total, hot } = costs;
  const least = Math.min(total * NEGLIGIBLE.share, hot.at(NEGLIGIBLE.rank)?.cost ?? 0);
  return (fn) => {
    const cost = costs.cost(fn);
    return (cost > 0 && cost >= least) || (stacked.size > 0 && stacked.has(fn));
  };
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
