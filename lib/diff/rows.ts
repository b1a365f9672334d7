import type { EdgeKind } from "../binary/flow_graph.ts";
import type { BlockEvidence } from "../match/blocks/block_pairs.ts";
import { withModuleColumn } from "../run/rows.ts";
import { type Column, Table } from "../table/table.ts";

/** About the code, not the counts. `unknown` is where the code is not at hand, as in the kernel. */
export type Status = "same" | "changed" | "added" | "removed" | "unknown";

/** How sure a change between sampled runs is. */
export interface Uncertainty {
  /** The least and the most that the true change may be, allowing for the number of rows in the table. */
  interval: [low: number, high: number];
  /** Whether the interval holds zero, so that chance could explain the change. */
  noise: boolean;
}

/** A row's cost with that of all that it called, and recursion counted once. */
export interface InclusiveFigures {
  /** In the old build. */
  beforeInclusive: number;
  /** In the new build. */
  afterInclusive: number;
  /** `afterInclusive` less `beforeInclusive`. */
  inclusiveDelta: number;
}

/** What every row of a diff has. Only sampled runs give `interval` and `noise`, and only stacks inclusive costs. */
export interface DiffRow extends Partial<Uncertainty>, Partial<InclusiveFigures> {
  /** Demangled; the after side's, unless the row is removed. */
  name: string;
  /** What happened to the code. */
  status: Status;
  /** In the table's unit. */
  before: number;
  /** In the table's unit. */
  after: number;
  /** `after` less `before`. */
  delta: number;
  /** Of the before side's total, from 0 to 1. */
  beforeShare: number;
  /** Of the after side's total, from 0 to 1. */
  afterShare: number;
  /** `afterShare` less `beforeShare`. */
  shareDelta: number;
  /** The plain samples behind `before`; only for runs of plain samples. */
  beforeSamples?: number;
  /** The plain samples behind `after`; only for runs of plain samples. */
  afterSamples?: number;
  /** The name of the file that holds the code, or `[kernel]`, `[vdso]` or `[jit]`. The new one, unless it is removed. */
  module: string;
}

export type Figures = Omit<DiffRow, "module">;

/** A program, a library, the kernel or JIT code in both builds. `name` is the same as `module`. */
export interface ModuleDiffRow extends DiffRow {
  /** In the new build; `null` if it is not there. */
  path: string | null;
  /** In the old build; `null` if it is not there. */
  beforePath: string | null;
}

/** A function, or a family of them, in both builds. */
export interface FunctionDiffRow extends DiffRow {
  /** As in the new symbol table; `null` if it is not there. */
  symbol: string | null;
  /** As in the old symbol table; `null` if it is not there. */
  beforeSymbol: string | null;
  /** The name of the matcher; `null` if it is unmatched. */
  matchedBy: string | null;
  /** How sure the matcher was, from 0 to 1; `null` if it is unmatched. */
  matchConfidence: number | null;
  /** 1 when nothing makes its counts doubtful; see `FunctionRun.caveats`. */
  confidence: number;
  /** How often it was called before; `null` for plain samples. */
  beforeCalls: number | null;
  /** How often it was called after; `null` for plain samples. */
  afterCalls: number | null;
  /** Only for a family: the symbols on each side. */
  members?: { before: string[]; after: string[] };
}

/** A basic block in both builds. `name` is its function's. Fields of a missing side are `null`. */
export interface BlockDiffRow extends DiffRow {
  /** Its function's, in the new build. */
  symbol: string | null;
  /** Its function's, in the old build. */
  beforeSymbol: string | null;
  /** Its index in the new function. */
  block: number | null;
  /** Its index in the old function. */
  beforeBlock: number | null;
  /** In the new build, in hex. */
  address: string | null;
  /** In the old build, in hex. */
  beforeAddress: string | null;
  /** Executions, or plain samples, before. */
  beforeCount: number;
  /** Executions, or plain samples, after. */
  afterCount: number;
  /** The evidence for the pair. */
  matchedBy: BlockEvidence | null;
}

/** An edge in both builds, counted in traversals. `name` is its function's. Fields of a missing side are `null`. */
export interface EdgeDiffRow extends DiffRow {
  /** Its function's, in the new build. */
  symbol: string | null;
  /** Its function's, in the old build. */
  beforeSymbol: string | null;
  /** The source block in the new function. */
  from: number | null;
  /** The target block in the new function. */
  to: number | null;
  /** The source block in the old function. */
  beforeFrom: number | null;
  /** The target block in the old function. */
  beforeTo: number | null;
  /** The after side's, unless the edge is removed. */
  kind: EdgeKind;
  /** The share of what left the source block, before. */
  beforeProbability: number | null;
  /** The share of what left the source block, after. */
  afterProbability: number | null;
}

/** What the rows of one table are measured against. */
export interface Scale {
  readonly unit: string;
  readonly before: number;
  readonly after: number;
  readonly normalize: boolean;
  readonly hasSeveralModules: boolean;
}

export function figuresOf(scale: Scale, name: string, status: Status, before: number, after: number): Figures {
  const beforeShare = before / scale.before || 0;
  const afterShare = after / scale.after || 0;
  return {
    name,
    status,
    before,
    after,
    delta: after - before,
    beforeShare,
    afterShare,
    shareDelta: afterShare - beforeShare,
  };
}

export function inclusiveFigures(before: number, after: number): InclusiveFigures {
  return { beforeInclusive: before, afterInclusive: after, inclusiveDelta: after - before };
}

const SUMS = ["delta", "before", "after", "shareDelta", "beforeShare", "afterShare", "beforeSamples", "afterSamples"];

/** A table with the largest changes first. `columns` come between the figures and the name. */
export function diffTable<Row extends DiffRow>(
  scale: Scale,
  rows: Row[],
  columns: readonly Column[],
  note?: string,
): Table<Row> {
  const rank = scale.normalize ? "shareDelta" : "delta";
  rows.sort((a, b) => Math.abs(b[rank]) - Math.abs(a[rank]) || (b.before + b.after) - (a.before + a.after));
  const figures: Column[] = [
    { key: "delta", format: "delta" },
    { key: "before", format: "cost" },
    { key: "after", format: "cost" },
    { key: "shareDelta", label: "share", format: "shareDelta" },
    ...rows[0]?.inclusiveDelta === undefined
      ? []
      : [{ key: "inclusiveDelta", label: "inclusive", format: "delta" } as const],
    { key: "status" },
  ];
  const all = withModuleColumn([...figures, ...columns], scale.hasSeveralModules);
  return new Table<Row>(rows, { columns: all, rank, sums: SUMS, unit: scale.unit, note });
}
