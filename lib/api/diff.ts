import { COMPLETE, type FunctionQuery } from "../binary/find_function.ts";
import { type BlockSurvey, surveyBlocks } from "../diff/block_survey.ts";
import { Comparison } from "../diff/comparison.ts";
import { edgeDiffRows, edgeDiffTable } from "../diff/edges.ts";
import { checkOperations, fixedTimeWarning } from "../diff/fixed_time.ts";
import { judgeGrowth, type Verdict } from "../diff/gate.ts";
import { type LayoutDiffRow, layoutDiffTable, type LayoutTotals, layoutTotals } from "../diff/layout.ts";
import { blockDiffRows, blockDiffTable } from "../diff/levels/blocks.ts";
import { functionDiffRow, functionDiffTable, listedGroups } from "../diff/levels/functions.ts";
import { type LineDiffRow, lineDiffTable } from "../diff/levels/lines.ts";
import { moduleDiffTable } from "../diff/levels/modules.ts";
import { type SourceFunctionDiffRow, sourceFunctionDiffTable } from "../diff/levels/source_functions.ts";
import { type StackDiffRow, stackDiffTable } from "../diff/levels/stacks.ts";
import { groupWith, searchComparison } from "../diff/lookup.ts";
import { noiseOf } from "../diff/noise.ts";
import { type PairingRow, pairingTable } from "../diff/pairing.ts";
import type { BlockDiffRow, EdgeDiffRow, FunctionDiffRow, ModuleDiffRow, Uncertainty } from "../diff/rows.ts";
import { type WallTime, wallTimeOf } from "../diff/timing.ts";
import { explain } from "../explain/explain.ts";
import type { Explanation, Finding } from "../explain/findings.ts";
import { HotlensError } from "../io/error.ts";
import { ANYTHING, checkOptions, FLAG, type OptionRules, PROGRESS_OPTIONS } from "../io/options.ts";
import { type ProgressOptions, ProgressTask } from "../io/progress.ts";
import { defaultMatchers } from "../match/functions/default_matchers.ts";
import { FOLD_IDENTICAL } from "../match/functions/fold_identical.ts";
import type { Matcher } from "../match/functions/matching.ts";
import { alignMeasures } from "../match/measures.ts";
import { alignModules } from "../match/modules.ts";
import { type FunctionGroup, RunMatching } from "../match/run_matching.ts";
import { MEASURE_OPTIONS, type MeasureOptions } from "../run/costs.ts";
import { chooseFunction, completeFunctionNames } from "../run/lookup.ts";
import { SIDES } from "../stats/sides.ts";
import type { Table } from "../table/table.ts";
import { type Flame, flameOfDiff, type FlameOptions } from "./flame.ts";
import { type FunctionDiff, functionDiffOf } from "./function_diff.ts";
import { costsOf, Run, warningsSoFar, withCosts } from "./run.ts";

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
  /** Only if every recording has it. */
  wall?: WallTime;
  /** Only with branch records. */
  layout?: LayoutTotals;
  /** What loading the runs and comparing them had to say. */
  warnings: string[];
  /** The rows of `explain()`. */
  findings: Finding[];
  /** The change that the findings leave unexplained. */
  remainder: number;
}

const OPTIONS: OptionRules<DiffOptions> = {
  matchers: ANYTHING,
  normalize: FLAG,
  foldIdentical: FLAG,
  ...MEASURE_OPTIONS,
  ...PROGRESS_OPTIONS,
};

const internals = new WeakMap<
  Diff,
  { comparison: Comparison; warnings: readonly string[]; progress: ProgressOptions }
>();

/** For the library's own use. */
export function comparisonOf(diff: Diff): Comparison {
  return internals.get(diff)!.comparison;
}

/** The pairing of the blocks that the first `top` rows need, or of all for 0. */
export function blockSurveyOf(diff: Diff, top: number): BlockSurvey {
  const { comparison, progress } = internals.get(diff)!;
  return surveyBlocks(comparison, top, progress);
}

/** What a report of a diff has to say: unlike `warnings`, this reads nothing that the report did not. */
export function diffWarningsSoFar(diff: Diff): string[] {
  return [...new Set([...warningsSoFar(diff.before), ...warningsSoFar(diff.after), ...internals.get(diff)!.warnings])];
}

/** Ask for it after the rows, as reading debug information for those may add warnings. */
export function summaryOf(diff: Diff): DiffSummary {
  const explanation = diff.explain();
  const { unit, before, after } = comparisonOf(diff).scale;
  return {
    unit,
    before,
    after,
    sampled: diff.before.sampled || diff.after.sampled,
    ...diff.uncertainty,
    ...diff.wall && { wall: diff.wall },
    ...diff.layoutTotals && { layout: diff.layoutTotals },
    warnings: diffWarningsSoFar(diff),
    findings: explanation.toArray(),
    remainder: explanation.remainder,
  };
}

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
  readonly #comparison: Comparison;
  readonly #progress: ProgressOptions;
  #explanation: Explanation | undefined;

  /** @internal */
  constructor(before: Run, after: Run, options: DiffOptions) {
    const matchers = [...options.matchers ?? defaultMatchers(), ...options.foldIdentical ? [FOLD_IDENTICAL] : []];
    checkOperations({ before: costsOf(before), after: costsOf(after) });
    const { runs, warnings } = alignMeasures({ before: costsOf(before), after: costsOf(after) }, options);
    warnings.push(...checkArchitectures(before, after));
    const matching = new RunMatching(alignModules(runs), matchers, options);
    const comparison = this.#comparison = new Comparison(matching, options.normalize ?? false);
    this.before = withCosts(before, runs.before);
    this.after = withCosts(after, runs.after);
    this.unit = runs.after.unit;
    this.delta = comparison.after.total - comparison.before.total;
    this.#progress = { onProgress: options.onProgress };
    warnings.push(...[fixedTimeWarning(comparison) ?? []].flat());
    internals.set(this, { comparison, warnings, progress: this.#progress });
  }

  /** Those of both runs, and what comparing them has to say. */
  get warnings(): string[] {
    return [...new Set([...this.before.warnings, ...this.after.warnings, ...internals.get(this)!.warnings])];
  }

  /** How sure the change in the total is; nothing for exact counts. */
  get uncertainty(): Uncertainty | undefined {
    return noiseOf(this.#comparison)?.ofTotal();
  }

  /** The time that the commands took by the clock; nothing unless every recording covers one from start to end. */
  get wall(): WallTime | undefined {
    return wallTimeOf(this.#comparison);
  }

  /** The change by module. Modules are paired whatever their folder or version. */
  modules(): Table<ModuleDiffRow> {
    return moduleDiffTable(this.#comparison);
  }

  /** The change by function. A family of clones is one row. */
  functions(): Table<FunctionDiffRow> {
    const comparison = this.#comparison;
    return functionDiffTable(comparison, this.#collect("functions", functionDiffRow, listedGroups(comparison)));
  }

  /** The change by basic block. A block without a partner is a row of its own. */
  blocks(): Table<BlockDiffRow> {
    return blockDiffTable(this.#comparison, this.#collect("blocks", blockDiffRows));
  }

  /** The change in traversals of the edges inside functions. Plain samples have none, and the table's `note` says so. */
  edges(): Table<EdgeDiffRow> {
    return edgeDiffTable(this.#comparison, this.#collect("edges", edgeDiffRows, this.#comparison.groupsThatRan));
  }

  /** The change in taken branches, calls, and hot cache lines and pages, by function: what BOLT or PGO gained. */
  layout(): Table<LayoutDiffRow> {
    return layoutDiffTable(this.#comparison);
  }

  /** The same for all code; nothing without branch records. */
  get layoutTotals(): LayoutTotals | undefined {
    return layoutTotals(this.#comparison);
  }

  /**
   * The change by source line. Lines are paired by their text, so one that only moved shows no change; where the
   * sources are not found, by their function and their offset from its first line.
   */
  lines(): Table<LineDiffRow> {
    return lineDiffTable(this.#comparison);
  }

  /** The change by the function that the code was written in, so that a change of inlining shows only what it cost. */
  sourceFunctions(): Table<SourceFunctionDiffRow> {
    return sourceFunctionDiffTable(this.#comparison);
  }

  /** The change by call stack. Frames are paired, so no rename, clone or change of inlining splits a stack in two. */
  stacks(): Table<StackDiffRow> {
    return stackDiffTable(this.#comparison);
  }

  /** The same stacks as a flame graph, which colours the changes that are beyond noise. */
  flame(options: FlameOptions = {}): Flame {
    return flameOfDiff(this.#comparison, options);
  }

  /**
   * Why the total changed: a few findings, largest first, that add up to `delta` with their `remainder`. Changes within
   * noise are left to the remainder. Functions that were only renamed come last, with a delta of zero.
   */
  explain(): Explanation {
    return this.#explanation ??= explain(this.#comparison);
  }

  /** Whether the total grew by more than `limit`, such as `"2%"` or `0.02`: it passes, fails or is undecided. */
  gate(limit: number | string): Verdict {
    return judgeGrowth(this.#comparison, limit);
  }

  /** How much of the cost was paired, by which matcher. `blocks` adds the same for blocks, which takes as long as `blocks()`. */
  pairing(options: { blocks?: boolean } = {}): Table<PairingRow> {
    checkOptions("pairing", options, { blocks: FLAG });
    const { blocks = false } = options;
    return pairingTable(this.#comparison, blocks ? blockSurveyOf(this, 0) : undefined);
  }

  /**
   * One function, by its symbol, demangled name or address in the new build or else in the old one. Of several with
   * that name, the only one that ran is meant, or else the program's. `module` is the name of the one to look in.
   * A line, a culprit or a function that is always inlined gives the function in which its cost changed most,
   * and so does the class that a finding is about.
   */
  function(query: FunctionQuery, module?: string): FunctionDiff {
    const comparison = this.#comparison;
    const { matching } = comparison;
    const groups = searchComparison(comparison, query, module);
    const found = (groups.length > 0 ? groups : this.#firstOfClass(query)).map((group) => ({
      value: group,
      fn: group.after[0] ?? group.before[0],
      hasCost: SIDES.some((side) => group[side].some((fn) => comparison[side].hasRun(fn))),
      module: matching.moduleOf(group),
    }));
    return functionDiffOf(comparison, chooseFunction([comparison.before, comparison.after], query, found));
  }

  /** What `hotlens diff --format json` prints, with every function. */
  toJSON(): DiffSummary & { rows: FunctionDiffRow[] } {
    return { ...summaryOf(this), warnings: this.warnings, rows: this.functions().toArray() };
  }

  /** @internal */
  [COMPLETE](method: string, prefix: string): string[] {
    return method === "function"
      ? completeFunctionNames([this.#comparison.before, this.#comparison.after], prefix)
      : [];
  }

  /** A finding about a class, a namespace or a module stands for the first function that it names. */
  #firstOfClass(query: FunctionQuery): FunctionGroup[] {
    const name = typeof query === "object" ? query?.name : query;
    const finding = this.explain().find((own) => own.kind === "group" && own.name === name);
    const group = finding && groupWith(this.#comparison, finding.evidence.functions![0]);
    return group ? [group] : [];
  }

  #collect<Row>(
    what: string,
    rowsOf: (comparison: Comparison, group: FunctionGroup) => Row | Row[],
    groups = this.#comparison.groups,
  ): Row[] {
    using progress = new ProgressTask(`Comparing ${what}`, groups.length, this.#progress);
    return groups.flatMap((group, done) => {
      progress.update(done);
      return rowsOf(this.#comparison, group);
    });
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
  checkOptions("diff", options, OPTIONS);
  const remeasured = (run: Run) => {
    if (!(run instanceof Run)) {
      throw new HotlensError("diff takes two runs, each from `await loadRun(recording)`");
    }
    return withCosts(run, costsOf(run).remeasured(options));
  };
  return new Diff(remeasured(before), remeasured(after), options);
}

function checkArchitectures(before: Run, after: Run): string[] {
  const [old, current] = [before, after].map((run) => costsOf(run).program.module.binary);
  if (!old || !current || old.architecture === current.architecture) return [];
  return [`${old.file} is for ${old.architecture} and ${current.file} for ${current.architecture}`];
}
