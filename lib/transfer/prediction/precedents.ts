import type { Counts } from "../../run/counts.ts";
import type { Arena } from "../flow/arena.ts";
import { executedBranches } from "./branch_counts.ts";
import type { BranchFeatures, BranchTest } from "./branch_features.ts";
import { KeySlots } from "./key_slots.ts";

/** For each of a test's identities, how often the tests that have it were made, and how often they held. */
export interface TestCounts {
  readonly made: number[];
  readonly held: number[];
}

/** The tests that an old function made, by their identities. */
export class Precedents {
  readonly #identities: KeySlots;
  /** By slot: made and held, in turn. */
  readonly #counts: Float32Array;

  constructor(counts: Counts, features: BranchFeatures, arena: Arena) {
    const { graph, edges } = counts;
    const branches = executedBranches(counts);
    const size = KeySlots.sizeFor(3 * branches.length);
    this.#identities = new KeySlots(arena.integers(size));
    this.#counts = arena.roughFloats(2 * size);
    for (const edge of branches) {
      const { identities, inversion } = features.testOf(graph.sources[edge]);
      for (let level = 0; level < identities.length; level++) {
        const slot = this.#identities.add(identities[level]);
        this.#counts[2 * slot] += edges[edge] + edges[edge + 1];
        this.#counts[2 * slot + 1] += edges[edge + inversion];
      }
    }
  }

  /** Adds what it knows of a test. Where it lacks even the least particular identity, it is not searched further. */
  addTo({ made, held }: TestCounts, { identities }: BranchTest): void {
    for (let level = 0; level < identities.length; level++) {
      const slot = this.#identities.find(identities[level]);
      if (slot < 0 && level === 0) return;
      if (slot < 0) continue;
      made[level] += this.#counts[2 * slot];
      held[level] += this.#counts[2 * slot + 1];
    }
  }
}
