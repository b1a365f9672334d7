import type { Comparison } from "../diff/comparison.ts";
import { Join } from "../diff/join.ts";
import { pairedStacksOf } from "../diff/levels/stacks.ts";
import { noiseOf } from "../diff/noise.ts";
import type { Uncertainty } from "../diff/rows.ts";
import { checkOptions, FLAG } from "../io/options.ts";
import { meanOfRepeats } from "../run/call_tree.ts";
import type { Costs } from "../run/costs.ts";
import { type FlameNode, type FlameTree, flameTree, MAX_FLAME_DEPTH } from "../run/flame_tree.ts";
import { callTreeOf, stacksNote } from "../run/levels/stacks.ts";
import { SIDES } from "../stats/sides.ts";

/** Options for `flame`. */
export interface FlameOptions {
  /** Starts from the functions that the cost fell in, with their callers under them. */
  bottomUp?: boolean;
}

/** A box of a flame graph. Only a diff's has `before` and `delta`, and only that of sampled runs an interval. */
export interface FlameFrame extends Partial<Uncertainty> {
  /** Demangled. The first frame is `all`. */
  name: string;
  /** The name of the file that holds its code. */
  module: string;
  /** Of the stacks that go through it; in a diff, the new build's. */
  cost: number;
  /** The same in the old build. */
  before?: number;
  /** `cost` less `before`. */
  delta?: number;
  /** By name. Those with under a thousandth of the total are left out. */
  children: FlameFrame[];
}

/**
 * The flame graph of a run or of a diff. It displays as a picture, and goes to `toSvg` and `toHtml`.
 *
 * @example
 * ```ts
 * import { loadRun, toSvg } from "@hotlens/hotlens";
 *
 * const flame = (await loadRun("examples/demo/v1", "examples/demo/v1.fdata")).flame();
 * await Deno.writeTextFile(await Deno.makeTempFile({ suffix: ".svg" }), await toSvg(flame));
 * ```
 */
export class Flame {
  /** Of every cost. */
  readonly unit: string;
  /** Whether a frame's children are its callers, rather than its callees. */
  readonly bottomUp: boolean;
  /** The frame that stands for everything. */
  readonly root: FlameFrame;
  /** What a reader should know, such as how many stacks are broken. */
  readonly notes: readonly string[];

  /** @internal */
  constructor(runs: Costs[], bottomUp: boolean, tree: FlameTree, figuresOf: (node: FlameNode) => FrameFigures) {
    const frameOf = (node: FlameNode): FlameFrame => (
      { name: node.label.name, module: node.label.module, ...figuresOf(node), children: node.children.map(frameOf) }
    );
    this.unit = runs.at(-1)!.unit;
    this.bottomUp = bottomUp;
    this.root = frameOf(tree.root);
    this.notes = [stacksNote(...runs) ?? [], tree.isCut ? `Only ${MAX_FLAME_DEPTH} levels are drawn.` : []].flat();
  }
}

type FrameFigures = Omit<FlameFrame, "name" | "module" | "children">;

export function flameOfRun(costs: Costs, options: FlameOptions): Flame {
  const bottomUp = isBottomUp(options);
  const { calls, laid } = callTreeOf(costs);
  const tree = flameTree(calls, [laid], costs.total, bottomUp);
  const sums = meanOfRepeats(costs, (repeat) => tree.sums[0].get(repeat)!);
  return new Flame([costs], bottomUp, tree, (node) => ({ cost: sums.get(node)?.cost ?? 0 }));
}

export function flameOfDiff(comparison: Comparison, options: FlameOptions): Flame {
  const bottomUp = isBottomUp(options);
  const { before, after } = comparison;
  const { calls, laid } = pairedStacksOf(comparison);
  const tree = flameTree(calls, SIDES.map((side) => laid[side]), Math.max(before.total, after.total), bottomUp);
  const join = new Join(
    comparison,
    (side) => (costs) => meanOfRepeats(costs, (repeat) => tree.sums[SIDES.indexOf(side)].get(repeat)!),
  );
  // A frame that has all of its parent's cost is the same test again.
  const testedUnder = (node: FlameNode): number =>
    node.children.reduce(
      (sum, child) => sum + testedUnder(child) + (join.size(child) === join.size(node) ? 0 : join.size(child)),
      0,
    );
  const whole = join.size(tree.root) + testedUnder(tree.root);
  return new Flame([before, after], bottomUp, tree, (node) => {
    const [old, cost] = SIDES.map((side) => join.sum(side, node).cost);
    const uncertainty = node === tree.root ? noiseOf(comparison)?.ofTotal() : join.weightedUncertainty(node, whole);
    return { cost, before: old, delta: cost - old, ...uncertainty };
  });
}

function isBottomUp(options: FlameOptions): boolean {
  checkOptions("flame", options, { bottomUp: FLAG });
  return options.bottomUp ?? false;
}
