/** The calls that a new function makes. */
import { Operand } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { lastAtMost } from "../io/search.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { CallSite } from "../run/tallies.ts";
import type { CallList } from "./call_list.ts";
import type { FunctionFlow } from "./evidence.ts";
import { blockFlow, exitArc } from "./network.ts";
import { totalCalls } from "./relative.ts";
import type { Successor } from "./successors.ts";

/** In place of the address of a callee that is not in the binary. */
export const OUTSIDE_BINARY = 0;

/** The calls from one instruction to one address. */
export interface CallShare {
  /** That of its block. */
  readonly node: number;
  /** Whether it is a jump, which is made only as often as the flow leaves the function there. */
  readonly isJump: boolean;
  readonly from: number;
  readonly to: number;
  /** Unknown for a call that leaves the binary. */
  readonly callee: BinaryFunction | undefined;
  /** Of the times that the instruction is passed. */
  readonly share: number;
  /** How many calls that makes, before the flow is scaled. */
  readonly count: number;
}

/** Direct calls run as often as their block. Those through a pointer are divided as the old site's were. */
export function callSharesOf(own: FunctionFlow, nodes: Int32Array, successorOf: Successor): CallShare[] {
  const { graph, flow, old, pairs, calls: { instructions, callees } } = own;
  const { code, starts } = graph;
  const shares: CallShare[] = [];
  for (let n = 0, block = 0; n < instructions.length; n++) {
    const instruction = instructions[n];
    while (starts[block + 1] <= instruction) block++;
    const isJump = !code.isCall(instruction);
    const passed = isJump ? flow[exitArc(graph, block)] : blockFlow(graph, flow, block);
    if (passed === 0) continue;
    // In a sampled run a call's count is not its block's, and a copy keeps the difference.
    const copied = old && !pairs ? callsAt(old.costs, instruction) : undefined;
    const whole = copied ? totalCalls(copied) / passed : 1;
    if (whole === 0) continue;
    const node = nodes[block];
    const from = code.address(instruction);
    const callee = callees[n];
    if (callee) {
      const to = code.operand(instruction) === Operand.Target ? code.value(instruction) : callee.start;
      shares.push({ node, isJump, from, to, callee, share: whole, count: whole * passed });
      continue;
    }
    const seen = copied ?? pairedTargets(own, block, instruction) ?? relatedTargets(own, instruction);
    const scale = whole / totalCalls(seen);
    for (const call of seen) {
      const callee = call.callee && successorOf(call.callee);
      const share = call.count * scale;
      shares.push({ node, isJump, from, to: callee?.start ?? OUTSIDE_BINARY, callee, share, count: share * passed });
    }
  }
  // A copy has none of the slack of a growing array.
  return shares.slice();
}

function callsAt({ counts: { calls } }: FunctionCosts, instruction: number): readonly CallSite[] {
  const upTo = (last: number) => lastAtMost(calls.length, (n) => calls[n].instruction, last) + 1;
  return calls.slice(upTo(instruction - 1), upTo(instruction));
}

/** Where the same call through a pointer went in the paired block. */
function pairedTargets(
  { graph, calls, old, pairs }: FunctionFlow,
  block: number,
  instruction: number,
): readonly CallSite[] | undefined {
  const pair = pairs?.ofAfter[block];
  if (!old || !pair) return undefined;
  const own = pointerCallsIn(calls, graph, pair.after);
  const theirs = pointerCallsIn(old.features.calls, old.costs.graph, pair.before);
  const seen = own.length === theirs.length ? callsAt(old.costs, theirs[own.indexOf(instruction)]) : [];
  return seen.length > 0 ? seen : undefined;
}

function pointerCallsIn(calls: CallList, { starts }: FlowGraph, blocks: readonly number[]): number[] {
  const { instructions, callees } = calls;
  const found: number[] = [];
  for (const block of blocks) {
    for (let n = calls.firstFrom(starts[block]); n < instructions.length && instructions[n] < starts[block + 1]; n++) {
      if (!callees[n]) found.push(instructions[n]);
    }
  }
  return found;
}

/** Where the calls through the same field went, in the likeliest relative that made any. */
function relatedTargets({ graph, relatives }: FunctionFlow, instruction: number): readonly CallSite[] {
  for (const relative of relatives) {
    const seen = relative.targetsLike(graph.code, instruction);
    if (seen) return seen;
  }
  return [];
}
