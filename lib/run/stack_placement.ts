/** Lays the stacks of one observation on functions and instructions. */
import { hasCode, type Module } from "../module/module.ts";
import type { ProcessGroup } from "../observation/observation.ts";
import { ROOT, StackTree } from "../observation/stack_tree.ts";
import { BROKEN, type Stacks } from "../observation/stacks.ts";
import { skippedCaller } from "./skipped_caller.ts";
import { NO_INSTRUCTION, type PlacedStacks, type StackFrame } from "./stacks.ts";

/** What the placement of an observation knows of its places. */
export interface FrameFinder {
  /** Those in which anything lies. */
  readonly modules: Iterable<Module>;
  readonly unknown: Module;
  /** The frame that holds the cost of a point at a place. */
  leafAt(place: number): StackFrame;
  callerAt(place: number): StackFrame;
  isKernel(place: number): boolean;
  /** Whether it lies in a module that was unwound by another file than the one that ran. */
  isMisread(place: number): boolean;
}

/** Where programs and threads start. Whatever lies beyond one of these, a stack that has come to it is whole. */
const STARTS = /^(main|_start|__libc_start_(call_)?main\w*|start_thread|_*clone3?|runtime\.(goexit|main)(\.abi0)?)$/;
const NONE = -1;
const CALLS_USER = 1;
const CALLS_KERNEL = 2;

/** Nothing, if no group has stacks. A point that has none, as lost samples do, becomes a stack of one frame. */
export function placeStacks(groups: readonly ProcessGroup[], finder: FrameFinder): PlacedStacks | undefined {
  if (groups.every(({ stacks }) => stacks.length === 0)) return undefined;
  const placer = new StackPlacer(finder);
  for (const group of groups) placer.add(group);
  return { tree: placer.tree, frames: placer.frames };
}

/** The sums of the points at one place, and of the stacks that end there. */
class LeafSums {
  count = 0;
  weight = 0;
  stackCount = 0;
  stackWeight = 0;
  hasStacks = false;
}

class StackPlacer {
  readonly tree = new StackTree();
  readonly frames: StackFrame[] = [];
  readonly #finder: FrameFinder;
  readonly #byFunction = new Map<object, Map<number | string, number>>();
  readonly #leaves = new Map<number, number>();
  readonly #callers = new Map<number, number>();
  /** By the outer frame and the leaf's function. */
  readonly #skipped = new Map<number, Map<object, number>>();
  #break = NONE;

  constructor(finder: FrameFinder) {
    this.#finder = finder;
  }

  add({ points, stacks }: ProcessGroup): void {
    const sums = new Map<number, LeafSums>();
    const sumsAt = (place: number) => sums.getOrInsertComputed(place, () => new LeafSums());
    for (let i = 0; i < points.length; i++) {
      const own = sumsAt(points.places.at(i));
      own.count += points.counts.approximate(i);
      own.weight += points.weights[i];
    }
    for (const { tree } of stacks) {
      for (let node = 1; node < tree.length; node++) {
        if (!tree.isLeaf(node)) continue;
        const own = sumsAt(tree.frame(node));
        own.stackCount += tree.count(node);
        own.stackWeight += tree.weight(node);
        own.hasStacks = true;
      }
    }
    for (const own of stacks) this.#addStacks(own, sums);
    for (const [place, { count, weight, hasStacks }] of sums) {
      if (!hasStacks) this.tree.add(this.tree.child(ROOT, this.#leafAt(place)), count, weight);
    }
  }

  #addStacks(stacks: Stacks, sums: ReadonlyMap<number, LeafSums>): void {
    const { tree } = stacks;
    const calls = new Uint8Array(tree.length);
    for (let node = 1; node < tree.length; node++) {
      calls[tree.parent(node)] = this.#finder.isKernel(tree.frame(node)) ? CALLS_KERNEL : CALLS_USER;
    }
    // For each node that calls others, our node under which those go.
    const placed = new Int32Array(tree.length);
    for (let node = 1; node < tree.length; node++) {
      const place = tree.frame(node);
      const above = stacks.origin === "unwound" && place !== BROKEN && this.#finder.isMisread(place)
        ? this.#broken()
        : placed[tree.parent(node)];
      if (calls[node]) {
        placed[node] = place === BROKEN ? this.#broken() : this.#addCaller(above, place, calls[node], stacks);
      }
      if (!tree.isLeaf(node)) continue;
      const { count, weight, stackCount, stackWeight } = sums.get(place)!;
      const ownCount = count === stackCount ? tree.count(node) : count * tree.count(node) / stackCount;
      const ownWeight = weight === stackWeight
        ? tree.weight(node)
        : weight * (stackWeight === 0 ? tree.count(node) / stackCount : tree.weight(node) / stackWeight);
      this.tree.add(this.#addInterrupted(above, this.#leafAt(place), stacks), ownCount, ownWeight);
    }
  }

  #addCaller(above: number, place: number, calls: number, stacks: Stacks): number {
    const frame = this.#callers.getOrInsertComputed(place, () => this.#indexOf(this.#finder.callerAt(place)));
    // Where the user's code entered the kernel, it was interrupted as a leaf is.
    if (calls === CALLS_KERNEL) return this.#addInterrupted(above, frame, stacks);
    const isGarbage = stacks.origin === "chain" && this.#isOutermost(above) && !this.#mayCall(this.frames[frame]);
    return isGarbage ? this.#broken() : this.#addFrame(above, frame, stacks);
  }

  #addFrame(above: number, frame: number, stacks: Stacks): number {
    const isStart = above === this.#break && STARTS.test(this.frames[frame].fn.symbol ?? "");
    return this.tree.child(isStart && stacks.origin !== "unwound" ? ROOT : above, frame);
  }

  #addInterrupted(above: number, frame: number, stacks: Stacks): number {
    const leaf = this.frames[frame];
    if (stacks.origin !== "chain" || leaf.module.kind === "kernel") return this.#addFrame(above, frame, stacks);
    // Code without frame pointers gives the leaf, and then garbage or nothing.
    if (this.#isOutermost(above)) return this.#addFrame(this.#broken(), frame, stacks);
    const outer = this.tree.frame(above);
    const skipped = this.#skipped.getOrInsertComputed(outer, () => new Map()).getOrInsertComputed(leaf.fn, () => {
      const found = skippedCaller(this.frames[outer], leaf, this.#finder.modules);
      return found ? this.#indexOf(found) : NONE;
    });
    return this.tree.child(skipped === NONE ? above : this.tree.child(above, skipped), frame);
  }

  /** Whether a word that a chain took for a return address can be one. */
  #mayCall({ module, fn, instruction }: StackFrame): boolean {
    if (hasCode(fn)) return fn.code.isCall(instruction);
    return module !== this.#finder.unknown || fn.symbol !== null;
  }

  #isOutermost(above: number): boolean {
    return above === ROOT || above === this.#break;
  }

  #broken(): number {
    if (this.#break !== NONE) return this.#break;
    const module = this.#finder.unknown;
    const frame = this.#indexOf({ module, fn: module.broken, instruction: NO_INSTRUCTION });
    return this.#break = this.tree.child(ROOT, frame);
  }

  #leafAt(place: number): number {
    return this.#leaves.getOrInsertComputed(place, () => this.#indexOf(this.#finder.leafAt(place)));
  }

  #indexOf(frame: StackFrame): number {
    return this.#byFunction.getOrInsertComputed(frame.fn, () => new Map())
      .getOrInsertComputed(
        frame.inlined?.map(({ key }) => key).join("\0") ?? frame.instruction,
        () => this.frames.push(frame) - 1,
      );
  }
}
