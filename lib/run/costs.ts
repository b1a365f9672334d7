import type { Binary } from "../binary/binary.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import type { SourceTexts } from "../dwarf/source_texts.ts";
import { countBranches, type Counts, countSamples } from "./counts.ts";
import { FunctionRun } from "./function_run.ts";
import { isElsewhere, isMisfit, type Placement } from "./placement.ts";

/** What a run's profiles measure, and how they are to be weighed. */
export interface Measure {
  mode: "branches" | "samples";
  sampled: boolean;
  event: string | null;
  /** The unit of plain samples' periods, if they have periods and are weighed by them. */
  periodUnit: string | undefined;
}

/** Cost that has no place in the binary's code. */
export interface Unplaced {
  name: string;
  /** 0 for branch records: without the code, the instructions between them cannot be counted. */
  cost: number;
  /** Plain samples or branches. */
  samples: number;
}

/** The costs of a run: what its tables, diffs and transfers are computed from. */
export class Costs {
  readonly binary: Binary;
  readonly measure: Measure;
  /** One for each repeat. */
  readonly placements: readonly Placement[];
  readonly sources: SourceTexts;
  readonly unit: string;
  readonly sampled: boolean;
  readonly total: number;
  /** The functions that have cost, costliest first. */
  readonly hot: readonly FunctionRun[];
  readonly unplaced: readonly Unplaced[];
  /** By function id. */
  readonly #runs: (FunctionRun | undefined)[];
  readonly #costs: Float64Array;
  #repeats: Costs[] | undefined;

  constructor(binary: Binary, placements: readonly Placement[], measure: Measure, sources: SourceTexts) {
    this.binary = binary;
    this.measure = measure;
    this.placements = placements;
    this.sources = sources;
    this.unit = measure.mode === "branches" ? "instructions" : measure.periodUnit ?? "samples";
    this.sampled = measure.sampled;
    this.#runs = new Array(binary.all.length).fill(undefined);
    this.#costs = new Float64Array(binary.all.length);
    const runs = binary.all.filter((fn) => placements.some(({ tallies }) => tallies.has(fn))).map((fn) => this.of(fn));
    for (const run of runs) this.#costs[run.function.id] = run.cost;
    this.hot = runs.filter(({ cost }) => cost > 0).sort((a, b) => b.cost - a.cost || a.function.id - b.function.id);
    this.unplaced = this.#findUnplaced();
    this.total = [...this.hot, ...this.unplaced].reduce((sum, { cost }) => sum + cost, 0);
  }

  /** A function's counts; all zero for one that did not run. */
  of(fn: BinaryFunction): FunctionRun {
    return this.#runs[fn.id] ??= new FunctionRun(this, fn, this.#count(fn, fn.passingGraph()));
  }

  /** Unlike `of`, this decodes nothing. */
  cost(fn: BinaryFunction): number {
    return this.#costs[fn.id];
  }

  /** The costs of each profile by itself. */
  get repeats(): readonly Costs[] {
    if (this.placements.length === 1) return [this];
    return this.#repeats ??= this.placements.map((one) => new Costs(this.binary, [one], this.measure, this.sources));
  }

  /** The same records, weighed or trusted differently. */
  remeasured({ weight, sampled }: { weight?: "period" | "samples"; sampled?: boolean }): Costs {
    const { measure } = this;
    const periodUnit = weight === "samples" ? undefined : measure.periodUnit;
    sampled = measure.mode === "samples" || (sampled ?? measure.sampled);
    if (periodUnit === measure.periodUnit && sampled === measure.sampled) return this;
    return new Costs(this.binary, this.placements, { ...measure, periodUnit, sampled }, this.sources);
  }

  countsOf(fn: BinaryFunction): Counts {
    return this.#count(fn, fn.graph);
  }

  fitOf({ id }: BinaryFunction): number {
    const sum = (weights: "fitting" | "misfitting") =>
      this.placements.reduce((sum, { tallies }) => sum + tallies[weights][id], 0);
    return sum("misfitting") > 0 ? sum("fitting") / (sum("fitting") + sum("misfitting")) : 1;
  }

  #count(fn: BinaryFunction, graph: FlowGraph): Counts {
    const { mode, periodUnit } = this.measure;
    const tallies = this.placements.map(({ tallies }) => tallies.of(fn));
    return mode === "branches"
      ? countBranches(graph, tallies, tallies.length)
      : countSamples(graph, tallies, tallies.length, !!periodUnit);
  }

  #findUnplaced(): Unplaced[] {
    const { mode, periodUnit } = this.measure;
    const shares = this.placements.flatMap(({ shares }) => shares).filter((share) =>
      share.count > 0 && (mode === "branches" ? isElsewhere(share) : share.kind !== "placed" && share.kind !== "memory")
    );
    const groups = Map.groupBy(shares, (share) => isMisfit(share) ? "[does not fit the binary]" : share.name);
    return Array.from(groups, ([name, own]) => {
      const mean = (key: "count" | "period") =>
        own.reduce((sum, share) => sum + share[key], 0) / this.placements.length;
      return { name, cost: mode === "branches" ? 0 : mean(periodUnit ? "period" : "count"), samples: mean("count") };
    });
  }
}
