import "../view/profile_view.ts";

export { diffProfiles, ProfileDiff } from "../diff/profile_diff.ts";
export type { SampleFunctionDiffRow, SampleLineDiffRow } from "../diff/sample_diff.ts";
export type { CutoffEntry, Thresholds } from "../profile/contract/summary.ts";
export type { ColdContextOptions } from "../profile/sample/layouts.ts";
export type {
  NamedCount,
  SampledBody,
  SampledFunction,
  SampledLine,
  SampleLocation,
  SampleProfileData,
} from "../profile/sample/sample_data.ts";
export {
  type ClassifyOptions,
  SampleProfile,
  type SampleSummary,
  type SymbolClass,
} from "../profile/sample/sample_profile.ts";
export type { SampleTraits } from "../profile/sample/sample_tree.ts";
export type { SampleTotals } from "../profile/sample/statistics.ts";
export { loadSymbolList, type SuffixPolicy } from "../profile/sample/symbol_list.ts";
