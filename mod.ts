/**
 * hotlens: where did the time move between two builds, why, and how do I carry my profile across?
 *
 * @module
 */
export { type ErrorPlace, HotlensError } from "./lib/io/error.ts";
export { type Column, type Group, type RowKey, Table, type TableOptions } from "./lib/table/table.ts";
export * from "./lib/api/sample.ts";
export * from "./lib/api/instr.ts";
export * from "./lib/api/symbols.ts";
export * from "./lib/api/perf.ts";
export * from "./lib/api/compare.ts";
export type { Source } from "./lib/io/input.ts";
export type { Destination } from "./lib/io/output.ts";
export type { Count } from "./lib/io/count.ts";
export type { Progress, ProgressCallback, ProgressOptions } from "./lib/io/progress.ts";
export type { Profile } from "./lib/profile/profile.ts";
export type { BaseProfile } from "./lib/profile/contract/base_profile.ts";
export type { Codec, CodecContext, WriteOptions } from "./lib/profile/contract/codec.ts";
export { loadProfile, type LoadProfileOptions } from "./lib/profile/load.ts";
export { saveProfile, type SaveProfileOptions } from "./lib/profile/save.ts";
export { type MergeInput, mergeProfiles } from "./lib/profile/merge.ts";
export {
  type AddressRecord,
  BranchProfile,
  type BranchProfileData,
  type BranchRecord,
} from "./lib/profile/branch/branch_profile.ts";
export { BlockProfile, type BlockProfileBlock, type BlockProfileFunction } from "./lib/profile/branch/block_profile.ts";
export * from "./lib/api/core.ts";
export * from "./lib/api/views.ts";
export * from "./lib/api/source.ts";
export * from "./lib/api/explain.ts";
export * from "./lib/api/transfer.ts";
