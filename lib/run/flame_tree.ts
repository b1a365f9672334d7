/** The frames of a flame graph: stacks that start alike are merged, and what is too small to see is left out. */
import type { CallTree, FrameLabel, LaidStacks } from "./call_tree.ts";
import type { Costs } from "./costs.ts";
import { Sum } from "./rollup.ts";
import type { SourcePosition } from "./source_map.ts";

export interface FlameNode {
  readonly label: FrameLabel;
  /** By name. */
  readonly children: FlameNode[];
}

export interface FlameTree {
  readonly root: FlameNode;
  /** Whether frames were left out for their depth. */
  readonly isCut: boolean;
  /** For each run and each of its repeats, the cost of the stacks that go through each node. */
  readonly sums: readonly ReadonlyMap<Costs, ReadonlyMap<FlameNode, Sum<SourcePosition>>>[];
}

/** About a pixel. */
export const MIN_FLAME_SHARE = 0.001;
export const MAX_FLAME_DEPTH = 300;

/** One stack of one repeat. */
interface FlameStack {
  readonly frames: Int32Array;
  readonly own: Sum<SourcePosition>;
  readonly run: number;
  /** Of its run's total. */
  readonly share: number;
  readonly into: Map<FlameNode, Sum<SourcePosition>>;
}

/** With `bottomUp`, a stack starts at its leaf. */
export function flameTree(calls: CallTree, runs: readonly LaidStacks[], total: number, bottomUp: boolean): FlameTree {
  const paths = new Map<number, Int32Array>();
  const pathOf = (node: number) => {
    const leafFirst = calls.tree.frames(node);
    return Int32Array.from((bottomUp ? leafFirst : leafFirst.reverse()).slice(0, MAX_FLAME_DEPTH + 1));
  };
  const sums = runs.map(({ byRepeat }) => new Map(byRepeat.keys().map((repeat) => [repeat, new Map()])));
  const all = runs.flatMap(({ byRepeat }, run) =>
    [...byRepeat].flatMap(([repeat, stacks]) =>
      Array.from(stacks, ([node, own]): FlameStack => ({
        frames: paths.getOrInsertComputed(node, pathOf),
        own,
        run,
        share: Math.abs(own.cost / total) / byRepeat.size,
        into: sums[run].get(repeat)!,
      }))
    )
  );
  const isVisible = (stacks: readonly FlameStack[]) =>
    runs.some((_, run) => stacks.reduce((sum, own) => own.run === run ? sum + own.share : sum, 0) >= MIN_FLAME_SHARE);
  let isCut = false;
  const newSum = () => new Sum<SourcePosition>();
  const build = (label: FrameLabel, stacks: readonly FlameStack[], depth: number): FlameNode => {
    const node: FlameNode = { label, children: [] };
    for (const { own, into } of stacks) {
      into.getOrInsertComputed(node, newSum).add(own.lead!, own.host!, own.cost, own.samples);
    }
    for (const [frame, through] of Map.groupBy(stacks, ({ frames }) => frames.at(depth))) {
      if (frame === undefined || !isVisible(through)) continue;
      if (depth === MAX_FLAME_DEPTH) isCut = true;
      else node.children.push(build(calls.labels[frame], through, depth + 1));
    }
    node.children.sort((a, b) => Number(a.label.name > b.label.name) - Number(a.label.name < b.label.name));
    return node;
  };
  const root = build({ name: "all", shortName: "all", module: "" }, all, 0);
  return { root, isCut, sums };
}
