import type { BinaryFunction, Surroundings } from "../binary/binary_function.ts";
import { FLAG, oneOf, type OptionRules } from "../io/options.ts";
import { hasCode, type Module, type ModuleFunction, type Replacement } from "../module/module.ts";
import type { IdleModule } from "../module/module_set.ts";
import { branchesAlone, hasEdges, type Metric, unitOf } from "../observation/metric.ts";
import { mean } from "../stats/intervals.ts";
import type { FunctionCosts } from "./function_costs.ts";
import { ModuleCosts } from "./module_costs.ts";
import type { Placement } from "./placement.ts";
import type { SourceMap } from "./source_map.ts";
import { collapseStacks, type PlacedStacks } from "./stacks.ts";
import { Tallies } from "./tallies.ts";

/** Observations laid on modules. */
export interface PlacedRun {
  readonly metric: Metric;
  /** One for each repeat. */
  readonly placements: readonly Placement[];
  readonly program: Module;
  /** Modules that belong to the run although no repeat has anything in them. */
  readonly extra: readonly Module[];
  readonly idle: readonly IdleModule[];
  readonly source: SourceMap;
}

/** The costs of a run: what its tables, diffs and transfers are computed from. */
export class Costs {
  readonly placed: PlacedRun;
  readonly metric: Metric;
  readonly placements: readonly Placement[];
  /** One for each repeat, or none unless all have them. */
  readonly stacks: readonly PlacedStacks[];
  readonly source: SourceMap;
  readonly unit: string;
  readonly total: number;
  /** The program's first. */
  readonly modules: readonly ModuleCosts[];
  readonly program: ModuleCosts;
  /** The functions that have cost, costliest first. */
  readonly functions: readonly ModuleFunction[];
  /** Those of them that have code. */
  readonly hot: readonly FunctionCosts[];
  readonly #byOwner = new Map<Module | Surroundings, ModuleCosts>();
  #repeats: Costs[] | undefined;
  #flow: Costs | undefined;

  constructor(placed: PlacedRun) {
    const { metric, placements, program, extra, source } = this.placed = placed;
    this.metric = metric;
    this.placements = placements;
    this.stacks = metric.mode === "samples" && placements.every(({ stacks }) => stacks)
      ? placements.map(({ stacks }) => stacks!)
      : [];
    this.source = source;
    this.unit = unitOf(metric);
    const modules = new Set([program, ...placements.flatMap(({ tallies }) => [...tallies.keys()]), ...extra]);
    const stacked = new Set(this.stacks.flatMap(({ frames }) => frames.map(({ fn }) => fn)));
    this.modules = Array.from(modules, (module) => {
      const own = new ModuleCosts(
        module,
        placements.map(({ tallies }) => tallies.get(module) ?? new Tallies(module)),
        metric,
        source,
        stacked,
      );
      this.#byOwner.set(module, own).set(module.binary ?? module, own);
      return own;
    });
    this.program = this.modules[0];
    this.total = this.modules.reduce((sum, { total }) => sum + total, 0);
    this.hot = this.modules.flatMap(({ hot }) => hot).sort((a, b) => b.cost - a.cost);
    this.functions = this.modules.flatMap(({ functions }) => functions).sort((a, b) => this.cost(b) - this.cost(a));
  }

  /** Whether samples make its cost. It may have edges too. */
  get isSamples(): boolean {
    return this.metric.mode === "samples";
  }

  get hasStacks(): boolean {
    return this.stacks.length > 0;
  }

  get hasEdges(): boolean {
    return hasEdges(this.metric);
  }

  /** The functions with code that have cost or branch records. */
  get ran(): readonly FunctionCosts[] {
    return this.metric.alsoBranches ? this.modules.flatMap(({ ran }) => ran) : this.hot;
  }

  /** The same run with its cost made from its branch records, if it has any: what a profile for an optimiser holds. */
  get flow(): Costs {
    if (!this.metric.alsoBranches) return this;
    return this.#flow ??= new Costs({ ...this.placed, metric: branchesAlone(this.metric) });
  }

  /** The count of an edge that one branch record makes, on average. */
  get countPerBranchRecord(): number {
    return mean(this.placements.map(({ branchSampling }) => branchSampling?.countPerRecord ?? 1));
  }

  /** Whether its cost lies in more than one module, so that rows should say in which. */
  get hasSeveralModules(): boolean {
    return this.modules.filter(({ total }) => total > 0).length > 1;
  }

  /** The costs of each repeat by itself. */
  get repeats(): readonly Costs[] {
    if (this.placements.length === 1) return [this];
    const extra = this.modules.map(({ module }) => module);
    return this.#repeats ??= this.placements.map((one) => new Costs({ ...this.placed, placements: [one], extra }));
  }

  inModule(module: Module): ModuleCosts {
    return this.#byOwner.get(module)!;
  }

  moduleOf(fn: ModuleFunction): ModuleCosts {
    return this.#byOwner.get(hasCode(fn) ? fn.binary : fn.module)!;
  }

  /** A function's counts; all zero for one that did not run. */
  of(fn: BinaryFunction): FunctionCosts {
    return this.moduleOf(fn).of(fn);
  }

  /** Unlike `of`, this decodes nothing. */
  cost(fn: ModuleFunction): number {
    return this.moduleOf(fn).cost(fn);
  }

  /** Whether it has cost, or is in a stack. */
  hasRun(fn: ModuleFunction): boolean {
    return this.cost(fn) > 0 || this.moduleOf(fn).stacked.has(fn);
  }

  samples(fn: ModuleFunction): number {
    return this.moduleOf(fn).samples(fn);
  }

  /** The same records, weighed or trusted differently. */
  remeasured(options: MeasureOptions): Costs {
    const metric = remeasure(this.metric, options);
    const isSame = metric.periodUnit === this.metric.periodUnit && metric.sampled === this.metric.sampled;
    return isSame ? this : new Costs({ ...this.placed, metric });
  }

  /** With `extra` modules that have no cost, and with some modules replaced by ones without code. */
  adjusted(extra: readonly Module[], collapsed: ReadonlyMap<Module, Replacement>): Costs {
    if (extra.length + collapsed.size === 0) return this;
    const whole = [...collapsed.keys()];
    const placements = this.placements.map((placement) => ({
      ...placement,
      stacks: placement.stacks && collapseStacks(placement.stacks, collapsed),
      tallies: new Map(Array.from(placement.tallies, ([module, tallies]) => {
        const into = collapsed.get(module);
        return into ? [into.module, tallies.collapsedInto(into)] : [module, tallies.withoutCallsBetween(whole)];
      })),
    }));
    const program = collapsed.get(this.placed.program)?.module ?? this.placed.program;
    return new Costs({ ...this.placed, placements, program, extra: [...this.placed.extra, ...extra] });
  }
}

/** How counts are weighed and trusted. */
export interface MeasureOptions {
  /** Plain samples weigh their period where the input has one; `"samples"` counts them instead. */
  weight?: "period" | "samples";
  /** Whether branch counts are sampled. By default a recording's are, and fdata's if it has mispredictions. */
  sampled?: boolean;
}

export const MEASURE_OPTIONS: OptionRules<MeasureOptions> = { weight: oneOf("period", "samples"), sampled: FLAG };

export function remeasure(metric: Metric, { weight, sampled }: MeasureOptions): Metric {
  return {
    ...metric,
    periodUnit: weight === "samples" && metric.mode === "samples" ? undefined : metric.periodUnit,
    sampled: (metric.mode === "samples" && metric.sampled) || (sampled ?? metric.sampled),
  };
}
