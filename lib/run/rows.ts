import type { EdgeKind } from "../binary/flow_graph.ts";
import type { CoverageKind } from "../observation/observation.ts";
import { type Column, Table } from "../table/table.ts";
import type { Costs } from "./costs.ts";

/** What every row of a run's costs has. */
export interface CostRow {
  /** Demangled. What has no name stands in brackets, such as `[unknown]`. */
  name: string;
  /** In the run's unit. */
  cost: number;
  /** Of the run's total, from 0 to 1. */
  share: number;
  /** With the cost of all that it called, and recursion counted once. Only in a run with stacks, and not for blocks. */
  inclusive?: number;
  /** The name of the file that holds the code, or `[kernel]`, `[vdso]` or `[jit]`. */
  module: string;
}

/** A program, a library, the kernel or JIT code in a run. `name` is the same as `module`. */
export interface ModuleRow extends CostRow {
  /** As you or else the recording gave it. */
  path: string;
  /** In hex. */
  buildId: string | null;
  /** How many plain samples fell in it; `null` for branch records. */
  samples: number | null;
}

/** A function of a run. */
export interface FunctionRow extends CostRow {
  /** As in the symbol table; `null` for what has no name. */
  symbol: string | null;
  /** Of its entry, in hex; `null` without the code, as in the kernel. */
  address: string | null;
  /** How often it was called; `null` for plain samples. */
  calls: number | null;
  /** How many plain samples fell in it; `null` for branch records. */
  samples: number | null;
  /** 1 when nothing makes its counts doubtful; see `FunctionRun.caveats`. */
  confidence: number;
}

/** A basic block of a run. `name` is its function's. */
export interface BlockRow extends CostRow {
  /** Its function's; `null` for what has no name. */
  symbol: string | null;
  /** Its index in the function; `null` for a function without code, which is one row, as is the next. */
  block: number | null;
  /** In hex. */
  address: string | null;
  /** How many it has, nops included. */
  instructions: number;
  /** Executions or, for plain samples, samples. */
  count: number;
}

/** An edge between two blocks of a function. */
export interface EdgeRow {
  /** The function's, demangled. */
  name: string;
  /** The function's. */
  symbol: string;
  /** The index of the source block. */
  from: number;
  /** The index of the target block. */
  to: number;
  /** Where the source block starts, in hex. */
  fromAddress: string;
  /** Where the target block starts, in hex. */
  toAddress: string;
  /** Profiles do not count `exception` edges. */
  kind: EdgeKind;
  /** Traversals. */
  count: number;
  /** The share of what left the source block; `null` if nothing did. */
  probability: number | null;
  /** The file that holds the function. */
  module: string;
}

/** The calls from one instruction to one function. */
export interface CallRow {
  /** The callee's, demangled; `[outside]` for another object's. */
  name: string;
  /** The callee's. */
  symbol: string | null;
  /** Of the call, in hex. */
  address: string;
  /** The block that holds the call. */
  block: number;
  /** How often it was made. */
  count: number;
}

/** Where some of a run's input went. */
export interface CoverageRow {
  /** `placed`, or the reason why not. */
  kind: CoverageKind;
  /** The module or function concerned. */
  name: string;
  /** Lines of a profile, or distinct samples and branches of a recording. */
  records: number;
  /** The sum of their counts, over all repeats. */
  count: number;
  /** Of all counts, from 0 to 1. */
  share: number;
}

export const NAME_COLUMN: Column = { key: "name", label: "function", format: "name" };
export const COUNT_COLUMN: Column = { key: "count", format: "count" };

/** Puts the module before the function's name, for rows that come from several. */
export function withModuleColumn(columns: readonly Column[], hasSeveral: boolean): readonly Column[] {
  const at = columns.indexOf(NAME_COLUMN);
  return hasSeveral && at >= 0 ? columns.toSpliced(at, 0, { key: "module" }) : columns;
}

/** The rows as they are. `columns` follow the cost and the share. */
export function costTable<Row extends CostRow>(
  costs: Costs,
  rows: Row[],
  columns: readonly Column[],
  note?: string,
): Table<Row> {
  const figures: Column[] = [{ key: "cost", format: "cost" }, { key: "share", format: "share" }];
  if (rows[0]?.inclusive !== undefined) figures.push({ key: "inclusive", format: "cost" });
  const all = withModuleColumn([...figures, ...columns], costs.hasSeveralModules);
  // Inclusive costs overlap, so a group of rows has no sum of them.
  const sums = all.filter(({ key, format }) => key !== "inclusive" && ["cost", "share", "count"].includes(format!));
  return new Table<Row>(rows, { columns: all, sums: sums.map(({ key }) => key), rank: "cost", unit: costs.unit, note });
}
