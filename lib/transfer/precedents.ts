import type { Counts } from "../run/counts.ts";
import type { Arena } from "./arena.ts";
import { executedBranches } from "./branch_counts.ts";
import type { BranchFeatures } from "./branch_features.ts";
import { KeySlots } from "./key_slots.ts";

/** How often an old function made the tests of each identity, and how often they held. */
export class Precedents extends KeySlots {
  /** By slot. */
  readonly made: Float32Array;
  readonly held: Float32Array;

  constructor(counts: Counts, features: BranchFeatures, arena: Arena) {
    const { graph, edges } = counts;
    const branches = executedBranches(counts);
    const size = KeySlots.sizeFor(3 * branches.length);
    super(arena.integers(size));
    this.made = arena.roughFloats(size);
    this.held = arena.roughFloats(size);
    for (const edge of branches) {
      const { identities, inversion } = features.testOf(graph.sources[edge]);
      for (const identity of identities) {
        const slot = this.add(identity);
        this.made[slot] += edges[edge] + edges[edge + 1];
        this.held[slot] += edges[edge + inversion];
      }
    }
  }
}
