import { Binary } from "../binary/binary.ts";
import { ANYTHING, checkOptions, PROGRESS_OPTIONS } from "../io/options.ts";
import type { ProgressOptions } from "../io/progress.ts";
import { equalCodePairs } from "../match/functions/rename_evidence.ts";
import { BaseProfile, checkProfile } from "../profile/contract/base_profile.ts";
import type { Profile } from "../profile/profile.ts";
import { type ProposedRule, searchRules } from "../remap/propose/search.ts";
import { shapeEvidence } from "../remap/propose/shapes.ts";
import { checkedRules, type RemapRule } from "../remap/rules.ts";
import { symbolsOf } from "../remap/symbol_file.ts";
import { symbolWeights } from "../remap/symbol_weights.ts";
import type { Table } from "../table/table.ts";

/** Options of `proposeRules`. */
export interface ProposeRulesOptions extends ProgressOptions {
  /**
   * A profile of the old program. Rules are then ranked by the share of it that they recover. By default `before`, if
   * that is one.
   */
  profile?: Profile;
  /** Rules that you have already. They are applied first, and are not among the results. */
  rules?: Iterable<RemapRule>;
}

/**
 * Works out the renames of namespaces, types and functions that explain why old symbols are missing from a new program.
 * The rows are rules, best first, in an order that a rule file allows. None of them gives a second counterpart to a
 * symbol that is matched already, and there are none for programs that are not versions of each other.
 *
 * Given two binaries or two instrumentation profiles, equal code counts as evidence, and a function renamed on its own gets a rule too.
 *
 * @example
 * ```ts
 * import { loadSymbols, proposeRules } from "@hotlens/hotlens";
 *
 * const before = await loadSymbols("examples/renames/old.symbols");
 * console.log(proposeRules(before, await loadSymbols("examples/renames/new.symbols")));
 * ```
 */
export function proposeRules(
  before: Binary | Profile | Iterable<string>,
  after: Binary | Profile | Iterable<string>,
  options: ProposeRulesOptions = {},
): Table<ProposedRule> {
  checkOptions("proposeRules", options, {
    profile: ANYTHING,
    rules: ANYTHING,
    ...PROGRESS_OPTIONS,
  });
  const profile = options.profile ?? (before instanceof BaseProfile ? before : undefined);
  if (profile !== undefined) checkProfile(profile);
  return searchRules(symbolsOf(before), symbolsOf(after), {
    ...options,
    rules: checkedRules(options.rules ?? []),
    ...before instanceof Binary && after instanceof Binary
      ? { equalCode: equalCodePairs(before, after) }
      : shapeEvidence(before, after),
    weights: profile && symbolWeights(profile),
  });
}
