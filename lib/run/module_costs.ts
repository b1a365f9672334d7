import type { BinaryFunction } from "../binary/binary_function.ts";
import type { FlowGraph } from "../binary/flow_graph.ts";
import { hasCode, type Module, type ModuleFunction, type NamedFunction } from "../module/module.ts";
import { hasEdges, type Metric, unitOf } from "../observation/metric.ts";
import { countBranches, type Counts, samplesByInstruction, samplesOn } from "./counts.ts";
import { countExecutions } from "./executions.ts";
import { type CostSums, FunctionCosts, type RunFacts, sumCounts, sumSamples } from "./function_costs.ts";
import type { SourceMap } from "./source_map.ts";
import type { Tallies } from "./tallies.ts";

/** The costs of one module in a run, averaged over the repeats. */
export class ModuleCosts implements RunFacts {
  readonly module: Module;
  readonly metric: Metric;
  readonly unit: string;
  readonly source: SourceMap;
  /** One for each repeat. */
  readonly tallies: readonly Tallies[];
  readonly total: number;
  /** The functions of the run that are in any stack. */
  readonly stacked: ReadonlySet<ModuleFunction>;
  /** Those of its functions with cost that have code, costliest first. */
  readonly hot: readonly FunctionCosts[];
  /** With those that have only branch records, where samples make the cost. */
  readonly ran: readonly FunctionCosts[];
  /** By function id. */
  readonly #functions: (FunctionCosts | undefined)[];
  readonly #costs: Float64Array;
  readonly #named = new Map<NamedFunction, { cost: number; samples: number }>();

  constructor(
    module: Module,
    tallies: readonly Tallies[],
    metric: Metric,
    source: SourceMap,
    stacked: ReadonlySet<ModuleFunction>,
  ) {
    const all = module.binary?.all ?? [];
    this.module = module;
    this.metric = metric;
    this.unit = unitOf(metric);
    this.source = source;
    this.tallies = tallies;
    this.stacked = stacked;
    this.#functions = new Array(all.length).fill(undefined);
    this.#costs = new Float64Array(all.length);
    const counted = all.filter((fn) => tallies.some((own) => own.has(fn))).map((fn) => this.of(fn));
    for (const { function: { id }, cost } of counted) this.#costs[id] = cost;
    this.hot = counted.filter(({ cost }) => cost > 0).sort((a, b) => b.cost - a.cost || a.function.id - b.function.id);
    this.ran = metric.alsoBranches ? [...this.hot, ...counted.filter(({ cost }) => cost === 0)] : this.hot;
    for (const [fn, sums] of Map.groupBy(tallies.flatMap(({ named }) => [...named]), ([fn]) => fn)) {
      const mean = (key: "samples" | "period") => sums.reduce((sum, [, own]) => sum + own[key], 0) / tallies.length;
      const cost = mean(metric.periodUnit || metric.hasExecutions ? "period" : "samples");
      if (cost !== 0 && (metric.mode === "samples" || metric.hasExecutions)) {
        this.#named.set(fn, { cost, samples: mean("samples") });
      }
    }
    this.total = [...this.hot, ...this.#named.values()].reduce((sum, { cost }) => sum + cost, 0);
  }

  /** Those that have cost. */
  get functions(): ModuleFunction[] {
    return [...this.hot.map((own) => own.function), ...this.#named.keys()];
  }

  /** A function's counts; all zero for one that did not run. */
  of(fn: BinaryFunction): FunctionCosts {
    return this.#functions[fn.id] ??= new FunctionCosts(this, fn, this.#sumsOf(fn));
  }

  /** Unlike `of`, this decodes nothing. */
  cost(fn: ModuleFunction): number {
    return hasCode(fn) ? this.#costs[fn.id] : this.#named.get(fn)?.cost ?? 0;
  }

  /** The plain samples behind its cost. */
  samples(fn: ModuleFunction): number {
    return (hasCode(fn) ? this.#functions[fn.id] : this.#named.get(fn))?.samples ?? 0;
  }

  fitOf({ id }: BinaryFunction): number {
    const sum = (weights: "fitting" | "misfitting") => this.tallies.reduce((sum, own) => sum + own[weights][id], 0);
    return sum("misfitting") > 0 ? sum("fitting") / (sum("fitting") + sum("misfitting")) : 1;
  }

  countsOf(fn: BinaryFunction, graph: FlowGraph): Counts {
    const { mode, periodUnit, alsoBranches } = this.metric;
    const tallies = this.tallies.map((own) => own.of(fn));
    if (this.metric.hasExecutions) return countExecutions(graph, tallies);
    if (mode === "branches") return countBranches(graph, tallies, tallies.length);
    const samples = samplesByInstruction(tallies, !!periodUnit);
    return alsoBranches ? { ...countBranches(graph, tallies, tallies.length), samples } : samplesOn(graph, samples);
  }

  samplesOf(fn: BinaryFunction): Counts["samples"] {
    const { mode, periodUnit, hasExecutions } = this.metric;
    if (mode === "branches" || hasExecutions) return undefined;
    return samplesByInstruction(this.tallies.map((own) => own.of(fn)), !!periodUnit);
  }

  #sumsOf(fn: BinaryFunction): CostSums {
    const { metric } = this;
    if (hasEdges(metric) || metric.hasExecutions) return sumCounts(this.countsOf(fn, fn.passingGraph()), metric);
    return sumSamples(this.samplesOf(fn)!);
  }
}
