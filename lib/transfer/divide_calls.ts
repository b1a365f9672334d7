/** The calls that a new function makes. */
import { Operand } from "../arch/instructions.ts";
import { lastAtMost } from "../io/search.ts";
import { NO_CALLEE } from "../match/blocks/name_tokens.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { CallSite } from "../run/tallies.ts";
import { type CallShare, OUTSIDE_BINARY } from "./call_shares.ts";
import type { FunctionFlow } from "./evidence.ts";
import { blockFlow, exitArc } from "./flow/network.ts";
import type { CallList } from "./prediction/call_list.ts";
import { totalCalls } from "./relative.ts";
import type { Successor } from "./successors.ts";

/**
 * Direct calls run as often as their block. Those through a pointer are divided as the old site's were. `nodes` has the
 * node of each block.
 */
export function divideCalls(own: FunctionFlow, nodes: Int32Array, successorOf: Successor): CallShare[] {
  const { features: { fn, graph, calls: { starts, instructions, callees } }, flow, old, pairs } = own;
  const { code } = graph;
  const shares: CallShare[] = [];
  let partners: Map<number, number> | undefined;
  for (let n = 0, block = 0; n < instructions.length; n++) {
    while (starts[block + 1] <= n) block++;
    const instruction = instructions[n];
    const isJump = !code.isCall(instruction);
    const passed = isJump ? flow[exitArc(graph, block)] : blockFlow(graph, flow, block);
    if (passed === 0) continue;
    // In a sampled run a call's count is not its block's, and a copy keeps the difference.
    const copied = old && !pairs ? callsAt(old.costs, instruction) : undefined;
    const whole = copied ? totalCalls(copied) / passed : 1;
    if (whole === 0) continue;
    const node = nodes[block];
    const from = code.address(instruction);
    if (callees[n] !== NO_CALLEE) {
      const to = code.operand(instruction) === Operand.Target
        ? code.value(instruction)
        : fn.calleeAt(instruction)!.start;
      shares.push({ node, isJump, from, to, callee: callees[n], share: whole, count: whole * passed });
      continue;
    }
    const partner = (partners ??= pairPointerCalls(own)).get(instruction);
    const paired = copied ?? (partner === undefined ? [] : callsAt(old!.costs, partner));
    const seen = paired.length > 0 ? paired : relatedTargets(own, instruction);
    const scale = whole / totalCalls(seen);
    // Several old targets may have one successor, or none.
    for (const [successor, calls] of Map.groupBy(seen, ({ callee }) => callee && successorOf(callee))) {
      const to = successor?.start ?? OUTSIDE_BINARY;
      const share = totalCalls(calls) * scale;
      shares.push({ node, isJump, from, to, callee: successor?.id ?? NO_CALLEE, share, count: share * passed });
    }
  }
  return shares;
}

function callsAt({ counts: { calls } }: FunctionCosts, instruction: number): readonly CallSite[] {
  const upTo = (last: number) => lastAtMost(calls.length, (n) => calls[n].instruction, last) + 1;
  return calls.slice(upTo(instruction - 1), upTo(instruction));
}

/** For each call through a pointer, the same one in the old function: where a pair has as many on both sides. */
function pairPointerCalls({ features: { calls }, old, pairs }: FunctionFlow): Map<number, number> {
  const partners = new Map<number, number>();
  for (let block = 0; old && pairs && block < pairs.ofAfter.length; block++) {
    const pair = pairs.ofAfter[block];
    if (pair?.after[0] !== block) continue;
    const own = pointerCallsIn(calls, pair.after);
    if (own.length === 0) continue;
    const theirs = pointerCallsIn(old.features.calls, pair.before);
    if (own.length === theirs.length) own.forEach((instruction, n) => partners.set(instruction, theirs[n]));
  }
  return partners;
}

function pointerCallsIn({ starts, instructions, callees }: CallList, blocks: readonly number[]): number[] {
  const found: number[] = [];
  for (const block of blocks) {
    for (let n = starts[block]; n < starts[block + 1]; n++) if (callees[n] === NO_CALLEE) found.push(instructions[n]);
  }
  return found;
}

/** Where the calls through the same field went, in the likeliest relative that made any. */
function relatedTargets({ features, relatives }: FunctionFlow, instruction: number): readonly CallSite[] {
  for (const relative of relatives) {
    const seen = relative.targetsLike(features.graph.code, instruction);
    if (seen) return seen;
  }
  return [];
}
