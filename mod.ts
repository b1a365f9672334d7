/**
 * hotlens shows where the time moved between two builds, says why, and carries a profile from one to the next.
 *
 * @module
 */

import "./lib/view/displays.ts";

// Binaries and runs
export { Binary, loadBinary, type LoadBinaryOptions, type SymbolRow } from "./lib/binary/binary.ts";
export { BinaryFunction, type CodeBlockRow, type InstructionRow } from "./lib/binary/binary_function.ts";
export type { FunctionQuery } from "./lib/binary/find_function.ts";
export type { EdgeKind } from "./lib/binary/flow_graph.ts";
export { FunctionRun } from "./lib/api/function_run.ts";
export { loadRun, type LoadRunOptions } from "./lib/api/load_run.ts";
export { Run } from "./lib/api/run.ts";
export { Flame, type FlameFrame, type FlameOptions } from "./lib/api/flame.ts";
export type { StackFields, StackRow } from "./lib/run/levels/stacks.ts";
export type { StackDiffRow } from "./lib/diff/levels/stacks.ts";
export type { NeighbourRow } from "./lib/run/neighbours.ts";
export type { NeighbourDiffRow } from "./lib/diff/neighbours.ts";
export { toFolded } from "./lib/api/to_folded.ts";
export { toPprof } from "./lib/api/to_pprof.ts";
export type { SymbolizeOptions } from "./lib/convert/sample_profile/symbolize.ts";
export { type SampleProfileOptions, toSampleProfile } from "./lib/api/to_sample_profile.ts";
export { convertRecording, type ConvertRecordingOptions } from "./lib/convert/recording.ts";
export type { CoverageKind } from "./lib/observation/observation.ts";
export type { TaskChoice, Tasks } from "./lib/recording/perf/stream/task_filter.ts";
export type { RecordingOptions } from "./lib/recording/readers.ts";
export type { MeasureOptions } from "./lib/run/costs.ts";
export type { LineRow } from "./lib/run/levels/lines.ts";
export type { SourceFunctionRow } from "./lib/run/levels/source_functions.ts";
export type { BlockRow, CallRow, CostRow, CoverageRow, EdgeRow, FunctionRow, ModuleRow } from "./lib/run/rows.ts";

// Matching
export type { BlockEvidence } from "./lib/match/blocks/block_pairs.ts";
export { byCallGraph } from "./lib/match/functions/by_call_graph.ts";
export { byHash } from "./lib/match/functions/by_hash.ts";
export { byName } from "./lib/match/functions/by_name.ts";
export { byRules } from "./lib/match/functions/by_rules.ts";
export { bySignature } from "./lib/match/functions/by_signature.ts";
export { bySimilarity } from "./lib/match/functions/by_similarity.ts";
export { bySuffix } from "./lib/match/functions/by_suffix.ts";
export { defaultMatchers } from "./lib/match/functions/default_matchers.ts";
export type { Match, Matcher, Matching, MatchingSide } from "./lib/match/functions/matching.ts";
export { proposeRules, type ProposeRulesOptions } from "./lib/api/propose_rules.ts";

// Diffs
export { Diff, diff, type DiffOptions, type DiffSummary } from "./lib/api/diff.ts";
export {
  type Change,
  type Evidence,
  Explanation,
  type Finding,
  type FindingKind,
  type FunctionChange,
  type Place,
} from "./lib/explain/findings.ts";
export type { Culprit, CulpritEvidence } from "./lib/explain/culprits/culprit.ts";
export { FunctionDiff } from "./lib/api/function_diff.ts";
export type { Verdict } from "./lib/diff/gate.ts";
export { recordRuns, type RecordRunsOptions } from "./lib/api/record_runs.ts";
export type { WallTime } from "./lib/diff/timing.ts";
export type { InstrCounterDiffRow, InstrFunctionDiffRow } from "./lib/profile_diff/instr_diff.ts";
export type { PairingRow } from "./lib/diff/pairing.ts";
export { diffProfiles, ProfileDiff } from "./lib/profile_diff/profile_diff.ts";
export type {
  BlockDiffRow,
  DiffRow,
  EdgeDiffRow,
  FunctionDiffRow,
  InclusiveFigures,
  ModuleDiffRow,
  Status,
  Uncertainty,
} from "./lib/diff/rows.ts";
export type { SampleFunctionDiffRow, SampleLineDiffRow } from "./lib/profile_diff/sample_diff.ts";
export type { LayoutDiffRow, LayoutTotals } from "./lib/diff/layout.ts";
export type { LayoutFigures, LayoutRow } from "./lib/run/layout.ts";
export type { LineDiffRow } from "./lib/diff/levels/lines.ts";
export type { SourceFunctionDiffRow } from "./lib/diff/levels/source_functions.ts";

// Carrying a profile across
export type { TransferMethod } from "./lib/transfer/outcome.ts";
export { Transfer, type TransferOptions, transferProfile, type TransferRow } from "./lib/api/transfer.ts";
export { mapSymbols, type SymbolMapping } from "./lib/remap/map_symbols.ts";
export type { ProposedRule } from "./lib/remap/propose/search.ts";
export { type Remapper, remapProfile } from "./lib/remap/remap_profile.ts";
export { loadRenames } from "./lib/remap/renames.ts";
export { loadRemapRules, type RemapRule } from "./lib/remap/rules.ts";
export { loadSymbols } from "./lib/remap/symbol_file.ts";
export { demangle, type DemangleOptions } from "./lib/symbols/demangle.ts";
export { type NameParts, nameParts } from "./lib/symbols/name_parts.ts";

// Profiles and recordings
export { BlockProfile, type BlockProfileBlock, type BlockProfileFunction } from "./lib/profile/branch/block_profile.ts";
export {
  type AddressRecord,
  BranchProfile,
  type BranchProfileData,
  type BranchRecord,
} from "./lib/profile/branch/branch_profile.ts";
export type { BaseProfile } from "./lib/profile/contract/base_profile.ts";
export type { Codec, CodecContext, WriteOptions } from "./lib/profile/contract/codec.ts";
export type { NamedCount } from "./lib/profile/contract/plain_data.ts";
export type { CutoffEntry, ProfileSummary } from "./lib/profile/contract/summary.ts";
export { type InstrFunctionRow, InstrProfile } from "./lib/profile/instr/instr_profile.ts";
export type { InstrFunction, InstrProfileData, InstrTraits, TemporalTrace } from "./lib/profile/instr/plain_data.ts";
export type { InstrSummary } from "./lib/profile/instr/summary.ts";
export { loadProfile, type LoadProfileOptions } from "./lib/profile/load.ts";
export { type MergeInput, mergeProfiles } from "./lib/profile/merge.ts";
export type { Profile } from "./lib/profile/profile.ts";
export type { ColdContextOptions } from "./lib/profile/sample/layouts.ts";
export type {
  SampleBody,
  SampleFunction,
  SampleLine,
  SampleLocation,
  SampleProfileData,
} from "./lib/profile/sample/sample_data.ts";
export { type ClassifyOptions, SampleProfile, type SymbolClass } from "./lib/profile/sample/sample_profile.ts";
export type { SampleTraits } from "./lib/profile/sample/sample_tree.ts";
export type { SuffixPolicy } from "./lib/profile/sample/symbol_list.ts";
export { saveProfile, type SaveProfileOptions } from "./lib/profile/save.ts";
export type { RecordingFormat } from "./lib/recording/perf/stream/detect.ts";
export {
  type RecordedEventRow,
  type RecordedFileRow,
  type RecordingSummary,
  summarizeRecording,
} from "./lib/recording/perf/summary.ts";

// Comparing files and commands
export type { ComparedInstruction, InstructionPair } from "./lib/compare/code/code_pair.ts";
export type { FunctionComparisonRow } from "./lib/compare/code/compare_functions.ts";
export { CommandComparison, type CommandMismatch, type CommandRun } from "./lib/compare/commands/command_comparison.ts";
export { compareCommands, type CompareCommandsOptions } from "./lib/compare/commands/compare_commands.ts";
export type { CommandLine, OutputArgument } from "./lib/compare/commands/workspace.ts";
export { compareFiles, type CompareFilesOptions } from "./lib/compare/files/compare_files.ts";
export {
  type ComparedFile,
  type ElfDetails,
  FileComparison,
  type FileDetails,
  type HeaderDifferenceRow,
  type SectionComparisonRow,
} from "./lib/compare/files/file_comparison.ts";
export type { ProfileDifferenceRow } from "./lib/compare/profiles/compare_profiles.ts";

// Tables and views
export { type Column, type Group, type RowKey, Table, type TableOptions } from "./lib/table/table.ts";
export { toRuleFile } from "./lib/view/llvm/cxxmap/rule_file.ts";
export type { ViewOptions } from "./lib/view/render/options.ts";
export { toCsv, toDot, toHtml, toMarkdown, toSvg, view } from "./lib/view/formats.ts";

// Input, output and errors
export type { Count } from "./lib/io/count.ts";
export { type ErrorPlace, HotlensError } from "./lib/io/error.ts";
export type { Source } from "./lib/io/input.ts";
export type { Destination } from "./lib/io/output.ts";
export type { Progress, ProgressCallback, ProgressOptions } from "./lib/io/progress.ts";
