/** From the observations of one workload to its costs. */
import { isAbsolute } from "node:path";
import { HotlensError } from "../io/error.ts";
import { sourceName } from "../io/input.ts";
import type { ProgressOptions } from "../io/progress.ts";
import { isSameBuild } from "../module/identity.ts";
import type { Module } from "../module/module.ts";
import { type ModuleOptions, ModuleSet } from "../module/module_set.ts";
import { areComparable, describeMetric, type Metric } from "../observation/metric.ts";
import type { Observation } from "../observation/observation.ts";
import { formatShare } from "../table/numbers.ts";
import { Costs, type MeasureOptions, remeasure } from "./costs.ts";
import { checkFit, skippedFunctions, uncountedBranches } from "./fit.ts";
import { place, type Placement } from "./placement.ts";
import { SourceMap } from "./source_map.ts";

export interface LayOptions extends ModuleOptions, MeasureOptions, ProgressOptions {
  sourceFolder?: string | URL;
  allowMisfit?: boolean;
}

/** A library with less than this share of the cost in functions without names is not worth a warning. */
const NOTABLE_UNNAMED = 0.05;

/** The observations are repeats, and each is let go once it is laid. There must be at least one. */
export async function layObservations(
  observations: AsyncIterable<Observation> | Iterable<Observation>,
  options: LayOptions,
): Promise<{ costs: Costs; warnings: string[] }> {
  const modules = new ModuleSet(options);
  const placements: Placement[] = [];
  const warnings: string[] = [];
  let first: { metric: Metric; program: Module } | undefined;
  for await (const observation of observations) {
    const { file, metric } = observation;
    const linked = await modules.link(observation);
    const placement = place(linked, options);
    first ??= { metric: { ...metric }, program: linked.program };
    if (
      !areComparable(first.metric, metric) || first.metric.excludes !== metric.excludes ||
      first.metric.hasExecutions !== metric.hasExecutions
    ) {
      const reason = `expected ${describeMetric(first.metric)}, as in ${placements[0].file}, found ${
        describeMetric(metric)
      }`;
      throw new HotlensError(reason, { file });
    }
    if (placements.length > 0) checkSameBuild(placements[0].file, first.program, placement);
    for (const earlier of placements) checkSameLibraries(earlier, placement);
    first.metric.sampled ||= metric.sampled;
    first.metric.alsoBranches &&= metric.alsoBranches;
    first.metric.event ??= metric.event;
    warnings.push(...observation.warnings, ...linked.warnings, ...placement.warnings);
    if (options.binary) warnings.push(...checkFit(options.binary, placement, options.allowMisfit));
    if (metric.mode === "branches" && !metric.hasExecutions) warnings.push(...uncountedBranches(placement));
    placements.push(placement);
  }
  const { metric, program } = first!;
  const source = new SourceMap(options.sourceFolder && sourceName(options.sourceFolder), program.binary);
  const costs = new Costs({
    metric: remeasure(metric, options),
    placements,
    program,
    extra: [],
    idle: modules.idle,
    source,
  });
  if (costs.total === 0 && !options.binary) {
    throw new HotlensError(["nothing in it can be counted", ...warnings].join("\n"), { file: placements[0].file });
  }
  const own = saidOnce(warnings, placements.map(({ file }) => file));
  return {
    costs,
    warnings: [...program.binary?.warnings ?? [], ...own, ...strippedLibraries(costs), ...skippedFunctions(costs)],
  };
}

/** A mean over two builds would be that of neither. */
function checkSameBuild(firstFile: string, program: Module, { file, tallies }: Placement): void {
  if (tallies.has(program)) return;
  const found = tallies.keys().find(({ path }) => path === program.path) ?? tallies.keys().next().value!;
  const isOneBuild = found.path === program.path &&
    (found.buildId ?? program.buildId) === (program.buildId ?? found.buildId);
  if (isOneBuild && found.detail === program.detail) return;
  const describe = ({ path, buildId }: Module) => path + (buildId ? ` (build-id ${buildId})` : "");
  const reason = `expected a repeat of ${firstFile}, which is of ${describe(program)}, found a recording of ` +
    (isOneBuild || found.path === program.path && !found.buildId ? "another build of it" : describe(found));
  throw new HotlensError(reason, { file });
}

/** One recording may have several builds at a path, as when it spans containers. */
function checkSameLibraries(earlier: Placement, later: Placement): void {
  const onlyIn = (own: Placement, other: Placement) =>
    [...own.tallies.keys()].filter((module) => module.buildId && isAbsolute(module.path) && !other.tallies.has(module));
  const gone = onlyIn(earlier, later);
  for (const { path, buildId } of onlyIn(later, earlier)) {
    const old = gone.find((module) => module.path === path && !isSameBuild(module.buildId, buildId));
    if (!old) continue;
    const reason = `expected a repeat of ${earlier.file}, which ran ${path} (build-id ${old.buildId}), ` +
      `found another build of that (build-id ${buildId})`;
    throw new HotlensError(reason, { file: later.file });
  }
}

/** Repeats mostly have the same to say. */
function saidOnce(warnings: readonly string[], files: readonly string[]): string[] {
  const fileOf = (warning: string) => files.find((file) => warning.startsWith(`${file}: `));
  const textOf = (warning: string) => warning.slice(fileOf(warning)?.length ?? 0);
  return Array.from(
    Map.groupBy(new Set(warnings), textOf),
    ([text, same]) => same.length === 1 ? same[0] : `${fileOf(same[0])} and ${same.length - 1} more${text}`,
  );
}

function strippedLibraries({ modules, total }: Costs): string[] {
  return modules.slice(1).flatMap(({ module: { path }, hot }) => {
    const share = hot.reduce((sum, own) => own.function.isUnnamed ? sum + own.cost : sum, 0) / total;
    if (share < NOTABLE_UNNAMED || path.startsWith("[")) return [];
    return `${path}: it is stripped, so ${formatShare(share, 0)} of the cost is in functions without names; ` +
      "install its debug package to get them";
  });
}
