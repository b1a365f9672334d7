/** How much searching a match is worth. In a small program these bounds leave nothing out. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import { otherSide, type SideName } from "../../stats/sides.ts";
import type { Matching } from "./matching.ts";

/** In a large program, the functions beyond this rank that have under this share of the cost are not searched for. */
const NEGLIGIBLE = { rank: 1500, share: 5e-5 };

/** Whether a function is worth finding a partner for: its cost matters, it is in a stack, or there are no runs to tell. */
export function isWanted(fn: BinaryFunction, side: SideName, matched: Matching): boolean {
  const { costs } = matched[side];
  if (!costs) return !matched.before.costs && !matched.after.costs;
  const cost = costs.cost(fn);
  if (costs.stacked.has(fn)) return true;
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
  const likely = costs ? undefined : likelyToRun(side, matched);
  const isCold = (fn: BinaryFunction) =>
    costs ? costs.cost(fn) === 0 && !costs.stacked.has(fn) : likely?.has(fn) === false;
  const coldBytes = functions.reduce((sum, fn) => sum + (isCold(fn) ? fn.size : 0), 0);
  return coldBytes <= MAX_COLD_BYTES ? functions : functions.filter((fn) => !isCold(fn));
}

/** A program with more functions than this is not decoded whole. */
const MANY_FUNCTIONS = 20_000;
const guesses = new WeakMap<Matching, Set<BinaryFunction> | undefined>();

/**
 * For a large build without a run: the partners of the functions that ran in the other, and the unmatched ones that they
 * lead to. Nothing while too few have a partner to tell.
 */
export function likelyToRun(side: SideName, matched: Matching): ReadonlySet<BinaryFunction> | undefined {
  const other = matched[otherSide(side)];
  const hot = other.costs?.hot;
  if (!hot || matched[side].binary.all.length <= MANY_FUNCTIONS) return undefined;
  return guesses.getOrInsertComputed(matched, () => {
    const likely = new Set(hot.flatMap((run) => other.partners(run.function)));
    if (likely.size < hot.length / 2) return undefined;
    for (const fn of likely) for (const callee of fn.callees()) if (!matched[side].group(callee)) likely.add(callee);
    return likely;
  });
}
