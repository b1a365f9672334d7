import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowEvidence } from "./evidence.ts";
import { waysOut } from "./network.ts";

/** Factors for the odds of a way to a call that never returns, to a function that never ran, and to a new one. */
const UNLIKELY = { deadEnd: 1e-6, coldCallee: 0.01, newCallee: 0.3 };

/** For each block, 1, or less if it or all that follows it is unlikely to run. */
export function likelihoodOfBlocks({ fn, features: { blocks: { graph } }, matching }: FlowEvidence): number[] {
  const { code } = graph;
  const likelihoodOfCall = (callee: BinaryFunction | undefined) => {
    if (!callee || callee.isPlt) return 1;
    const partners = matching.after.partners(callee);
    if (partners.length === 0) return UNLIKELY.newCallee;
    return partners.every((old) => matching.before.cost(old) === 0) ? UNLIKELY.coldCallee : 1;
  };
  const own = Array.from({ length: graph.blockCount }, (_, block) => {
    const last = code.flow(graph.last(block));
    if (last === Flow.Trap || (last < Flow.Branch && waysOut(graph, block).length === 0)) return UNLIKELY.deadEnd;
    let least = 1;
    for (let i = graph.starts[block]; i <= graph.last(block); i++) {
      if (code.isCall(i) || code.flow(i) === Flow.Jump) least = Math.min(least, likelihoodOfCall(fn.calleeAt(i)));
    }
    return least;
  });
  // A block is as likely as the likeliest path from it to the end, so a loop is no likelier than its exits.
  const likelihood = own.map((odds, block) => waysOut(graph, block).length === 0 ? odds : 0);
  const pending = likelihood.keys().filter((block) => likelihood[block] > 0).toArray();
  for (let block; (block = pending.pop()) !== undefined;) {
    for (const edge of graph.incoming(block)) {
      const source = graph.sources[edge];
      const through = Math.min(own[source], likelihood[block]);
      if (through <= likelihood[source] || graph.kinds[edge] === "exception") continue;
      likelihood[source] = through;
      pending.push(source);
    }
  }
  return likelihood.map((odds, block) => odds || own[block]);
}
