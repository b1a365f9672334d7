import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowEvidence } from "./evidence.ts";
import { countWaysOut } from "./network.ts";
import { floats } from "./scratch.ts";

/** Factors for the odds of a way to a call that never returns, to a function that never ran, and to a new one. */
const UNLIKELY = { deadEnd: 1e-6, coldCallee: 0.01, newCallee: 0.15 };
/**
 * A callee is rare below this share of its caller's count. The odds fall in steps, since each level may take another
 * pass over the graph.
 */
const RARE = { below: 0.5, step: 4 };

/** For each block, 1, or less if it or all that follows it is unlikely to run. */
export function likelihoodOfBlocks(
  { fn, features: { blocks: { graph } }, matching, oldVersion }: FlowEvidence,
): Float64Array {
  const { code } = graph;
  const likelihoodOfCall = (callee: BinaryFunction | undefined) => {
    if (!callee || callee.isPlt) return 1;
    const partners = matching.after.partners(callee);
    if (partners.length === 0) return UNLIKELY.newCallee;
    const costs = matching.before.costs!;
    let cost = 0;
    let calls = 0;
    for (const old of partners) {
      cost += costs.cost(old);
      if (costs.cost(old) > 0) calls += costs.of(old).calls!;
    }
    if (cost === 0) return UNLIKELY.coldCallee;
    // A function cannot be on the usual way through another if it ran far less often.
    const share = oldVersion?.old.calls ? calls / oldVersion.old.calls / RARE.below : 1;
    if (share >= 1) return 1;
    return Math.max(UNLIKELY.coldCallee, RARE.step ** Math.ceil(Math.log(share) / Math.log(RARE.step)));
  };
  const own = floats(graph.blockCount);
  // A block is as likely as the likeliest path from it to the end, so a loop is no likelier than its exits.
  const likelihood = floats(graph.blockCount);
  const pending: number[] = [];
  for (let block = 0; block < graph.blockCount; block++) {
    const last = code.flow(graph.last(block));
    const isEnd = countWaysOut(graph, block) === 0;
    own[block] = last === Flow.Trap || (last < Flow.Branch && isEnd) ? UNLIKELY.deadEnd : 1;
    for (let i = graph.starts[block]; i < graph.starts[block + 1]; i++) {
      if (code.isCall(i) || code.flow(i) === Flow.Jump) {
        own[block] = Math.min(own[block], likelihoodOfCall(fn.calleeAt(i)));
      }
    }
    if (!isEnd) continue;
    likelihood[block] = own[block];
    pending.push(block);
  }
  const { starts, items } = graph.incomingEdges;
  for (let block; (block = pending.pop()) !== undefined;) {
    for (let at = starts[block]; at < starts[block + 1]; at++) {
      const source = graph.sources[items[at]];
      const through = Math.min(own[source], likelihood[block]);
      if (through <= likelihood[source] || graph.kinds[items[at]] === "exception") continue;
      likelihood[source] = through;
      pending.push(source);
    }
  }
  for (let block = 0; block < graph.blockCount; block++) likelihood[block] ||= own[block];
  return likelihood;
}
