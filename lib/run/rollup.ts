/** The one way in which a run's cost is summed into rows. */
import type { BinaryFunction } from "../binary/binary_function.ts";
import { withProgress } from "../io/progress.ts";
import type { ModuleFunction } from "../module/module.ts";
import type { Costs } from "./costs.ts";

/**
 * A way to sort cost into rows. A *site* is the finest thing that the level tells apart, such as a position in the
 * source, and a *key* stands for the row that some sites share.
 */
export interface Level<Key, Site extends object> {
  /** The site of all of a function or, for one that has code, the site of each of its instructions. */
  sitesOf(fn: ModuleFunction): Site | ((instruction: number) => Site);
  /** Nothing leaves the site out. */
  keyOf(site: Site): Key | undefined;
}

/** What fell under one key. */
export class Sum<Site> {
  cost = 0;
  samples = 0;
  /** The site with the costliest stretch of code, by which the row is described, and the function that holds it. */
  lead: Site | undefined;
  host: ModuleFunction | undefined;
  #leadCost = 0;

  add(site: Site, host: ModuleFunction, cost: number, samples: number): void {
    this.cost += cost;
    this.samples += samples;
    if (cost <= this.#leadCost) return;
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
  return sums;
}

/** A level that does not look into functions. */
export function wholeFunctions<Key>(keyOf: (fn: ModuleFunction) => Key): Level<Key, ModuleFunction> {
  return { sitesOf: (fn) => fn, keyOf };
}
