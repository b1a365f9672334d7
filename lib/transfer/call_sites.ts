/** The calls that a new function makes. */
import { Flow, type Instructions, Operand } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { lastAtMost } from "../io/search.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { CallSite } from "../run/tallies.ts";
import type { Estimate } from "./estimate.ts";
import { blockFlow, exitArc } from "./network.ts";
import type { Successor } from "./outcome.ts";

/** A call through a pointer that has no partner gets no more targets than this. */
const MAX_GUESSED_TARGETS = 32;

/** Direct calls run as often as their block. Those through a pointer are divided as the old site's were. */
export function callSitesOf(estimate: Estimate, flow: readonly number[], successorOf: Successor): CallSite[] {
  const { graph } = estimate;
  const sites: CallSite[] = [];
  for (let block = 0; block < graph.blockCount; block++) {
    if (blockFlow(graph, flow, block) === 0) continue;
    for (const instruction of callsIn(graph, block)) {
      const passed = passes(graph, flow, block, instruction);
      if (passed === 0) continue;
      // In a sampled run a call's count is not its block's, and a copy keeps the difference.
      const count = estimate.isCopy
        ? total(callsAt(estimate.oldVersion!.old, instruction)) * passed /
          passes(graph, estimate.flow, block, instruction)
        : passed;
      if (count > 0) { for (const site of sitesAt(estimate, instruction, count, successorOf)) sites.push(site); }
    }
  }
  return sites;
}

/** How often a call is made, or a jump to another function is taken. */
function passes(graph: FlowGraph, flow: readonly number[], block: number, instruction: number): number {
  return graph.code.isCall(instruction) ? blockFlow(graph, flow, block) : flow[exitArc(graph, block)];
}

function sitesAt(estimate: Estimate, instruction: number, count: number, successorOf: Successor): CallSite[] {
  const { fn, graph: { code }, oldVersion, isCopy } = estimate;
  const callee = fn.calleeAt(instruction);
  if (callee) {
    const address = code.operand(instruction) === Operand.Target ? code.value(instruction) : callee.start;
    return [{ instruction, callee, address, count }];
  }
  const seen = isCopy ? callsAt(oldVersion!.old, instruction) : oldTargets(estimate, instruction);
  const scale = count / total(seen);
  return seen.map((call) => {
    const target = call.callee && successorOf(call.callee);
    return { instruction, callee: target, address: target?.start ?? 0, count: call.count * scale };
  });
}

function total(calls: readonly CallSite[]): number {
  return calls.reduce((sum, { count }) => sum + count, 0);
}

/** The instructions of a block that may call, or jump to another function. */
function callsIn(graph: FlowGraph, block: number): number[] {
  const { code } = graph;
  const calls: number[] = [];
  for (let i = graph.starts[block]; i <= graph.last(block); i++) {
    if (code.flow(i) >= Flow.Call && code.flow(i) <= Flow.IndirectJump && code.jumpTarget(i) < 0) calls.push(i);
  }
  return calls;
}

function callsAt({ counts: { calls } }: FunctionCosts, instruction: number): readonly CallSite[] {
  const upTo = (last: number) => lastAtMost(calls.length, (n) => calls[n].instruction, last) + 1;
  return calls.slice(upTo(instruction - 1), upTo(instruction));
}

const callsByPointer = new WeakMap<FunctionCosts, Map<string, CallSite[]>>();

function pointerKey(code: Instructions, instruction: number): string {
  return `${code.operand(instruction)} ${code.value(instruction)}`;
}

/** One sum for each target, so that many new sites do not each get a copy of every old one. */
function callsThroughPointers(old: FunctionCosts): Map<string, CallSite[]> {
  return callsByPointer.getOrInsertComputed(old, () => {
    const calls = old.counts.calls.filter(({ instruction }) => !old.function.calleeAt(instruction));
    const groups = Map.groupBy(calls, ({ instruction }) => pointerKey(old.graph.code, instruction));
    return new Map(Array.from(groups, ([key, own]) => [
      key,
      Array.from(Map.groupBy(own, ({ callee }) => callee).values(), (same) => ({ ...same[0], count: total(same) }))
        .sort((a, b) => b.count - a.count).slice(0, MAX_GUESSED_TARGETS),
    ]));
  });
}

/** Where the same call through a pointer went: the one in the paired block, or else those through the same field. */
function oldTargets({ fn, graph, oldVersion, relatives }: Estimate, instruction: number): readonly CallSite[] {
  const pair = oldVersion?.pairs.ofAfter[graph.blockOf(instruction)];
  const { code } = graph;
  if (pair) {
    const { old } = oldVersion;
    const indirect = (owner: BinaryFunction, graph: FlowGraph, blocks: readonly number[]) =>
      blocks.flatMap((block) => callsIn(graph, block)).filter((i) => !owner.calleeAt(i));
    const own = indirect(fn, graph, pair.after);
    const theirs = indirect(old.function, old.graph, pair.before);
    const seen = own.length === theirs.length ? callsAt(old, theirs[own.indexOf(instruction)]) : [];
    if (seen.length > 0) return seen;
  }
  for (const old of relatives) {
    const seen = callsThroughPointers(old).get(pointerKey(code, instruction)) ?? [];
    if (seen.length > 0) return seen;
  }
  return [];
}
