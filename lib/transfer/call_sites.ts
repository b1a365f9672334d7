/** The calls that a new function makes. */
import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { FunctionRun } from "../run/function_run.ts";
import type { CallSite } from "../run/tallies.ts";
import type { Estimate } from "./estimate.ts";
import { exitArc, outflows } from "./network.ts";
import type { Successor } from "./outcome.ts";

/** Direct calls run as often as their block. Those through a pointer are divided as the old site's were. */
export function callSitesOf(estimate: Estimate, flow: readonly number[], successorOf: Successor): CallSite[] {
  const { fn, graph, network, precursor } = estimate, { code } = graph, blocks = outflows(network, flow);
  const sites: CallSite[] = [];
  for (let block = 0; block < graph.blockCount; block++) {
    for (const instruction of blocks[block] > 0 ? callsIn(graph, block) : []) {
      let count = code.isCall(instruction) ? blocks[block] : flow[exitArc(graph, block)];
      const callee = fn.calleeAt(instruction);
      const seen = estimate.isCopy
        ? callsAt(precursor!.old, instruction)
        : callee
        ? []
        : oldTargets(estimate, block, instruction);
      const total = seen.reduce((sum, call) => sum + call.count, 0);
      if (estimate.isCopy && count > 0) count *= total / oldCount(estimate, block, instruction);
      if (count === 0) continue;
      if (callee) {
        const isDirect = code.flow(instruction) !== Flow.IndirectCall && code.flow(instruction) !== Flow.IndirectJump;
        sites.push({ instruction, callee, address: isDirect ? code.value(instruction) : callee.start, count });
      }
      for (const call of callee ? [] : seen) {
        const target = call.callee && successorOf(call.callee);
        sites.push({ instruction, callee: target, address: target?.start ?? 0, count: count * call.count / total });
      }
    }
  }
  return sites;
}

function oldCount({ precursor, graph, flow }: Estimate, block: number, instruction: number): number {
  return graph.code.isCall(instruction) ? precursor!.old.counts.blocks[block] : flow[exitArc(graph, block)];
}

/** The instructions of a block that may call, or jump to another function. */
function callsIn(graph: FlowGraph, block: number): number[] {
  const { code } = graph, calls: number[] = [];
  for (let i = graph.starts[block]; i <= graph.last(block); i++) {
    if (code.flow(i) >= Flow.Call && code.flow(i) <= Flow.IndirectJump && code.jumpTarget(i) < 0) calls.push(i);
  }
  return calls;
}

const callsByInstruction = new WeakMap<FunctionRun, Map<number, CallSite[]>>();

function callsAt(old: FunctionRun, instruction: number): readonly CallSite[] {
  return callsByInstruction.getOrInsertComputed(old, () => Map.groupBy(old.counts.calls, (call) => call.instruction))
    .get(instruction) ?? [];
}

/** Where the same call through a pointer went: the one in the paired block, or else those through the same field. */
function oldTargets(
  { fn, graph, precursor, relatives }: Estimate,
  block: number,
  instruction: number,
): readonly CallSite[] {
  const pair = precursor?.pairs.ofAfter[block], { code } = graph;
  if (pair) {
    const { old } = precursor,
      indirect = (owner: BinaryFunction, graph: FlowGraph, blocks: readonly number[]) =>
        blocks.flatMap((block) => callsIn(graph, block)).filter((i) => !owner.calleeAt(i));
    const own = indirect(fn, graph, pair.after), theirs = indirect(old.function, old.graph, pair.before);
    const seen = own.length === theirs.length ? callsAt(old, theirs[own.indexOf(instruction)]) : [];
    if (seen.length > 0) return seen;
  }
  for (const old of relatives) {
    const theirs = old.graph.code;
    const seen = old.counts.calls.filter(({ instruction: i }) =>
      theirs.operand(i) === code.operand(instruction) && theirs.value(i) === code.value(instruction) &&
      !old.function.calleeAt(i)
    );
    if (seen.length > 0) return seen;
  }
  return [];
}
