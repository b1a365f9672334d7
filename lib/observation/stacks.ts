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
  /** The nodes of the latest stack, the outermost first. The next mostly starts alike, which spares looking them up. */
  readonly #latest: number[] = [];

  constructor(readonly origin: StackOrigin) {}

  /** `places` has the leaf first. */
  add(places: readonly number[], count: number, weight: number): void {
    const { tree } = this;
    const latest = this.#latest;
    let node = ROOT;
    for (let depth = 0; depth < places.length; depth++) {
      const place = places[places.length - 1 - depth];
      const isSame = depth < latest.length && tree.parent(latest[depth]) === node &&
        tree.frame(latest[depth]) === place;
      node = isSame ? latest[depth] : latest[depth] = tree.child(node, place);
    }
    tree.add(node, count, weight);
  }

  /** The samples whose stacks break off. */
  get brokenCount(): number {
    const { tree } = this;
    const counts = tree.totals((node) => tree.count(node));
    return counts.reduce((sum, count, node) => node !== ROOT && tree.frame(node) === BROKEN ? sum + count : sum, 0);
  }

  /** Each once, without marks. */
  places(): Set<number> {
    const places = new Set<number>();
    for (let node = 1; node < this.tree.length; node++) places.add(this.tree.frame(node));
    places.delete(BROKEN);
    return places;
  }
}
