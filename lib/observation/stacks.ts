import { ROOT, StackTree } from "./stack_tree.ts";

/** In the place of a stack's outermost frame: its real callers are unknown. */
export const BROKEN = 1;

/** How stacks were found, which says what may be wrong with them. */
export type StackOrigin =
  /** By frame pointers: the leaf's caller may be missing, and the outer end may be garbage. */
  | "chain"
  /** By us, from copies of the stack. */
  | "unwound"
  /** By the processor or by another profiler. */
  | "given";

/**
 * The call stacks of some points. A frame is a place: the leaf's is that of its point, and a caller's lies inside the
 * call instruction, as a return address less 1 does. The sums only divide a point's cost among its stacks.
 */
export class Stacks {
  readonly tree: StackTree = new StackTree();

  constructor(readonly origin: StackOrigin) {}

  /** `places` has the leaf first. */
  add(places: readonly number[], count: number, weight: number): void {
    let node = ROOT;
    for (let i = places.length - 1; i >= 0; i--) node = this.tree.child(node, places[i]);
    this.tree.add(node, count, weight);
  }

  /** Each once, without marks. */
  places(): Set<number> {
    const places = new Set<number>();
    for (let node = 1; node < this.tree.length; node++) places.add(this.tree.frame(node));
    places.delete(BROKEN);
    return places;
  }
}
