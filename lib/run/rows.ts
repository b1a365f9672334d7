import type { EdgeKind } from "../binary/flow_graph.ts";
import type { Column } from "../table/table.ts";
import type { CoverageKind } from "./placement.ts";

/** What every row of a run's costs has. */
export interface CostRow {
  /** Demangled. Cost that has no place in the binary is named in brackets, such as `[kernel]`. */
  name: string;
  /** In the run's unit. */
  cost: number;
  /** Of the run's total, from 0 to 1. */
  share: number;
}

/** A function of a run. */
export interface FunctionRow extends CostRow {
  /** As in the symbol table; `null` for cost that has no place. */
  symbol: string | null;
  /** Of its entry, in hex. */
  address: string | null;
  /** How often it was called; `null` for plain samples. */
  calls: number | null;
  /** How many plain samples fell in it. With branch records it is `null`, or the branches seen in another object. */
  samples: number | null;
  /** 1 when nothing makes its counts doubtful; see `FunctionRun.caveats`. */
  confidence: number;
}

/** A basic block of a run. `name` is its function's. */
export interface BlockRow extends CostRow {
  /** Its function's; `null` for cost that has no place, as are the next two. */
  symbol: string | null;
  /** Its index in the function. */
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
  /** The binary, object or function concerned. */
  name: string;
  /** Lines of a profile. What a recording has outside the binary is counted by sample or branch. */
  records: number;
  /** The sum of their counts, over all repeats. */
  count: number;
  /** Of all counts, from 0 to 1. */
  share: number;
}

const NAME: Column = { key: "name", label: "function", format: "name" };
const COUNT: Column = { key: "count", format: "count" };
export const COST_COLUMNS: readonly Column[] = [{ key: "cost", format: "count" }, { key: "share", format: "share" }];
export const BLOCK_COLUMNS: readonly Column[] = [...COST_COLUMNS, COUNT, { key: "block" }, { key: "address" }, NAME];
export const EDGE_COLUMNS: readonly Column[] = [
  COUNT,
  { key: "probability", format: "share" },
  { key: "from" },
  { key: "to" },
  { key: "kind" },
  NAME,
];
export const CALL_COLUMNS: readonly Column[] = [COUNT, { key: "address" }, { key: "block" }, {
  ...NAME,
  label: "callee",
}];
export const COVERAGE_COLUMNS: readonly Column[] = [
  { key: "kind" },
  { key: "records", format: "count" },
  COUNT,
  { key: "share", format: "share" },
  { key: "name", format: "name" },
];

export function functionColumns(mode: "branches" | "samples"): Column[] {
  return [...COST_COLUMNS, { key: mode === "branches" ? "calls" : "samples", format: "count" }, NAME];
}
