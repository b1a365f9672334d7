import { COMPLETE, completeNames, type FunctionQuery, lookupError, searchFunctions } from "../binary/find_function.ts";
import { Comparison, type FunctionGroup } from "../diff/comparison.ts";
import { FunctionDiff } from "../diff/function_diff.ts";
import { judgeGrowth, type Verdict } from "../diff/gate.ts";
import { noiseOf } from "../diff/noise.ts";
import { type PairingRow, pairingTable } from "../diff/pairing.ts";
import {
  BLOCK_COLUMNS,
  type BlockDiffRow,
  type DiffRow,
  diffRow,
  diffTable,
  EDGE_COLUMNS,
  type EdgeDiffRow,
  FUNCTION_COLUMNS,
  type FunctionDiffRow,
  type Uncertainty,
} from "../diff/rows.ts";
import {
  type LineDiffRow,
  lineDiffTable,
  type SourceFunctionDiffRow,
  sourceFunctionDiffTable,
} from "../diff/source_rows.ts";
import { explain } from "../explain/explain.ts";
import type { Explanation, Finding } from "../explain/findings.ts";
import { HotlensError } from "../io/error.ts";
import { checkOptions } from "../io/options.ts";
import { type ProgressOptions, ProgressTask } from "../io/progress.ts";
import { defaultMatchers } from "../match/functions/default_matchers.ts";
import { FOLD_IDENTICAL } from "../match/functions/fold_identical.ts";
import { type Matcher, matchFunctions } from "../match/functions/matching.ts";
import { NO_EDGES_NOTE } from "../run/function_run.ts";
import { areComparable, describeMeasure, type MeasureOptions } from "../run/load_run.ts";
import { Run } from "../run/run.ts";
import { SIDES } from "../stats/sides.ts";
import type { Table } from "../table/table.ts";

/** Options for `diff`. */
export interface DiffOptions extends MeasureOptions, ProgressOptions {
  /** Tried in order, each on what is left. The default is `defaultMatchers()`. */
  matchers?: readonly Matcher[];
  /** Ranks rows by the change in their share of the total, for runs of different lengths. */
  normalize?: boolean;
  /** Makes one row of functions whose code is identical, as a linker's `--icf` would. */
  foldIdentical?: boolean;
}

/** The JSON of a diff, apart from its rows. Only sampled runs have `interval` and `noise`, which are for the total. */
export interface DiffSummary extends Partial<Uncertainty> {
  /** Of every cost. */
  unit: string;
  /** The old total. */
  before: number;
  /** The new total. */
  after: number;
  /** Whether either run is sampled. */
  sampled: boolean;
  /** What loading the runs and comparing them had to say. */
  warnings: string[];
  /** The rows of `explain()`. */
  findings: Finding[];
  /** The change that the findings leave unexplained. */
  remainder: number;
}

const OPTION_NAMES: (keyof DiffOptions)[] = [
  "matchers",
  "normalize",
  "foldIdentical",
  "weight",
  "sampled",
  "onProgress",
];
/** `Comparison.largest` keeps its list in order as it goes, which pays only for a short one. */
const MAX_SELECTED = 1000;

/**
 * Two runs, matched. Its tables list whatever has cost on either side, largest change first, and add up to the totals.
 *
 * @example
 * ```ts
 * import { diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * console.log(diff(before, after).functions().filter((row) => row.delta > 0).top(3));
 * ```
 */
export class Diff {
  /** The old build's run. */
  readonly before: Run;
  /** The new build's run. */
  readonly after: Run;
  /** Of every cost. */
  readonly unit: string;
  /** The change in the total. */
  readonly delta: number;
  /** @internal */
  readonly comparison: Comparison;
  readonly #warnings: readonly string[];
  readonly #progress: ProgressOptions;
  readonly #functions = new Map<FunctionGroup, FunctionDiff>();
  #explanation: Explanation | undefined;

  /** @internal */
  constructor(before: Run, after: Run, options: DiffOptions) {
    const matchers = [...options.matchers ?? defaultMatchers(), ...options.foldIdentical ? [FOLD_IDENTICAL] : []];
    this.before = before;
    this.after = after;
    this.unit = after.unit;
    this.delta = after.total - before.total;
    this.#warnings = checkComparable(before, after);
    this.#progress = { onProgress: options.onProgress };
    this.comparison = new Comparison(
      before.costs,
      after.costs,
      matchFunctions(before, after, matchers),
      options.normalize ?? false,
    );
  }

  /** What loading the runs and comparing them had to say. */
  get warnings(): string[] {
    return [...new Set([...this.before.warnings, ...this.after.warnings, ...this.#warnings])];
  }

  /** How sure the change in the total is; nothing for exact counts. */
  get uncertainty(): Uncertainty | undefined {
    return noiseOf(this.comparison)?.ofTotal();
  }

  /** The change by function. A family of clones is one row. */
  functions(): Table<FunctionDiffRow> {
    return this.#functionTable(this.#collect("functions", (fn) => [fn.toJSON()]));
  }

  /** The change by basic block. A block without a partner is a row of its own. */
  blocks(): Table<BlockDiffRow> {
    const rows = this.#collect("blocks", (fn) => fn.blockRows());
    const blank = {
      symbol: null,
      beforeSymbol: null,
      block: null,
      beforeBlock: null,
      address: null,
      beforeAddress: null,
      matchedBy: null,
    };
    const unplaced = this.#unplaced().map((row) => ({
      ...row,
      ...blank,
      beforeCount: row.beforeSamples!,
      afterCount: row.afterSamples!,
    }));
    return diffTable(this.comparison.scale, rows.concat(unplaced), BLOCK_COLUMNS);
  }

  /** The change in traversals of the edges inside functions. Plain samples have none, and the table's `note` says so. */
  edges(): Table<EdgeDiffRow> {
    const { edgeScale, isSamples } = this.comparison;
    return diffTable(
      edgeScale,
      this.#collect("edges", (fn) => fn.edgeRows()),
      EDGE_COLUMNS,
      isSamples ? NO_EDGES_NOTE : undefined,
    );
  }

  /**
   * The change by source line. Lines are paired by their text, so one that only moved shows no change; where the
   * sources are not found, by their function and their offset from its first line.
   */
  lines(): Table<LineDiffRow> {
    return lineDiffTable(this.comparison, this.#unplaced());
  }

  /** The change by the function that the code was written in, so that a change of inlining shows only what it cost. */
  sourceFunctions(): Table<SourceFunctionDiffRow> {
    return sourceFunctionDiffTable(this.comparison, this.#unplaced());
  }

  /**
   * Why the total changed: a few findings, largest first, that add up to `delta` with their `remainder`. Changes within
   * noise are left to the remainder. Functions that were only renamed come last, with a delta of zero.
   */
  explain(): Explanation {
    return this.#explanation ??= explain(this.comparison, (group) => this.functionOf(group));
  }

  /** Whether the total grew by more than `limit`, such as `"2%"` or `0.02`, beyond noise. */
  gate(limit: number | string): Verdict {
    return judgeGrowth(this.comparison, limit);
  }

  /** How much of the cost was paired, by which matcher. `blocks` adds the same for blocks, which takes as long as `blocks()`. */
  pairing({ blocks = false }: { blocks?: boolean } = {}): Table<PairingRow> {
    const { comparison } = this;
    return pairingTable(comparison, blocks ? comparison.groups.map((group) => this.functionOf(group)) : undefined);
  }

  /**
   * One function, by its symbol, demangled name or address in the new build or else in the old one. Of several with
   * that name, the only one that ran is meant.
   */
  function(query: FunctionQuery): FunctionDiff {
    const { comparison } = this;
    const sides = SIDES.toReversed();
    const found = sides.map((side) =>
      searchFunctions(this[side].binary, query).map((fn) => comparison.groupOf(side, fn))
    );
    const isAddress = typeof query !== "string" || query.startsWith("0x");
    const groups = [...new Set(isAddress && found[0].length > 0 ? found[0] : found.flat())];
    const hot = groups.filter((group) => comparison.groups.includes(group));
    if (groups.length === 1 || hot.length === 1) return this.functionOf(hot[0] ?? groups[0]);
    throw lookupError(
      [this.before.binary, this.after.binary],
      query,
      groups.map(({ before, after }) => after[0] ?? before[0]),
    );
  }

  /** What `hotlens diff --format json` prints, with every function. */
  toJSON(): DiffSummary & { rows: FunctionDiffRow[] } {
    const rows = this.functions().toArray();
    return { ...this.summary(), rows };
  }

  /** @internal */
  summary(): DiffSummary {
    // Explaining reads debug information, which may add warnings.
    const explanation = this.explain();
    const { unit, before, after, warnings } = this;
    return {
      unit,
      before: before.total,
      after: after.total,
      sampled: before.sampled || after.sampled,
      ...this.uncertainty,
      warnings,
      findings: explanation.toArray(),
      remainder: explanation.remainder,
    };
  }

  /** @internal The same as `functions().top(count)`, without the cost of the other rows. */
  topFunctions(count: number): Table<FunctionDiffRow> {
    const { comparison } = this;
    if (count === 0 || count > MAX_SELECTED) return this.functions().top(count);
    return this.#functionTable(comparison.largest(count).map((group) => this.functionOf(group).toJSON())).top(count);
  }

  /** @internal */
  functionOf(group: FunctionGroup): FunctionDiff {
    return this.#functions.getOrInsertComputed(group, () => new FunctionDiff(this.comparison, group));
  }

  /** @internal */
  [COMPLETE](method: string, prefix: string): string[] {
    const hot = [...this.after.costs.hot, ...this.before.costs.hot].map((fn) => fn.function);
    return method === "function" ? completeNames([...hot, ...this.after.binary.all], prefix) : [];
  }

  #functionTable(rows: FunctionDiffRow[]): Table<FunctionDiffRow> {
    const blank = {
      symbol: null,
      beforeSymbol: null,
      matchedBy: null,
      matchConfidence: null,
      confidence: 1,
      beforeCalls: null,
      afterCalls: null,
    };
    const unplaced = this.#unplaced().map((row) => ({ ...row, ...blank }));
    return diffTable(this.comparison.scale, rows.concat(unplaced), FUNCTION_COLUMNS);
  }

  #collect<Row>(what: string, rowsOf: (fn: FunctionDiff) => Row[]): Row[] {
    const { groups } = this.comparison;
    using progress = new ProgressTask(`Comparing ${what}`, groups.length, this.#progress);
    return groups.flatMap((group, done) => {
      progress.update(done);
      return rowsOf(this.functionOf(group));
    });
  }

  #unplaced(): DiffRow[] {
    return this.comparison.unplaced().map(({ name, before, after }) => ({
      ...diffRow(this.comparison.scale, name, "unknown", before?.cost ?? 0, after?.cost ?? 0),
      beforeSamples: before?.samples ?? 0,
      afterSamples: after?.samples ?? 0,
      ...noiseOf(this.comparison)?.ofUnplaced(name),
    }));
  }
}

/**
 * Matches the functions of two runs and compares their costs. Runs in different units are an error.
 *
 * @example
 * ```ts
 * import { diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * console.log(diff(before, after));
 * ```
 */
export function diff(before: Run, after: Run, options: DiffOptions = {}): Diff {
  checkOptions(options, OPTION_NAMES, { weight: ["period", "samples"] });
  const remeasured = (run: Run) => {
    if (!(run instanceof Run)) {
      throw new HotlensError("diff takes two runs, each from `await loadRun(binary, profile)`");
    }
    const costs = run.costs.remeasured(options);
    return costs === run.costs ? run : new Run(costs, run.warnings);
  };
  return new Diff(remeasured(before), remeasured(after), options);
}

function checkComparable(before: Run, after: Run): string[] {
  const [a, b] = [before.costs.measure, after.costs.measure];
  const warnings: string[] = [];
  if (!areComparable(a, b)) {
    const remedy = areComparable({ ...a, periodUnit: undefined }, { ...b, periodUnit: undefined })
      ? '; --weight samples (weight: "samples") counts samples on both sides'
      : "";
    const reason = `expected ${describeMeasure(a)}, as in ${before.profiles[0]}, found ${describeMeasure(b)}${remedy}`;
    throw new HotlensError(reason, { file: after.profiles[0] });
  }
  if (before.sampled !== after.sampled) {
    const [sampled, exact] = before.sampled ? [before, after] : [after, before];
    warnings.push(
      `${sampled.profiles[0]} is sampled and ${
        exact.profiles[0]
      } is taken as exact; if both are sampled, pass --sampled`,
    );
  }
  if (before.binary.architecture !== after.binary.architecture) {
    warnings.push(
      `${before.binary.file} is for ${before.binary.architecture} and ${after.binary.file} for ${after.binary.architecture}`,
    );
  }
  return warnings;
}
