import type { BinaryFunction } from "../binary/binary_function.ts";
import { type MatchGroup, type Matching, type SideName, SIDES } from "../match/matching.ts";
import type { Costs, Unplaced } from "../run/costs.ts";
import type { Scale } from "./rows.ts";

/** Functions that make one row: a match, or a function that has none. */
export type FunctionGroup = Pick<MatchGroup, "before" | "after"> & Partial<MatchGroup>;

/** Two runs' costs and their matching: what every table of a diff is computed from. */
export class Comparison {
  readonly before: Costs;
  readonly after: Costs;
  readonly matching: Matching;
  readonly scale: Scale;
  /** The groups that have cost on either side. */
  readonly groups: readonly FunctionGroup[];
  readonly #unmatched = {
    before: new Map<BinaryFunction, FunctionGroup>(),
    after: new Map<BinaryFunction, FunctionGroup>(),
  };
  #edgeScale: Scale | undefined;

  constructor(before: Costs, after: Costs, matching: Matching, normalize: boolean) {
    this.before = before;
    this.after = after;
    this.matching = matching;
    this.scale = { unit: after.unit, before: before.total, after: after.total, normalize };
    this.groups = [...new Set(SIDES.flatMap((side) => this[side].hot.map((fn) => this.groupOf(side, fn.function))))];
  }

  /** Whether the runs are of plain samples, which have no edges and no calls. */
  get isSamples(): boolean {
    return this.after.measure.mode === "samples";
  }

  get edgeScale(): Scale {
    const traversals = ({ hot }: Costs) =>
      hot.reduce((sum, { counts }) => counts.edges.reduce((a, b) => a + b, sum), 0);
    return this.#edgeScale ??= {
      ...this.scale,
      unit: "traversals",
      before: traversals(this.before),
      after: traversals(this.after),
    };
  }

  /** The same object for the same function, every time. */
  groupOf(side: SideName, fn: BinaryFunction): FunctionGroup {
    return this.matching[side].group(fn) ??
      this.#unmatched[side].getOrInsertComputed(fn, () => ({ before: [], after: [], [side]: [fn] }));
  }

  /** Cost without a place in the code, paired by name. */
  unplaced(): { name: string; before: Unplaced | undefined; after: Unplaced | undefined }[] {
    const [before, after] = SIDES.map((side) => new Map(this[side].unplaced.map((part) => [part.name, part])));
    return [...new Set([...before.keys(), ...after.keys()])].map((name) => ({
      name,
      before: before.get(name),
      after: after.get(name),
    }));
  }
}
