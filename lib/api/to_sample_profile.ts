import { RangeCounts } from "../convert/sample_profile/range_counts.ts";
import { symbolize, type SymbolizeOptions } from "../convert/sample_profile/symbolize.ts";
import { HotlensError, quoted } from "../io/error.ts";
import { checkOptions, FLAG, TEXT } from "../io/options.ts";
import type { SampleProfile } from "../profile/sample/sample_profile.ts";
import { costsOf, Run } from "./run.ts";

/** Options for `toSampleProfile`. */
export interface SampleProfileOptions extends SymbolizeOptions {
  /** The name of the module to make it for, such as `libparse.so`. The default is the program. */
  module?: string;
}

/**
 * A run as a profile for Clang's `-fprofile-sample-use`: counts by function and line, with inlinees and call targets.
 * Exact counts and branch records give all of that; plain samples give no calls. Repeats are added up. The binary needs
 * debug information, best from `-g -fdebug-info-for-profiling`.
 *
 * @example
 * ```ts
 * import { loadRun, saveProfile, toSampleProfile } from "@hotlens/hotlens";
 *
 * const run = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * await saveProfile(toSampleProfile(run), `${await Deno.makeTempDir()}/v1.afdo`);
 * ```
 */
export function toSampleProfile(run: Run, options: SampleProfileOptions = {}): SampleProfile {
  if (!(run instanceof Run)) throw new HotlensError("toSampleProfile takes one run, from `await loadRun(recording)`");
  checkOptions("toSampleProfile", options, { module: TEXT, symbolList: FLAG, allFunctions: FLAG, sumTotals: FLAG });
  const { modules, program } = costsOf(run);
  const wanted = options.module;
  const costs = wanted === undefined
    ? program
    : modules.find(({ module }) => module.name === wanted || module.path === wanted);
  if (!costs) {
    const names = modules.filter(({ module }) => module.binary).map(({ module }) => module.name).join(", ");
    throw new HotlensError(`the run has no module ${quoted(wanted!)}; choose from ${names}`);
  }
  const counts = new RangeCounts(costs.module.requireBinary(run.profiles[0]));
  counts.addCosts(costs);
  return symbolize(counts, options, []);
}
