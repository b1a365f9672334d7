import "../view/profile_view.ts";

export { diffProfiles, ProfileDiff } from "../diff/profile_diff.ts";
export type { SampleFunctionDiffRow, SampleLineDiffRow } from "../diff/sample_diff.ts";
export type { NamedCount } from "../profile/contract/plain_data.ts";
export type { CutoffEntry, ProfileSummary } from "../profile/contract/summary.ts";
export type { ColdContextOptions } from "../profile/sample/layouts.ts";
export type {
  SampleBody,
  SampleFunction,
  SampleLine,
  SampleLocation,
  SampleProfileData,
} from "../profile/sample/sample_data.ts";
export { type ClassifyOptions, SampleProfile, type SymbolClass } from "../profile/sample/sample_profile.ts";
export type { SampleTraits } from "../profile/sample/sample_tree.ts";
export type { SuffixPolicy } from "../profile/sample/symbol_list.ts";
