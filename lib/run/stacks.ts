/** The call stacks of a run, with each frame resolved to a function and an instruction. */
import type { Module, ModuleFunction, NamedFunction, Replacement } from "../module/module.ts";
import type { Metric } from "../observation/metric.ts";
import { ROOT, StackTree } from "../observation/stack_tree.ts";
import { formatShare } from "../table/numbers.ts";

/** For a function without code, and for a recovered caller that has several calls which may be the one. */
export const NO_INSTRUCTION = -1;

export interface StackFrame {
  readonly module: Module;
  readonly fn: ModuleFunction;
  /** The index of the sampled instruction for a leaf, and of the call for a caller; or `NO_INSTRUCTION`. */
  readonly instruction: number;
  /** For a function without code, the calls that the recording says were inlined there, the innermost first. */
  readonly inlined?: readonly NamedFunction[];
}

/** The stacks of one repeat. Their costs add up to its total, and those that end in a function to that one's cost. */
export interface PlacedStacks {
  /** Its frames are indexes into `frames`. */
  readonly tree: StackTree;
  readonly frames: readonly StackFrame[];
}

/** What this file needs of a run's `Costs`. */
export interface StackedRun {
  readonly metric: Metric;
  /** One for each repeat, or none. */
  readonly stacks: readonly PlacedStacks[];
}

/** Whether a frame stands in for callers that are unknown. It is always the outermost. */
export function isBreak({ module, fn }: StackFrame): boolean {
  return fn.symbol === null && module.kind === "other" && fn === module.broken;
}

/** What the stack that ends at a node adds to the run's total, which is a mean over the repeats. */
export function stackCost({ metric, stacks }: StackedRun, tree: StackTree, node: number): number {
  return (metric.periodUnit ? tree.weight(node) : tree.count(node)) / stacks.length;
}

/**
 * Visits each distinct stack of each repeat, the leaf first. For one repeat alone, pass one of `Costs.repeats`.
 * `SourceMap.positionsAt` gives a frame's lines, with the calls that were inlined there.
 */
export function forEachStack(
  run: StackedRun,
  visit: (stack: readonly StackFrame[], cost: number, samples: number) => void,
): void {
  for (const { tree, frames } of run.stacks) {
    for (let node = 1; node < tree.length; node++) {
      if (!tree.isLeaf(node)) continue;
      const stack = tree.frames(node).map((frame) => frames[frame]);
      visit(stack, stackCost(run, tree, node), tree.count(node) / run.stacks.length);
    }
  }
}

/** The cost of the stacks that do not reach the start of their thread. */
export function brokenCost(run: StackedRun): number {
  let cost = 0;
  for (const { tree, frames } of run.stacks) {
    const mark = frames.findIndex(isBreak);
    const isBroken = new Uint8Array(tree.length);
    for (let node = 1; node < tree.length; node++) {
      isBroken[node] = isBroken[tree.parent(node)] | Number(tree.frame(node) === mark);
      if (isBroken[node]) cost += stackCost(run, tree, node);
    }
  }
  return cost;
}

/** Past this share of broken stacks, a note says how to get fewer. */
const MANY_BROKEN = 0.1;
const REMEDY =
  " With -g, code without frame pointers does that; with --call-graph dwarf, a stack deeper than its copy " +
  "(try dwarf,32768) or a file that was not found.";

/** Nearly every recording has a few, from the start of a process. A table that is not of stacks only has their row. */
export const FEW_BROKEN = 0.02;

/** Says how much of these runs lacks its outer callers, if that is a larger share than `least`. */
export function brokenNote(runs: readonly (StackedRun & { total: number })[], least = 0): string | undefined {
  const shares = runs.map((run) => brokenCost(run) / run.total);
  if (!shares.some((share) => share > least) || runs.some(({ stacks }) => stacks.length === 0)) return undefined;
  return `${shares.map((share) => formatShare(share)).join(" → ")} of the cost is in stacks that break off, ` +
    `under [broken stack].${Math.max(...shares) > MANY_BROKEN ? REMEDY : ""}`;
}

/** The same stacks, with all frames in some modules moved to the functions of their replacements. */
export function collapseStacks({ tree, frames }: PlacedStacks, into: ReadonlyMap<Module, Replacement>): PlacedStacks {
  const collapse = (frame: StackFrame) => {
    const replacement = into.get(frame.module);
    if (!replacement) return frame;
    const { module, functionFor } = replacement;
    return { module, fn: isBreak(frame) ? module.broken : functionFor(frame.fn), instruction: NO_INSTRUCTION };
  };
  return { tree, frames: frames.map(collapse) };
}

/** The same stacks, each multiplied by the factor for the module that it ends in. Those with 0 are left out. */
export function scaleStacks({ tree, frames }: PlacedStacks, factorOf: (module: Module) => number): PlacedStacks {
  const factorAt = (node: number) => tree.isLeaf(node) ? factorOf(frames[tree.frame(node)].module) : 0;
  const kept = tree.totals(factorAt);
  const scaled = new StackTree();
  const nodes = new Int32Array(tree.length).fill(ROOT);
  for (let node = 1; node < tree.length; node++) {
    if (kept[node] === 0) continue;
    nodes[node] = scaled.child(nodes[tree.parent(node)], tree.frame(node));
    scaled.add(nodes[node], tree.count(node) * factorAt(node), tree.weight(node) * factorAt(node));
  }
  return { tree: scaled, frames };
}
