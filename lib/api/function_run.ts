import type { BinaryFunction, InstructionRow } from "../binary/binary_function.ts";
import { hasCode, type ModuleFunction } from "../module/module.ts";
import type { Costs } from "../run/costs.ts";
import { callTable, edgeTable } from "../run/edges.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { functionBlockTable } from "../run/levels/blocks.ts";
import { type LineRow, lineTable } from "../run/levels/lines.ts";
import { type NeighbourRow, neighbourTable } from "../run/neighbours.ts";
import type { BlockRow, CallRow, EdgeRow } from "../run/rows.ts";
import { Table } from "../table/table.ts";

const internals = new WeakMap<FunctionRun, { costs: Costs; fn: ModuleFunction }>();
const known = new WeakMap<Costs, Map<ModuleFunction, FunctionRun>>();

/** The same object for the same function, every time. */
export function functionRunOf(costs: Costs, fn: ModuleFunction): FunctionRun {
  return known.getOrInsertComputed(costs, () => new Map()).getOrInsertComputed(fn, () => new FunctionRun(costs, fn));
}

/** For the library's own use. */
export function subjectOf(fn: FunctionRun): { costs: Costs; fn: ModuleFunction } {
  return internals.get(fn)!;
}

/**
 * One function with its counts in one run. It displays as its graph, with the heat.
 *
 * @example
 * ```ts
 * import { loadRun } from "@hotlens/hotlens";
 *
 * const vm = (await loadRun("examples/demo/v1", "examples/demo/v1.fdata")).function("run_vm");
 * console.log(vm.cost, vm.blocks().top(3));
 * ```
 */
export class FunctionRun {
  /** The function's demangled name. */
  readonly name: string;
  /** The function's name in the symbol table; `null` for what has no name. */
  readonly symbol: string | null;
  /** The name of the file that holds it, or `[kernel]`, `[vdso]` or `[jit]`. */
  readonly module: string;
  /** Its code; `null` where that is not at hand, as in the kernel. */
  readonly function: BinaryFunction | null;
  /** Its own cost, without its callees', in the run's unit. */
  readonly cost: number;
  /** How often it was called; `null` for plain samples. */
  readonly calls: number | null;
  /** How many plain samples fell in it; `null` for branch records. */
  readonly samples: number | null;
  readonly #costs: Costs;
  /** None without code. */
  readonly #counted: FunctionCosts[];

  /** @internal */
  constructor(costs: Costs, fn: ModuleFunction) {
    this.#costs = costs;
    this.#counted = hasCode(fn) ? [costs.of(fn)] : [];
    this.name = fn.name;
    this.symbol = fn.symbol;
    this.module = costs.moduleOf(fn).module.name;
    this.function = hasCode(fn) ? fn : null;
    this.cost = costs.cost(fn);
    this.calls = this.#counted.at(0)?.calls ?? null;
    this.samples = costs.isSamples ? costs.samples(fn) : null;
    internals.set(this, { costs, fn });
  }

  /** 1 when nothing makes its counts doubtful, and lower for each of the `caveats`. */
  get confidence(): number {
    return this.#counted.at(0)?.confidence ?? 1;
  }

  /** What makes its counts less certain, in words. */
  get caveats(): string[] {
    return this.#counted.flatMap(({ caveats }) => caveats);
  }

  /** Every block, cold ones too. */
  blocks(): Table<BlockRow> {
    return functionBlockTable(this.#costs, subjectOf(this).fn);
  }

  /** The source lines of its code, inlined ones too, with the cost that they have in it. */
  lines(): Table<LineRow> {
    return lineTable(this.#costs, [subjectOf(this).fn]);
  }

  /** Every edge between its blocks. There are none for plain samples. */
  edges(): Table<EdgeRow> {
    return edgeTable(this.#costs, this.#counted);
  }

  /** The calls and tail calls that it made, one row for each instruction and callee. */
  callSites(): Table<CallRow> {
    return callTable(this.#counted);
  }

  /** The functions that called it: with the cost that came through each or, without stacks, with their calls. */
  callers(): Table<NeighbourRow> {
    return neighbourTable(this.#costs, subjectOf(this).fn, "caller");
  }

  /** The functions that it called, likewise. What was inlined into it is part of its own cost. */
  callees(): Table<NeighbourRow> {
    return neighbourTable(this.#costs, subjectOf(this).fn, "callee");
  }

  /** Its disassembly, with the cost of each instruction. */
  instructions(): Table<InstructionRow & { cost: number }> {
    const rows = this.#counted.flatMap((own) =>
      Array.from({ length: own.graph.code.length }, (_, index) => (
        { ...own.function.instructionRow(index, own.graph), cost: own.instructionCost(index) }
      ))
    );
    const columns = [{ key: "address" }, { key: "block", format: "block" }, { key: "text" }, {
      key: "cost",
      format: "cost",
    }] as const;
    return new Table(rows, { columns, rank: "cost", unit: this.#costs.unit });
  }

  /** Its figures, for `JSON.stringify`. */
  toJSON(): Pick<FunctionRun, "name" | "symbol" | "cost" | "calls" | "samples" | "module"> {
    const { name, symbol, cost, calls, samples, module } = this;
    return { name, symbol, cost, calls, samples, module };
  }
}
