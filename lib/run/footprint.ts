import { Flow } from "../arch/instructions.ts";
import type { Counts } from "./counts.ts";

export const CACHE_LINE = 64;

/** What the layout of one function's code made the processor do. */
export interface Footprint {
  /** Conditional jumps that were taken, and all other jumps. Calls and returns are not among them. */
  readonly takenBranches: number;
  /** The calls that it made. */
  readonly calls: number;
  /** Pairs: the number of a cache line, and the instructions that ran in it. */
  readonly lines: readonly number[];
}

/** Lines are drafted here, as doubles from the start, and then copied, so that none keeps the slack of a growing array. */
const draft = [0.5];

/**
 * A sampled block's count is the largest of several estimates, so the records of its calls say better how many there
 * were. Instrumentation may have no record of a call, but its blocks' counts are exact.
 */
export function footprintOf({ graph, blocks, edges, calls: sites }: Counts, sampled: boolean): Footprint {
  const { code, starts, edgeStarts, kinds } = graph;
  let length = 0;
  let lastLine = NaN;
  let takenBranches = 0;
  let calls = 0;
  for (let block = 0; block < blocks.length; block++) {
    const count = blocks[block];
    if (count === 0) continue;
    for (let i = starts[block]; i < starts[block + 1]; i++) {
      const line = Math.floor(code.address(i) / CACHE_LINE);
      if (line === lastLine) draft[length - 1] += count;
      else {
        draft[length++] = lastLine = line;
        draft[length++] = count;
      }
      if (!sampled && code.isCall(i)) calls += count;
    }
    const flow = code.flow(graph.last(block));
    if (flow === Flow.Jump || flow === Flow.IndirectJump) takenBranches += count;
    if (flow !== Flow.Branch) continue;
    for (let edge = edgeStarts[block]; edge < edgeStarts[block + 1]; edge++) {
      if (kinds[edge] !== "fallthrough" && kinds[edge] !== "exception") takenBranches += edges[edge];
    }
  }
  for (const { instruction, count } of sites) {
    // A conditional jump to another function has no edge.
    if (code.flow(instruction) === Flow.Branch) takenBranches += count;
    else if (sampled && code.isCall(instruction)) calls += count;
  }
  return { takenBranches, calls, lines: draft.slice(0, length) };
}
