import { BoltNames } from "../bolt/names.ts";
import { alignInstructions, instructionsOf } from "../match/blocks/align.ts";
import { matchBlocks } from "../match/blocks/match_blocks.ts";
import type { Matching } from "../match/functions/matching.ts";
import { BranchProfileBuilder } from "../profile/branch/branch_profile.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import type { Outcome, Transferred } from "./outcome.ts";
import type { Successor } from "./successors.ts";

/**
 * Moves plain samples with their instructions. Those of an instruction that is gone stay in its block, if that has a
 * partner. Nothing is inferred: samples say nothing of the paths between them. fdata has no periods, so a sample counts
 * for its period over the mean one.
 */
export function transferSamples(
  costs: ModuleCosts,
  matching: Matching,
  successorOf: Successor,
  onFunction: () => void,
): Transferred {
  const { event } = costs.metric;
  const names = new BoltNames(matching.after.binary);
  const outcomes: Outcome[] = [];
  const builder = new BranchProfileBuilder({ mode: "samples", events: event ? [event] : [] });
  const sum = (key: "samples" | "cost") => costs.hot.reduce((total, old) => total + old[key]!, 0);
  const samplesPerCost = costs.tallies.length * sum("samples") / sum("cost");
  // What one count loses in rounding goes to the next.
  let exact = 0;
  let written = 0;
  for (const old of costs.hot) {
    onFunction();
    const fn = successorOf(old.function);
    if (!fn) continue;
    const { graph } = fn;
    const pairs = matchBlocks(old, { function: fn, graph }, matching);
    let carried = 0;
    for (const pair of new Set(pairs.ofBefore.filter((_, block) => old.counts.blocks[block] > 0))) {
      if (!pair) continue;
      const before = instructionsOf(old.graph, pair.before);
      const after = instructionsOf(graph, pair.after);
      let nearest = after[0];
      for (const [i, j] of alignInstructions(old.graph.code, before, graph.code, after)) {
        if (j >= 0) nearest = j;
        const found = old.counts.samples!.get(i);
        if (!found) continue;
        const count = Math.round(exact += found.cost * samplesPerCost) - written;
        written += count;
        if (count > 0) builder.addSample(...names.of(graph.code.address(nearest)), count);
        carried += found.cost;
      }
    }
    const method = carried === 0 ? "dropped" : old.function.codeHash === fn.codeHash ? "copied" : "fitted";
    outcomes.push({ before: old.function, after: fn, method, carried, inferred: 0 });
  }
  return { profile: builder.finish(), outcomes };
}
