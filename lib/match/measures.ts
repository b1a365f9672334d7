/** Makes two runs measure the same thing, or says why they cannot. */
import { HotlensError } from "../io/error.ts";
import type { Module } from "../module/module.ts";
import { areComparable, describeMetric, lacksRate, type Metric } from "../observation/metric.ts";
import { type BranchSampling, LOST } from "../observation/observation.ts";
import { Costs, type MeasureOptions } from "../run/costs.ts";
import type { Placement } from "../run/placement.ts";
import { scaleStacks } from "../run/stacks.ts";
import { Tallies, type TallyFactors } from "../run/tallies.ts";
import { mean } from "../stats/intervals.ts";
import { type BySide, bySide, otherSide, SIDES } from "../stats/sides.ts";

export const ONE_RUN_A_SIDE =
  "one sampled run a side cannot show the noise between runs, so the intervals rest on an allowance for it; " +
  "record several in turn, as hotlens run does";

const EVERY_BRANCH: BranchSampling = { countPerRecord: 1, periodPerCount: 1 };

/** A run that needs no change stays the same object. */
export function alignMeasures(
  given: BySide<Costs>,
  { weight, normalize }: MeasureOptions & { normalize?: boolean },
): { runs: BySide<Costs>; warnings: string[] } {
  // Beside a profile that has nothing but branches, a recording's own are all that can be compared.
  const hasOnlyBranches = SIDES.some((side) => !given[side].isSamples && given[side].metric.periodUnit === undefined);
  const chosen = bySide((side) => hasOnlyBranches ? given[side].flow : given[side]);
  checkComparable(chosen);
  const runs = bySide((side) => aligned(chosen[side], chosen[otherSide(side)], chosen.before));
  return { runs, warnings: [...warningsOf(chosen, weight === "samples" || normalize === true)] };
}

function fileOf({ placements }: Costs): string {
  return placements[0].file;
}

function checkComparable({ before, after }: BySide<Costs>): void {
  const a = before.metric;
  const b = after.metric;
  const areDisjoint = a.excludes && b.excludes && a.excludes !== b.excludes;
  if (areComparable(a, b) && !areDisjoint) return;
  const unweighed = (metric: Metric) => ({ ...metric, periodUnit: undefined });
  const remedy = !areDisjoint && before.isSamples && areComparable(unweighed(a), unweighed(b))
    ? '; --weight samples (weight: "samples") counts samples on both sides'
    : "";
  const reason = `expected ${describeMetric(a)}, as in ${fileOf(before)}, found ${describeMetric(b)}${remedy}`;
  throw new HotlensError(reason, { file: fileOf(after) });
}

/** The counts of both sides are brought to the rate of `reference`, and to one operation where the costs are for one. */
function aligned(run: Costs, other: Costs, reference: Costs): Costs {
  const { metric } = run;
  const excluded = metric.excludes ? undefined : other.metric.excludes;
  const alsoBranches = metric.alsoBranches && other.metric.alsoBranches;
  const period = alsoBranches
    ? mean(reference.placements.map((own) => own.branchSampling?.periodPerCount ?? NaN))
    : NaN;
  const isKept = ({ kind, path }: Module) => path !== LOST && (kind === "kernel" ? "kernel" : "user") !== excluded;
  const placements = run.repeats.map(({ placements: [placement], total, modules }) => {
    const lost = modules.find(({ module }) => module.path === LOST)?.total ?? 0;
    // Lost samples are shared out among the rest: as a row of their own, they would make all others seem to change.
    const periods = lost < total ? total / (total - lost) : 1;
    const operations = run.hasEdges ? placement.course.operations ?? 1 : 1;
    const branches = ((placement.branchSampling?.periodPerCount ?? NaN) / period || 1) / operations;
    return rescaled(placement, isKept, { samples: metric.hasExecutions ? branches : periods, periods, branches });
  });
  const isSame = alsoBranches === metric.alsoBranches && placements.every((own, i) => own === run.placements[i]);
  if (isSame) return run;
  return new Costs({
    ...run.placed,
    placements,
    metric: { ...metric, alsoBranches, excludes: excluded ?? metric.excludes },
  });
}

function rescaled(placement: Placement, isKept: (module: Module) => boolean, factors: TallyFactors): Placement {
  const { tallies, stacks, branchSampling: { countPerRecord, periodPerCount } = EVERY_BRANCH } = placement;
  if (tallies.keys().every(isKept) && factors.branches === 1) return placement;
  return {
    ...placement,
    tallies: new Map(
      Array.from(
        tallies,
        ([module, own]) => [module, isKept(module) ? own.scaled(module, factors) : new Tallies(module)],
      ),
    ),
    stacks: stacks && scaleStacks(stacks, (module) => isKept(module) ? factors.periods : 0),
    branchSampling: {
      countPerRecord: countPerRecord * factors.branches,
      periodPerCount: periodPerCount / factors.branches,
    },
  };
}

/** `ignoresRates` is for one who asked for counts of samples, or for shares. */
function* warningsOf(runs: BySide<Costs>, ignoresRates: boolean): Generator<string> {
  const { before, after } = runs;
  for (const side of SIDES) {
    const own = runs[side];
    const other = runs[otherSide(side)];
    const { excludes, sampled } = own.metric;
    if (excludes && !other.metric.excludes && other.metric.sampled && other.metric.periodUnit) {
      yield `${fileOf(own)} was recorded without ${excludes} code, so that is left out of ${fileOf(other)} too`;
    }
    if (sampled && !other.metric.sampled) {
      yield `${fileOf(own)} is sampled and ${fileOf(other)} is taken as exact; if both are sampled, pass --sampled`;
    }
  }
  if (after.metric.sampled && before.placements.length + after.placements.length === 2) {
    yield ONE_RUN_A_SIDE;
  }
  if (ignoresRates || !lacksRate(before.metric) || !lacksRate(after.metric)) return;
  const condition = before.isSamples ? "at one rate" : "by taken branch and at one rate";
  yield `${fileOf(before)} and ${
    fileOf(after)
  } are compared without periods, so the change is true only if both were ` +
    `sampled ${condition}; give the recordings themselves, which have them`;
}
