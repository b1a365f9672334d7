/** Finds the loop or the branch that makes a call of a function do more or less. */
import type { FlowGraph } from "../binary/flow_graph.ts";
import { Loops } from "../binary/loops.ts";
import type { MemberDiff } from "../diff/member_diff.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { BySide } from "../stats/sides.ts";
import type { Change } from "./findings.ts";

/** Blocks are the after side's. */
export type FlowCause =
  /** Passes for each entry. `block` is the one whose test ends the loop. */
  | Change & { kind: "loop"; block: number }
  /** The share of a block's executions that go to `target`. */
  | Change & { kind: "branch"; block: number; target: number };

/** A change that is to be explained. */
export interface FlowQuestion {
  member: MemberDiff;
  /** What changed, by block: its cost, or its calls of some function. */
  weights: BySide<readonly number[]>;
  /** The ratio of the function's own calls, by which the before side is multiplied. */
  scale: number;
  /** The change in the weights that is then left. */
  delta: number;
  /** Smaller counts are not trusted. */
  minCount: number;
}

type WeighedCause = { cause: FlowCause; effect: number };

/** A cause accounts for a share of the change between these. Far more is a coincidence among changes that cancel. */
const MIN_EXPLAINED = 0.6;
const MAX_EXPLAINED = 2;
/** The loops, and the branches, whose counts changed most are examined. */
const MAX_EXAMINED = 8;
/** Unrolling and vectorising also change a loop's passes, but then the weight of a pass changes by more than this factor. */
const MAX_PASS_CHANGE = 1.4;
/** The least change in a branch's probability that is worth the name. */
const MIN_SHIFT = 0.1;

/** Nothing, if the change comes from different code more than from different paths, or has no one cause. */
export function findFlowCause(question: FlowQuestion): FlowCause | undefined {
  const { before, after } = question.member;
  if (!before || !after || pathEffect(question) / question.delta < MIN_EXPLAINED) return undefined;
  const loops = { before: new Loops(before.graph), after: new Loops(after.graph) };
  const explains = ({ effect }: WeighedCause) =>
    effect / question.delta >= MIN_EXPLAINED && effect / question.delta <= MAX_EXPLAINED;
  return (loopCauses(question, loops).find(explains) ?? branchCauses(question, loops.after).find(explains))?.cause;
}

/** What the new counts would have changed, had every block kept its code. */
function pathEffect({ member: { before, after, blocks }, weights, scale }: FlowQuestion): number {
  let effect = 0;
  for (const group of blocks.filter(({ matchedBy }) => matchedBy)) {
    const was = before!.counts.blocks[group.before[0]];
    const is = after!.counts.blocks[group.after[0]];
    const each = was > 0 ? sum(group.before, weights.before) / was : sum(group.after, weights.after) / is || 0;
    effect += (is - scale * was) * each;
  }
  return effect;
}

function loopCauses({ member, weights, scale, minCount }: FlowQuestion, loops: BySide<Loops>): WeighedCause[] {
  const before = member.before!;
  const after = member.after!;
  const pairs = [...loops.after.backEdges.keys()].flatMap((header) => {
    const partner = member.pairs!.ofAfter[header]?.before.find((block) => loops.before.backEdges.has(block));
    if (partner === undefined) return [];
    return { header, partner, size: Math.abs(after.counts.blocks[header] - scale * before.counts.blocks[partner]) };
  });
  return pairs.sort((a, b) => b.size - a.size).slice(0, MAX_EXAMINED).flatMap(({ header, partner }) => {
    const was = measureLoop(before, loops.before, partner, weights.before);
    const is = measureLoop(after, loops.after, header, weights.after);
    const isSamePass = Math.abs(Math.log(is.passWeight / was.passWeight)) <= Math.log(MAX_PASS_CHANGE);
    if (Math.min(was.entries, is.entries) < minCount || !isSamePass) return [];
    const block = mainExit(after, is.body) ?? header;
    const effect = is.entries * (is.passes - was.passes) * was.passWeight;
    return { cause: { kind: "loop", block, before: was.passes, after: is.passes }, effect };
  });
}

function measureLoop({ counts }: FunctionCosts, loops: Loops, header: number, weights: readonly number[]) {
  const count = counts.blocks[header];
  const body = loops.body(header);
  const entries = count - sum(loops.backEdges.get(header)!, counts.edges);
  return { body, entries, passes: count / entries, passWeight: sum(body, weights) / count };
}

/** The test that ends a loop most often, which has the line of the `for` or `while`. */
function mainExit({ graph, counts }: FunctionCosts, body: Set<number>): number | undefined {
  let block: number | undefined;
  let most = 0;
  counts.edges.forEach((count, edge) => {
    if (count > most && body.has(graph.sources[edge]) && !body.has(graph.targets[edge])) {
      block = graph.sources[edge];
      most = count;
    }
  });
  return block;
}

/**
 * A branch's effect is the change in the blocks that only one of its sides leads to. Compilers move the top of a loop
 * about, so that is taken both up to the end of the pass and up to the branch's next execution.
 */
function branchCauses({ member, weights, scale, minCount }: FlowQuestion, loops: Loops): WeighedCause[] {
  const before = member.before!;
  const after = member.after!;
  const { graph } = after;
  const shifts = member.edges().filter((edges) => edges.before >= 0 && edges.after >= 0).flatMap((edges) => {
    const count = after.counts.blocks[graph.sources[edges.after]];
    const oldCount = before.counts.blocks[before.graph.sources[edges.before]];
    const was = before.counts.edges[edges.before] / oldCount;
    const is = after.counts.edges[edges.after] / count;
    const isShift = Math.min(count, oldCount) >= minCount && is - was >= MIN_SHIFT &&
      after.counts.edges[edges.after] > scale * before.counts.edges[edges.before];
    return isShift ? { edge: edges.after, was, is, moved: (is - was) * count } : [];
  });
  const change = (block: number) => {
    const pair = member.pairs!.ofAfter[block];
    return weights.after[block] - (pair?.after[0] === block ? scale * sum(pair.before, weights.before) : 0);
  };
  return shifts.sort((a, b) => b.moved - a.moved).slice(0, MAX_EXAMINED).flatMap(({ edge, was, is }) => {
    const block = graph.sources[edge];
    const others = edgesFrom(graph, block).filter((other) => other !== edge);
    const cause: FlowCause = { kind: "branch", block, target: graph.targets[edge], before: was, after: is };
    const limits = [(next: number) => !loops.isBackEdge(next), (next: number) => graph.targets[next] !== block];
    return limits.map((follows) => {
      const sides = reached(graph, [edge], follows).symmetricDifference(reached(graph, others, follows));
      return { cause, effect: sides.values().reduce((total, block) => total + change(block), 0) };
    });
  });
}

function edgesFrom({ edgeStarts }: FlowGraph, block: number): number[] {
  return Array.from({ length: edgeStarts[block + 1] - edgeStarts[block] }, (_, i) => edgeStarts[block] + i);
}

/** The blocks that `edges` lead to along the edges that `follows` allows. */
function reached(graph: FlowGraph, edges: readonly number[], follows: (edge: number) => boolean): Set<number> {
  const { targets, edgeStarts } = graph;
  const blocks = new Set(edges.filter(follows).map((edge) => targets[edge]));
  for (const block of blocks) {
    for (let edge = edgeStarts[block]; edge < edgeStarts[block + 1]; edge++) {
      if (follows(edge)) blocks.add(targets[edge]);
    }
  }
  return blocks;
}

function sum(indexes: Iterable<number>, values: readonly number[]): number {
  let total = 0;
  for (const index of indexes) total += values[index];
  return total;
}
