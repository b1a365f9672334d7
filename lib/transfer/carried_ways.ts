/** How often an old block went each of the ways that its partner has. */
import { Flow } from "../arch/instructions.ts";
import type { BlockFeatures } from "../match/blocks/block_features.ts";
import type { BlockPair, BlockPairs } from "../match/blocks/block_pairs.ts";
import type { OldVersion } from "./evidence.ts";
import { arcOf, countWaysOut } from "./flow/network.ts";
import { passedCount, takenCount } from "./prediction/branch_counts.ts";

/** By way, as `arcOf` numbers them; `undefined` if they cannot be told apart. */
export function carriedWays(pair: BlockPair, oldVersion: OldVersion, after: BlockFeatures): number[] | undefined {
  const { old: { costs, features: { blocks: before } }, pairs } = oldVersion;
  const { graph } = after;
  const source = pair.before[pair.before.length - 1];
  const block = pair.after[pair.after.length - 1];
  const oldJump = before.graph.last(source);
  const jump = graph.last(block);
  const flow = graph.code.flow(jump);
  if (flow !== before.graph.code.flow(oldJump)) return undefined;
  if (flow === Flow.IndirectJump) return carriedCases(source, block, oldVersion, after);
  // Where the ways lead tells whether the branch was inverted. Failing that, its condition does.
  let votes = 0;
  if (countWaysOut(before.graph, source) === 2) {
    const oldTaken = goalOf(before, pairs.ofBefore, before.graph.edgeStarts[source]);
    const oldPassed = goalOf(before, pairs.ofBefore, before.graph.edgeStarts[source] + 1);
    const taken = goalOf(after, pairs.ofAfter, arcOf(graph, block, 0));
    const passed = goalOf(after, pairs.ofAfter, arcOf(graph, block, 1));
    if (taken) votes += Number(taken === oldTaken) - Number(taken === oldPassed);
    if (passed) votes += Number(passed === oldPassed) - Number(passed === oldTaken);
  }
  const difference = before.graph.code.condition(oldJump) ^ graph.code.condition(jump);
  if (votes === 0 && difference > 1) return undefined;
  const isInverted = votes === 0 ? difference === 1 : votes < 0;
  const taken = takenCount(costs.counts, source);
  const passed = passedCount(costs.counts, source);
  return isInverted ? [passed, taken] : [taken, passed];
}

/** The same for a switch. The cases without a partner share what those of the old one had. */
function carriedCases(source: number, block: number, { old, pairs }: OldVersion, after: BlockFeatures): number[] {
  const before = old.features.blocks;
  const counts = new Map<BlockPair | undefined, number>();
  const first = before.graph.edgeStarts[source];
  for (let edge = first + countWaysOut(before.graph, source) - 1; edge >= first; edge--) {
    const goal = goalOf(before, pairs.ofBefore, edge);
    counts.set(goal, (counts.get(goal) ?? 0) + old.costs.counts.edges[edge]);
  }
  const goals = Array.from(
    { length: countWaysOut(after.graph, block) },
    (_, way) => goalOf(after, pairs.ofAfter, after.graph.edgeStarts[block] + way),
  );
  const sharers = Map.groupBy(goals, (goal) => goal);
  return goals.map((goal) => (counts.get(goal) ?? 0) / sharers.get(goal)!.length);
}

/** The pair that an arc leads to. */
function goalOf(side: BlockFeatures, partners: BlockPairs["ofAfter"], arc: number): BlockPair | undefined {
  return arc < side.graph.edgeCount ? partners[side.beyondGlue(side.graph.targets[arc])] : undefined;
}
