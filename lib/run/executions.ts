/** Counts for a function of which every instruction's executions are known, as callgrind gives them. */
import { Flow } from "../arch/instructions.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { countBranches, type Counts } from "./counts.ts";
import type { Tally } from "./tallies.ts";

/** The tallies have taken jumps, calls, and as samples each instruction's executions and cost. */
export function countExecutions(known: FlowGraph, tallies: readonly Tally[]): Counts {
  const repeats = tallies.length;
  const executions = new Map<number, number>();
  const costs = new Map<number, number>();
  for (const { samples } of tallies) {
    for (let i = 0; i < samples.length; i += 3) {
      addTo(executions, samples[i], samples[i + 1] / repeats);
      addTo(costs, samples[i], samples[i + 2] / repeats);
    }
  }
  const counts = countBranches(known, tallies, repeats);
  const { graph, calls } = counts;
  const called = new Map<number, number>();
  for (const { instruction, count } of calls) addTo(called, instruction, count);
  // Callgrind adds the instructions of a PLT stub to the one that called it.
  for (const [instruction, count] of called) {
    if (graph.code.flow(instruction) !== Flow.Branch) executions.set(instruction, count);
  }
  const blocks = counts.blocks.map((_, block) => executions.get(graph.starts[block]) ?? 0);
  const edges = withFallThroughs(counts, blocks, executions, called);
  return { ...counts, blocks, edges, instructionCosts: new Map([...costs].sort(([a], [b]) => a - b)) };
}

/** What a block's last instruction did not send elsewhere falls through, unless it is a call that never returned. */
function withFallThroughs(
  { graph, edges: taken }: Counts,
  blocks: readonly number[],
  executions: ReadonlyMap<number, number>,
  called: ReadonlyMap<number, number>,
): number[] {
  const edges = taken.map((count, edge) => graph.kinds[edge] === "fallthrough" ? 0 : count);
  const jumpedTo = blocks.map(() => 0);
  const jumpedFrom = blocks.map(() => 0);
  edges.forEach((count, edge) => {
    jumpedTo[graph.targets[edge]] += count;
    jumpedFrom[graph.sources[edge]] += count;
  });
  for (let block = 0; block < graph.blockCount; block++) {
    const edge = graph.fallthrough(block);
    if (edge < 0) continue;
    const last = graph.last(block);
    const tailCalls = graph.code.flow(last) === Flow.Branch ? called.get(last) ?? 0 : 0;
    const left = (executions.get(last) ?? 0) - jumpedFrom[block] - tailCalls;
    edges[edge] += Math.max(0, Math.min(left, blocks[block + 1] - jumpedTo[block + 1]));
  }
  return edges;
}

function addTo(sums: Map<number, number>, key: number, count: number): void {
  sums.set(key, (sums.get(key) ?? 0) + count);
}
