/** Builds the observation of a format that has whole stacks of names, and needs no binary. */
import type { Metric } from "./metric.ts";
import { emptyGroup, type Observation } from "./observation.ts";
import { type ObservedModule, Places } from "./places.ts";
import { Stacks } from "./stacks.ts";

export class NamedStacks {
  readonly places: Places;
  readonly #file: string;
  readonly #stacks = new Stacks("given");

  constructor(file: string) {
    this.#file = file;
    this.places = new Places(file);
  }

  /** `places` has the leaf first. */
  add(places: readonly number[], count: number, weight: number): void {
    this.#stacks.add(places.length > 0 ? places : [this.places.locate(this.places.unknown, 0)], count, weight);
  }

  /** Each count is divided by `countScale`. */
  finish(metric: Metric, program: ObservedModule | undefined, warnings: string[], countScale = 1): Observation {
    const { places } = this;
    const { tree } = this.#stacks;
    const group = emptyGroup(program, places.modules.map(({ id }) => id));
    for (let node = 1; node < tree.length; node++) {
      if (tree.isLeaf(node)) group.points.add(tree.frame(node), tree.count(node) / countScale, tree.weight(node));
    }
    group.stacks.push(this.#stacks);
    const eventName = metric.event ?? "";
    return { file: this.#file, metric, eventName, places, groups: [group], gaps: [], host: {}, warnings };
  }
}
