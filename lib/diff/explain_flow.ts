/** Finds the loop or the branch that makes a call of a function dearer or cheaper. */
import { Loops } from "../binary/loops.ts";
import type { FunctionRun } from "../run/function_run.ts";
import type { Change } from "./findings.ts";
import type { MemberDiff } from "./member_diff.ts";

/** Blocks are the after side's. */
export type FlowCause =
  /** Passes for each entry. `block` is the one whose test ends the loop. */
  | Change & { kind: "loop"; block: number }
  /** The share of a block's executions that go to `target`. */
  | Change & { kind: "branch"; block: number; target: number };

/** A cause must account for this share of the change. */
const MIN_EXPLAINED = 0.6;
/** The loops whose counts changed most are examined. */
const MAX_LOOPS = 8;
/** Unrolling and vectorising also change a loop's passes, but then the cost of a pass changes by more than this factor. */
const MAX_PASS_CHANGE = 1.4;
/** The least change in a branch's probability that is worth the name. */
const MIN_SHIFT = 0.1;
/** A branch is not blamed for more than this many instructions for each execution that goes the other way. */
const MAX_DETOUR = 10_000;

/**
 * `delta` is the change in cost that is left once the before side is multiplied by `scale`, the ratio of the calls.
 * Nothing, if it comes from different code more than from different paths. Counts under `minCount` are not trusted.
 */
export function findFlowCause(
  member: MemberDiff,
  scale: number,
  delta: number,
  minCount: number,
): FlowCause | undefined {
  const { before, after } = member;
  if (!before || !after) return undefined;
  const loops = { before: new Loops(before.graph), after: new Loops(after.graph) };
  return findLoop(member, loops, scale, delta, minCount) ??
    (pathEffect(member, scale) / delta >= MIN_EXPLAINED ? findBranch(member, delta, minCount) : undefined);
}

/** What the new counts would have changed, had every block kept its code. */
function pathEffect({ before, after, blocks }: MemberDiff, scale: number): number {
  let effect = 0;
  for (const group of blocks.filter(({ matchedBy }) => matchedBy)) {
    const length = group.before.reduce((sum, block) => sum + before!.graph.length(block), 0);
    effect += (after!.counts.blocks[group.after[0]] - scale * before!.counts.blocks[group.before[0]]) * length;
  }
  return effect;
}

function findLoop(
  member: MemberDiff,
  loops: { before: Loops; after: Loops },
  scale: number,
  delta: number,
  minCount: number,
): FlowCause | undefined {
  const before = member.before!, after = member.after!;
  const pairs = [...loops.after.backEdges.keys()].flatMap((header) => {
    const partner = member.pairs!.ofAfter[header]?.before.find((block) => loops.before.backEdges.has(block));
    if (partner === undefined) return [];
    return { header, partner, size: Math.abs(after.counts.blocks[header] - scale * before.counts.blocks[partner]) };
  }).sort((a, b) => b.size - a.size).slice(0, MAX_LOOPS);
  let best: FlowCause | undefined, most = MIN_EXPLAINED;
  for (const { header, partner } of pairs) {
    const was = measureLoop(before, loops.before, partner), is = measureLoop(after, loops.after, header);
    if (Math.min(was.entries, is.entries) < minCount) continue;
    const explained = is.entries * (is.passes - was.passes) * was.passCost / delta;
    const isSamePass = Math.abs(Math.log(is.passCost / was.passCost)) <= Math.log(MAX_PASS_CHANGE);
    if (!isSamePass || explained <= most) continue;
    const latch = loops.after.backEdges.get(header)!.reduce((a, b) =>
      after.counts.edges[b] > after.counts.edges[a] ? b : a
    );
    best = {
      kind: "loop",
      block: exitNear(after, is.body, after.graph.sources[latch]),
      before: was.passes,
      after: is.passes,
    };
    most = explained;
  }
  return best;
}

function measureLoop({ counts, costs }: FunctionRun, loops: Loops, header: number) {
  const count = counts.blocks[header], body = loops.body(header);
  const entries = loops.backEdges.get(header)!.reduce((rest, edge) => rest - counts.edges[edge], count);
  const cost = body.values().reduce((sum, block) => sum + costs[block], 0);
  return { body, entries, passes: count / entries, passCost: cost / count };
}

/** The test that ends a loop most often is the one that has the line of the `for` or `while`. */
function exitNear({ graph, counts }: FunctionRun, body: Set<number>, latch: number): number {
  let block = latch, most = 0;
  counts.edges.forEach((count, edge) => {
    if (count > most && body.has(graph.sources[edge]) && !body.has(graph.targets[edge])) {
      block = graph.sources[edge], most = count;
    }
  });
  return block;
}

/** The branch that sends the most executions another way. */
function findBranch(member: MemberDiff, delta: number, minCount: number): FlowCause | undefined {
  const before = member.before!, after = member.after!;
  let best: FlowCause | undefined, most = 0;
  for (const edges of member.edges().filter((edges) => edges.before >= 0 && edges.after >= 0)) {
    const block = after.graph.sources[edges.after], target = after.graph.targets[edges.after];
    const count = after.counts.blocks[block], oldCount = before.counts.blocks[before.graph.sources[edges.before]];
    if (Math.min(count, oldCount) < minCount || count <= most) continue;
    const was = before.counts.edges[edges.before] / oldCount, is = after.counts.edges[edges.after] / count;
    const moved = (is - was) * count;
    if (is - was < MIN_SHIFT || moved <= most || moved * MAX_DETOUR < Math.abs(delta)) continue;
    best = { kind: "branch", block, target, before: was, after: is };
    most = moved;
  }
  return best;
}
