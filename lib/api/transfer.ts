import { Binary } from "../binary/binary.ts";
import { HotlensError } from "../io/error.ts";
import { ANYTHING, checkOptions, PROGRESS_OPTIONS } from "../io/options.ts";
import { type ProgressOptions, ProgressTask } from "../io/progress.ts";
import { defaultMatchers } from "../match/functions/default_matchers.ts";
import { type Matcher, matchFunctions, type Matching } from "../match/functions/matching.ts";
import { pairByName } from "../match/modules.ts";
import type { BranchProfile } from "../profile/branch/branch_profile.ts";
import type { Costs } from "../run/costs.ts";
import type { ModuleCosts } from "../run/module_costs.ts";
import { formatShare } from "../table/numbers.ts";
import { Table } from "../table/table.ts";
import type { Outcome, TransferMethod, Transferred } from "../transfer/outcome.ts";
import { successors } from "../transfer/successors.ts";
import { transferBranches } from "../transfer/transfer_branches.ts";
import { transferSamples } from "../transfer/transfer_samples.ts";
import { costsOf, Run, warningsSoFar } from "./run.ts";

/** Options for `transferProfile`. */
export interface TransferOptions extends ProgressOptions {
  /** Tried in order, each on what is left. The default is `defaultMatchers()`. */
  matchers?: readonly Matcher[];
}

/** What became of one function's counts. */
export interface TransferRow {
  /** Demangled: the new function's, if there is one. Another module, or cost in no function, has a name in brackets. */
  name: string;
  /** As in the new symbol table. */
  symbol: string | null;
  /** As in the old symbol table; `null` if it took nothing over from an old function. */
  beforeSymbol: string | null;
  /** The matcher that paired the two. */
  matchedBy: string | null;
  /** How it got its counts. */
  method: TransferMethod;
  /** The old cost in blocks that have a partner. */
  carried: number;
  /** The new cost in blocks that have no partner. */
  inferred: number;
  /** The old cost in blocks that have no partner. */
  dropped: number;
}

/** @internal */
export interface TransferSummary {
  shown: Table<TransferRow>;
  /** Of the whole table. */
  length: number;
  /** That of each function with code. */
  methods: TransferMethod[];
}

const COLUMNS = [
  { key: "carried", format: "cost" },
  { key: "inferred", format: "cost" },
  { key: "dropped", format: "cost" },
  { key: "method" },
  { key: "name", format: "name" },
] as const;
/** Carrying less of the cost than this earns a warning. */
const MIN_CARRIED_SHARE = 0.25;

/**
 * A profile for a new binary, with an account of how it was made. `carried` and `dropped` add up to the run's total.
 *
 * @example
 * ```ts
 * import { loadBinary, loadRun, transferProfile } from "@hotlens/hotlens";
 *
 * const run = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const transfer = transferProfile(run, await loadBinary("examples/demo/v2"));
 * console.log(transfer.carried / run.total, transfer.functions().top(3, "dropped"));
 * ```
 */
export class Transfer {
  /** The old build's run. */
  readonly run: Run;
  /** The new build. */
  readonly binary: Binary;
  /** The profile for it. Where the run has repeats, this holds their sum. */
  readonly profile: BranchProfile;
  /** Of `carried`, `inferred` and `dropped`: the run's. */
  readonly unit: string;
  /** The old cost in blocks that have a partner. */
  readonly carried: number;
  /** The new cost in blocks that have no partner. */
  readonly inferred: number;
  /** The old cost that has no place in the new binary. */
  readonly dropped: number;
  /** What loading and carrying had to say. */
  readonly warnings: readonly string[];
  readonly #outcomes: readonly Outcome[];
  readonly #matching: Matching;

  /** @internal */
  constructor(run: Run, matching: Matching, { profile, outcomes: counted }: Transferred) {
    const outcomes = inUnitOf(costsOf(run), counted);
    this.run = run;
    this.binary = matching.after.binary;
    this.profile = profile;
    this.unit = run.unit;
    this.carried = outcomes.reduce((sum, { carried }) => sum + carried, 0);
    this.inferred = outcomes.reduce((sum, { inferred }) => sum + inferred, 0);
    this.dropped = Math.max(0, run.total - this.carried);
    this.warnings = [
      ...new Set([...warningsSoFar(run), ...this.binary.warnings, ...warningsOf(run, matching, this.carried)]),
    ];
    this.#outcomes = outcomes;
    this.#matching = matching;
  }

  /** One row for each function that had cost or now has it. The least certain come first: most inferred and dropped. */
  functions(): Table<TransferRow> {
    return this.summary(0).shown;
  }

  /** @internal The first rows of `functions()`, or all for 0, without the cost of naming the others. */
  summary(top: number): TransferSummary {
    const costs = countedIn(this.run, this.#matching);
    const placed = new Set(this.#outcomes.map(({ before }) => before));
    const lost = costs.hot.filter((old) => !placed.has(old.function))
      .map((old): Outcome => ({ before: old.function, after: undefined, method: "dropped", carried: 0, inferred: 0 }));
    const outcomes = [...this.#outcomes, ...lost];
    const droppedOf = ({ before, carried }: Outcome) => before ? Math.max(0, costs.cost(before) - carried) : 0;
    const ranked = outcomes.map((outcome) => ({ outcome, dropped: droppedOf(outcome) }))
      .sort((a, b) => b.outcome.inferred + b.dropped - (a.outcome.inferred + a.dropped)).slice(0, top || undefined);
    const rows = ranked.map(({ outcome: { before, after, method, carried, inferred }, dropped }): TransferRow => ({
      name: (after ?? before)!.name,
      symbol: after?.symbol ?? null,
      beforeSymbol: before?.symbol ?? null,
      matchedBy: before && after ? this.#matching.after.group(after)!.matchedBy : null,
      method,
      carried,
      inferred,
      dropped,
    }));
    const nowhere = {
      symbol: null,
      beforeSymbol: null,
      matchedBy: null,
      method: "dropped",
      carried: 0,
      inferred: 0,
    } as const;
    for (const fn of costs.module.namedFunctions) {
      if (costs.cost(fn) > 0) rows.push({ name: fn.name, ...nowhere, dropped: costs.cost(fn) });
    }
    for (
      const { module: { name }, total } of costsOf(this.run).modules.filter((other) =>
        other !== costs && other.total > 0
      )
    ) {
      rows.push({ name: name.startsWith("[") ? name : `[${name}]`, ...nowhere, dropped: total });
    }
    const rank = ({ inferred, dropped }: TransferRow) => inferred + dropped;
    const shown = new Table(rows, { columns: COLUMNS, rank, unit: this.unit }).top(top);
    return {
      shown,
      length: rows.length + outcomes.length - ranked.length,
      methods: outcomes.map(({ method }) => method),
    };
  }

  /** The totals and the functions, for `JSON.stringify`. */
  toJSON(): Pick<Transfer, "unit" | "carried" | "inferred" | "dropped" | "warnings"> & { rows: TransferRow[] } {
    const { unit, carried, inferred, dropped, warnings } = this;
    return { unit, carried, inferred, dropped, warnings, rows: this.functions().toArray() };
  }
}

/**
 * Turns a run of an old build into a profile for a new one. Equal code keeps its counts. In changed code, paired blocks
 * keep their counts and branch probabilities as far as these agree, and the rest is inferred so that flow is conserved.
 * Plain samples move with their instructions. It throws if nothing of the run has a place in the binary.
 *
 * @example
 * ```ts
 * import { loadBinary, loadRun, saveProfile, transferProfile } from "@hotlens/hotlens";
 *
 * const run = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const { profile } = transferProfile(run, await loadBinary("examples/demo/v2"));
 * await saveProfile(profile, `${await Deno.makeTempDir()}/v2.guess.fdata`);
 * ```
 */
export function transferProfile(run: Run, binary: Binary, options: TransferOptions = {}): Transfer {
  if (!(run instanceof Run && binary instanceof Binary)) {
    throw new HotlensError("transferProfile takes a run and a binary, as from await loadRun() and await loadBinary()");
  }
  checkOptions("transferProfile", options, { matchers: ANYTHING, ...PROGRESS_OPTIONS });
  const { file, architecture } = binary;
  const costs = oldVersionOf(binary, run);
  const old = costs.module.binary ?? run.binary;
  if (architecture !== old.architecture) {
    const expected = `expected code for ${old.architecture}, as in ${old.file}`;
    throw new HotlensError(`${expected}, found code for ${architecture}`, { file });
  }
  const matching = matchFunctions({ binary: old, costs }, { binary }, options.matchers ?? defaultMatchers(), options);
  using progress = new ProgressTask(`Carrying counts to ${file}`, costs.hot.length, options);
  let done = 0;
  const carry = run.mode === "branches" ? transferBranches : transferSamples;
  const transfer = new Transfer(
    run,
    matching,
    carry(costs, matching, successors(matching), () => progress.update(done++)),
  );
  if (transfer.carried > 0) return transfer;
  throw new HotlensError(`found none of the code that ran in ${old.file}; is it another program?`, { file });
}

/** The library of the run that has the binary's name, and otherwise the program. */
function oldVersionOf({ file }: Binary, run: Run): ModuleCosts {
  const { modules, program } = costsOf(run).flow;
  const found = modules.filter(({ module }) => module.binary).map((costs) => ({ path: costs.module.path, costs }));
  return pairByName([{ path: file }], found).values().next().value?.costs ?? program;
}

/** The run's own costs of the old binary. The matching has those that the profile is made from. */
function countedIn(run: Run, { before }: Matching): ModuleCosts {
  return costsOf(run).modules.find(({ module }) => module === before.costs!.module)!;
}

/** Where samples make a run's cost, a function's is carried in the proportion in which its instructions are. */
function inUnitOf(costs: Costs, outcomes: readonly Outcome[]): readonly Outcome[] {
  const { flow } = costs;
  return flow === costs ? outcomes : outcomes.map(({ carried, inferred, ...outcome }) => ({
    ...outcome,
    carried: carried && carried * costs.cost(outcome.before!) / flow.cost(outcome.before!),
    inferred: inferred * costs.total / flow.total,
  }));
}

function* warningsOf(run: Run, matching: Matching, carried: number): Generator<string> {
  const { before, after: { binary } } = matching;
  const [profile] = run.profiles;
  const costs = countedIn(run, matching);
  const share = carried / costs.hot.reduce((sum, { cost }) => sum + cost, 0);
  if (share < MIN_CARRIED_SHARE) {
    yield `${binary.file}: only ${
      formatShare(share)
    } of the cost in ${before.binary.file} has a place in it; record a new profile`;
  }
  if (run.mode === "branches" && run.sampled) yield `${profile}: counts of mispredictions are not carried`;
  if (costsOf(run).placements.some(({ shares }) => shares.some(({ kind }) => kind === "memory"))) {
    yield `${profile}: memory records are not carried`;
  }
}
