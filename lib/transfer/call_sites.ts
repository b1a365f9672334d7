/** The calls that a new function makes. */
import { Flow, type Instructions, Operand } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { lastAtMost } from "../io/search.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { CallSite } from "../run/tallies.ts";
import type { OldVersion } from "./evidence.ts";
import { blockFlow, exitArc } from "./network.ts";
import type { Successor } from "./outcome.ts";

/** A call through a pointer that has no partner gets no more targets than this. */
const MAX_GUESSED_TARGETS = 32;

/** A new function's flow by arc, and where it comes from. */
export interface FunctionFlow {
  readonly fn: BinaryFunction;
  readonly graph: FlowGraph;
  readonly flow: Float64Array;
  readonly oldVersion: OldVersion | undefined;
  /** Whether the counts are the old version's own, on the same instructions. */
  readonly isCopy: boolean;
  readonly relatives: readonly FunctionCosts[];
}

/** The calls from one instruction to one address, as a share of the times that the instruction is passed. */
export interface CallShare {
  readonly block: number;
  readonly instruction: number;
  /** Unknown for a call that leaves the binary. */
  readonly callee: BinaryFunction | undefined;
  readonly address: number;
  readonly share: number;
}

/** Direct calls run as often as their block. Those through a pointer are divided as the old site's were. */
export function callSharesOf(own: FunctionFlow, successorOf: Successor): CallShare[] {
  const { fn, graph, flow, oldVersion, isCopy } = own;
  const { code, starts } = graph;
  const calls: CallShare[] = [];
  for (let block = 0; block < graph.blockCount; block++) {
    if (blockFlow(graph, flow, block) === 0) continue;
    for (let instruction = starts[block]; instruction < starts[block + 1]; instruction++) {
      const passed = mayCall(code, instruction) ? passes(graph, flow, block, instruction) : 0;
      if (passed === 0) continue;
      // In a sampled run a call's count is not its block's, and a copy keeps the difference.
      const copied = isCopy ? callsAt(oldVersion!.old, instruction) : undefined;
      const share = copied ? total(copied) / passed : 1;
      if (share === 0) continue;
      const callee = fn.calleeAt(instruction);
      if (callee) {
        const address = code.operand(instruction) === Operand.Target ? code.value(instruction) : callee.start;
        calls.push({ block, instruction, callee, address, share });
        continue;
      }
      const seen = copied ?? oldTargets(own, instruction);
      const scale = share / total(seen);
      for (const call of seen) {
        const target = call.callee && successorOf(call.callee);
        calls.push({ block, instruction, callee: target, address: target?.start ?? 0, share: call.count * scale });
      }
    }
  }
  return calls;
}

/** How many calls those are, given the flow by arc. */
export function countCalls(graph: FlowGraph, flow: Float64Array, { block, instruction, share }: CallShare): number {
  return share * passes(graph, flow, block, instruction);
}

/** How often a call is made, or a jump to another function is taken. */
function passes(graph: FlowGraph, flow: Float64Array, block: number, instruction: number): number {
  return graph.code.isCall(instruction) ? blockFlow(graph, flow, block) : flow[exitArc(graph, block)];
}

function total(calls: readonly CallSite[]): number {
  return calls.reduce((sum, { count }) => sum + count, 0);
}

/** Whether an instruction may call, or jump to another function. */
function mayCall(code: Instructions, instruction: number): boolean {
  const flow = code.flow(instruction);
  return flow >= Flow.Call && flow <= Flow.IndirectJump && code.jumpTarget(instruction) < 0;
}

function callsIn(graph: FlowGraph, block: number): number[] {
  const { code } = graph;
  const calls: number[] = [];
  for (let i = graph.starts[block]; i <= graph.last(block); i++) {
    if (mayCall(code, i)) calls.push(i);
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
function oldTargets({ fn, graph, oldVersion, relatives }: FunctionFlow, instruction: number): readonly CallSite[] {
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
