import type { Binary } from "../binary/binary.ts";
import { COMPLETE, completeNames, type FunctionQuery, lookupError, searchFunctions } from "../binary/find_function.ts";
import { Table } from "../table/table.ts";
import type { Costs } from "./costs.ts";
import { edgeTableOptions, type FunctionRun } from "./function_run.ts";
import {
  BLOCK_COLUMNS,
  type BlockRow,
  COVERAGE_COLUMNS,
  type CoverageRow,
  type EdgeRow,
  functionColumns,
  type FunctionRow,
} from "./rows.ts";
import { type LineRow, lineTable, type SourceFunctionRow, sourceFunctionTable } from "./source_rows.ts";

/**
 * A binary with a profile laid on it. Its tables list what has cost, costliest first, and each adds up to `total`.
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
  /** The binary that ran. */
  readonly binary: Binary;
  /** The names of its profiles, one for each repeat. */
  readonly profiles: readonly string[];
  /** Whether its profiles have branch records or plain samples. */
  readonly mode: "branches" | "samples";
  /** Whether its counts are sampled, and so have noise, or exact. */
  readonly sampled: boolean;
  /** The sampled event, where the profile names it. */
  readonly event: string | null;
  /** Of every cost: `instructions` for branch records, and the event's unit or `samples` for plain samples. */
  readonly unit: string;
  /** The cost of everything, averaged over the repeats. */
  readonly total: number;
  /** @internal */
  readonly costs: Costs;
  readonly #warnings: readonly string[];

  /** @internal */
  constructor(costs: Costs, warnings: readonly string[]) {
    this.binary = costs.binary;
    this.profiles = costs.placements.map(({ file }) => file);
    this.mode = costs.measure.mode;
    this.sampled = costs.sampled;
    this.event = costs.measure.event;
    this.unit = costs.unit;
    this.total = costs.total;
    this.#warnings = warnings;
    this.costs = costs;
  }

  /** What loading it had to say, and then reading its debug information and sources, once those are used. */
  get warnings(): readonly string[] {
    return [...new Set([...this.#warnings, ...this.binary.debugInfo.warnings, ...this.costs.sources.warnings])];
  }

  /** Cost by function, with `.cold` fragments folded into their parents. */
  functions(): Table<FunctionRow> {
    const { total, unit, costs } = this;
    const rows = costs.hot.map((
      { name, symbol, cost, calls, samples, confidence, function: { address } },
    ): FunctionRow => (
      { name, cost, share: cost / total, symbol, address, calls, samples, confidence }
    ));
    for (const { name, cost, samples } of costs.unplaced) {
      rows.push({ name, cost, share: cost / total, symbol: null, address: null, calls: null, samples, confidence: 1 });
    }
    return new Table(rows, { columns: functionColumns(this.mode), rank: "cost", unit }).top(0);
  }

  /** Cost by basic block. */
  blocks(): Table<BlockRow> {
    const { total, unit, costs } = this;
    const rows = costs.hot.flatMap((fn) => fn.blocks().filter(({ cost }) => cost > 0).toArray());
    for (const { name, cost, samples } of costs.unplaced) {
      rows.push({
        name,
        symbol: null,
        block: null,
        address: null,
        instructions: 0,
        count: samples,
        cost,
        share: cost / total,
      });
    }
    return new Table(rows, { columns: BLOCK_COLUMNS, rank: "cost", unit }).top(0);
  }

  /** Traversals of the edges inside functions. A run of plain samples has none, and the table's `note` says so. */
  edges(): Table<EdgeRow> {
    const rows = this.costs.hot.flatMap((fn) => fn.edges().filter(({ count }) => count > 0).toArray());
    return new Table(rows, edgeTableOptions(this.mode === "branches")).top(0);
  }

  /** Cost by source line, wherever its code was inlined. What has no line is a row for each function. */
  lines(): Table<LineRow> {
    return lineTable(this.costs);
  }

  /** Cost by the function that the code was written in, wherever it was inlined. */
  sourceFunctions(): Table<SourceFunctionRow> {
    return sourceFunctionTable(this.costs);
  }

  /** One function, by symbol, demangled name or address. Of several with that name, the only one that ran is meant. */
  function(query: FunctionQuery): FunctionRun {
    const found = searchFunctions(this.binary, query);
    const hot = found.filter((fn) => this.costs.cost(fn) > 0);
    if (found.length !== 1 && hot.length !== 1) throw lookupError([this.binary], query, found);
    return this.costs.of(hot[0] ?? found[0]);
  }

  /** Where every record of the input went. */
  coverage(): Table<CoverageRow> {
    const shares = new Table(this.costs.placements.flatMap(({ shares }) => shares));
    const all = shares.sum("count");
    const rows = shares.groupBy(({ kind, name }) => `${kind}:${name}`).map(({ rows }): CoverageRow => {
      const { kind, name } = rows.at(0)!;
      const count = rows.sum("count");
      return { kind, name, records: rows.sum("records"), count, share: count / all };
    });
    return new Table(rows, { columns: COVERAGE_COLUMNS, rank: "count" }).top(0);
  }

  /** The unit, the total and the functions, for `JSON.stringify`. */
  toJSON(): { unit: string; total: number; warnings: readonly string[]; rows: FunctionRow[] } {
    return { unit: this.unit, total: this.total, warnings: this.warnings, rows: this.functions().toArray() };
  }

  /** @internal */
  [COMPLETE](method: string, prefix: string): string[] {
    return method === "function"
      ? completeNames([...this.costs.hot.map((fn) => fn.function), ...this.binary.all], prefix)
      : [];
  }
}
