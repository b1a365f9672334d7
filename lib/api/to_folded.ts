import { encodeFolded } from "../convert/folded.ts";
import { pairedStacksOf } from "../diff/levels/stacks.ts";
import { HotlensError } from "../io/error.ts";
import { callTreeOf } from "../run/levels/stacks.ts";
import { SIDES } from "../stats/sides.ts";
import { comparisonOf, Diff } from "./diff.ts";
import { costsOf, Run } from "./run.ts";

/**
 * The stacks of a run as folded text, `main;parse;malloc 1200`, for FlameGraph, inferno and speedscope. A diff's lines
 * have paired frames and two costs, the old and the new. Costs are rounded in a way that keeps the total.
 *
 * @example
 * ```ts
 * import { loadRun, toFolded } from "@hotlens/hotlens";
 *
 * console.log(toFolded(await loadRun("examples/demo/v1", "examples/demo/v1.fdata")));
 * ```
 */
export function toFolded(value: Run | Diff): string {
  if (value instanceof Run) {
    const { calls, laid } = callTreeOf(costsOf(value));
    return encodeFolded(calls, [laid.sums(costsOf(value))]);
  }
  if (!(value instanceof Diff)) throw new HotlensError("toFolded takes a run or a diff");
  const comparison = comparisonOf(value);
  const { calls, laid } = pairedStacksOf(comparison);
  return encodeFolded(calls, SIDES.map((side) => laid[side].sums(comparison[side])));
}
