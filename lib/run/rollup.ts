/** The one way in which a run's cost is summed into rows. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { withProgress } from "../io/progress.ts";
import type { ModuleFunction } from "../module/module.ts";
import type { Costs } from "./costs.ts";
import { stackCost, type StackFrame } from "./stacks.ts";

/**
 * A way to sort cost into rows. A *site* is the finest thing that the level tells apart, such as a position in the
 * source, and a *key* stands for the row that some sites share.
 */
export interface Level<Key, Site extends object> {
  /** The site of all of a function or, for one that has code, the site of each of its instructions. */
  sitesOf(fn: ModuleFunction): Site | ((instruction: number) => Site);
  /** Nothing leaves the site out. */
  keyOf(site: Site): Key | undefined;
  /** The sites that a frame of a stack is in. With this, sums are inclusive too, and mere callers have them. */
  sitesAt?(frame: StackFrame): readonly Site[];
}

/** What fell under one key. */
export class Sum<Site> {
  cost = 0;
  samples = 0;
  /** The cost of the stacks that have the key in any frame, each counted once. */
  inclusive = 0;
  /** The site with the costliest stretch of code, by which the row is described, and the function that holds it. */
  lead: Site | undefined;
  host: ModuleFunction | undefined;
  #leadCost = 0;

  add(site: Site, host: ModuleFunction, cost: number, samples: number): void {
    this.cost += cost;
    this.samples += samples;
    if (this.lead && cost <= this.#leadCost) return;
    this.#leadCost = cost;
    this.lead = site;
    this.host = host;
  }
}

/** The keys come in the order in which they first have cost. Over all of a run's functions, the sums make its total. */
export function rollup<Key, Site extends object>(
  costs: Costs,
  level: Level<Key, Site>,
  functions: readonly ModuleFunction[] = costs.functions,
): Map<Key, Sum<Site>> {
  const sums = new Map<Key, Sum<Site>>();
  const newSum = () => new Sum<Site>();
  const add = (site: Site, fn: ModuleFunction, cost: number, samples: number) => {
    const key = level.keyOf(site);
    if (key !== undefined) sums.getOrInsertComputed(key, newSum).add(site, fn, cost, samples);
  };
  for (const fn of withProgress("Adding up costs", functions)) {
    const own = costs.moduleOf(fn);
    if (own.cost(fn) === 0) continue;
    const sites = level.sitesOf(fn);
    if (typeof sites !== "function") {
      add(sites, fn, own.cost(fn), own.samples(fn));
      continue;
    }
    let stretch: Site | undefined;
    let stretchCost = 0;
    let stretchSamples = 0;
    own.of(fn as BinaryFunction).forEachExecuted((instruction, cost, samples) => {
      if (cost === 0) return;
      const site: Site = sites(instruction);
      if (site !== stretch) {
        if (stretch) add(stretch, fn, stretchCost, stretchSamples);
        stretch = site;
        stretchCost = stretchSamples = 0;
      }
      stretchCost += cost;
      stretchSamples += samples;
    });
    if (stretch) add(stretch, fn, stretchCost, stretchSamples);
  }
  if (level.sitesAt) addInclusive(costs, level, sums);
  return sums;
}

function addInclusive<Key, Site extends object>(costs: Costs, level: Level<Key, Site>, sums: Map<Key, Sum<Site>>) {
  // With how many frames of the stack at hand have the key, so that recursion counts once.
  const entries = new Map<Key, { sum: Sum<Site>; depth: number }>();
  const entriesAt = (frame: StackFrame) =>
    level.sitesAt!(frame).flatMap((site) => {
      const key = level.keyOf(site);
      if (key === undefined) return [];
      const sum = sums.getOrInsertComputed(key, () => new Sum());
      if (!sum.lead) sum.add(site, frame.fn, 0, 0);
      return entries.getOrInsert(key, { sum, depth: 0 });
    });
  for (const { tree, frames } of costs.stacks) {
    const totals = tree.totals((node) => stackCost(costs, tree, node));
    const byFrame: ReturnType<typeof entriesAt>[] = new Array(frames.length);
    tree.walk((node) => {
      if (totals[node] === 0) return;
      const frame = tree.frame(node);
      for (const entry of byFrame[frame] ??= entriesAt(frames[frame])) {
        if (entry.depth++ === 0) entry.sum.inclusive += totals[node];
      }
    }, (node) => {
      if (totals[node] !== 0) { for (const entry of byFrame[tree.frame(node)]) entry.depth--; }
    });
  }
}

/** The field that a row has in a run with stacks. */
export function inclusiveOf(costs: Costs, { inclusive }: Sum<unknown>): { inclusive: number } | undefined {
  return costs.hasStacks ? { inclusive } : undefined;
}

/** The same as `wholeFunctions`, with inclusive sums. */
export function stackedFunctions<Key>(keyOf: (fn: ModuleFunction) => Key): Level<Key, ModuleFunction> {
  return { ...wholeFunctions(keyOf), sitesAt: ({ fn }) => [fn] };
}

/** A level that does not look into functions. */
export function wholeFunctions<Key>(keyOf: (fn: ModuleFunction) => Key): Level<Key, ModuleFunction> {
  return { sitesOf: (fn) => fn, keyOf };
}
