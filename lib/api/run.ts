import type { Binary } from "../binary/binary.ts";
import { COMPLETE, type FunctionQuery } from "../binary/find_function.ts";
import type { Costs } from "../run/costs.ts";
import { coverageTable } from "../run/coverage.ts";
import { edgeTable } from "../run/edges.ts";
import { type LayoutRow, layoutTable } from "../run/layout.ts";
import { blockTable } from "../run/levels/blocks.ts";
import { functionTable } from "../run/levels/functions.ts";
import { type LineRow, lineTable } from "../run/levels/lines.ts";
import { moduleTable } from "../run/levels/modules.ts";
import { type SourceFunctionRow, sourceFunctionTable } from "../run/levels/source_functions.ts";
import { type StackRow, stackTable } from "../run/levels/stacks.ts";
import { chooseFunction, completeFunctionNames, searchCosts } from "../run/lookup.ts";
import type { BlockRow, CoverageRow, EdgeRow, FunctionRow, ModuleRow } from "../run/rows.ts";
import { sourceWarnings } from "../run/source_costs.ts";
import type { Table } from "../table/table.ts";
import { type Flame, flameOfRun, type FlameOptions } from "./flame.ts";
import { type FunctionRun, functionRunOf } from "./function_run.ts";

const internals = new WeakMap<Run, { costs: Costs; warnings: readonly string[] }>();

/** For the library's own use. */
export function costsOf(run: Run): Costs {
  return internals.get(run)!.costs;
}

/** What a report of a run has to say: unlike `warnings`, this reads nothing that the report did not. */
export function warningsSoFar(run: Run): string[] {
  const { costs, warnings } = internals.get(run)!;
  return [...new Set([...warnings, ...costs.source.warnings])];
}

/** The same run with other costs. */
export function withCosts(run: Run, costs: Costs): Run {
  return costs === costsOf(run) ? run : new Run(costs, internals.get(run)!.warnings);
}

/**
 * What one build cost, in all of its modules. Its tables list what has cost, costliest first, and each adds up to `total`.
 *
 * @example
 * ```ts
 * import { loadRun } from "@hotlens/hotlens";
 *
 * const run = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * console.log(run.total, run.unit, run.functions().top(3));
 * ```
 */
export class Run {
  /** The names of its profiles, one for each repeat. */
  readonly profiles: readonly string[];
  /** Whether its profiles have branch records or plain samples. */
  readonly mode: "branches" | "samples";
  /** Whether its counts are sampled, and so have noise, or exact. */
  readonly sampled: boolean;
  /** The sampled event, where the profile names it. */
  readonly event: string | null;
  /** Of every cost: the event's unit or `samples`, and `instructions` where branches were counted or sampled by. */
  readonly unit: string;
  /** The cost of everything, averaged over the repeats. */
  readonly total: number;
  readonly #costs: Costs;

  /** @internal */
  constructor(costs: Costs, warnings: readonly string[]) {
    this.profiles = costs.placements.map(({ file }) => file);
    this.mode = costs.hasEdges ? "branches" : "samples";
    this.sampled = costs.metric.sampled;
    this.event = costs.metric.event;
    this.unit = costs.unit;
    this.total = costs.total;
    this.#costs = costs;
    internals.set(this, { costs, warnings });
  }

  /** The binary that was named, or else the program that cost most. It is an error if that file was not found. */
  get binary(): Binary {
    return this.#costs.program.module.requireBinary(this.profiles[0]);
  }

  /** What loading it has to say, and reading the debug information and the sources of the code that has cost. */
  get warnings(): readonly string[] {
    return [...new Set([...internals.get(this)!.warnings, ...sourceWarnings(this.#costs)])];
  }

  /** Cost by module: the program, each library, the kernel, the vdso and JIT code. */
  modules(): Table<ModuleRow> {
    return moduleTable(this.#costs);
  }

  /** Cost by function, with `.cold` fragments folded into their parents. */
  functions(): Table<FunctionRow> {
    return functionTable(this.#costs);
  }

  /** Cost by basic block. */
  blocks(): Table<BlockRow> {
    return blockTable(this.#costs);
  }

  /** Traversals of the edges inside functions. A run of plain samples has none, and the table's `note` says so. */
  edges(): Table<EdgeRow> {
    return edgeTable(this.#costs, this.#costs.ran, ({ count }) => count > 0).top(0);
  }

  /** Taken branches, calls, and the hot cache lines and pages, by function. It needs branch records. */
  layout(): Table<LayoutRow> {
    return layoutTable(this.#costs);
  }

  /** Cost by source line, wherever its code was inlined. What has no line is a row for each function. */
  lines(): Table<LineRow> {
    return lineTable(this.#costs);
  }

  /** Cost by the function that the code was written in, wherever it was inlined. */
  sourceFunctions(): Table<SourceFunctionRow> {
    return sourceFunctionTable(this.#costs);
  }

  /** Cost by call stack, with inlined calls as frames. Without stacks a row is a function, and the `note` says so. */
  stacks(): Table<StackRow> {
    return stackTable(this.#costs);
  }

  /** The same stacks as a flame graph. */
  flame(options: FlameOptions = {}): Flame {
    return flameOfRun(this.#costs, options);
  }

  /**
   * One function, by symbol, demangled name or address. Of several with that name, the only one that ran is meant, or
   * else the program's. `module` is the name of the one to look in.
   */
  function(query: FunctionQuery, module?: string): FunctionRun {
    const costs = this.#costs;
    const found = searchCosts(costs, query, module).map((fn) => (
      { value: fn, fn, hasCost: costs.hasRun(fn), module: costs.moduleOf(fn).module }
    ));
    return functionRunOf(costs, chooseFunction([costs], query, found));
  }

  /** Where every record of the input went. */
  coverage(): Table<CoverageRow> {
    return coverageTable(this.#costs);
  }

  /** The unit, the total and the functions, for `JSON.stringify`. */
  toJSON(): { unit: string; total: number; warnings: readonly string[]; rows: FunctionRow[] } {
    return { unit: this.unit, total: this.total, warnings: this.warnings, rows: this.functions().toArray() };
  }

  /** @internal */
  [COMPLETE](method: string, prefix: string): string[] {
    return method === "function" ? completeFunctionNames([this.#costs], prefix) : [];
  }
}
