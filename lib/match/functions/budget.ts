/** How much searching a match is worth. In a small program these bounds leave nothing out. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { SideName } from "../../stats/sides.ts";
import type { Matching } from "./matching.ts";

/** In a large program, the functions beyond this rank that have under this share of the cost are not searched for. */
const NEGLIGIBLE = { rank: 1500, share: 5e-5 };

/** Whether a function is worth finding a partner for: its cost matters, it is in a stack, or there are no runs to tell. */
export function isWanted(fn: BinaryFunction, side: SideName, matched: Matching): boolean {
  const { costs } = matched[side];
  if (!costs) return !matched.before.costs && !matched.after.costs;
  const cost = costs.cost(fn);
  if (costs.stacked.size > 0 && costs.stacked.has(fn)) return true;
  return cost > 0 && (cost >= costs.total * NEGLIGIBLE.share || cost >= (costs.hot.at(NEGLIGIBLE.rank)?.cost ?? 0));
}

/** Those of a matcher's list that are wanted. It has the costliest first, so without stacks they are how it starts. */
export function wantedOf(functions: readonly BinaryFunction[], side: SideName, matched: Matching): BinaryFunction[] {
  if (matched[side].costs?.stacked.size) return functions.filter((fn) => isWanted(fn, side, matched));
  const end = functions.findIndex((fn) => !isWanted(fn, side, matched));
  return functions.slice(0, end < 0 ? undefined : end);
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
