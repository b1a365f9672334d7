import "../view/compare/command_comparison_view.ts";
import "../view/compare/file_comparison_view.ts";

export type { ComparedInstruction, InstructionPair } from "../compare/code/code_pair.ts";
export type { FunctionComparisonRow } from "../compare/code/compare_functions.ts";
export { CommandComparison, type CommandMismatch, type CommandRun } from "../compare/commands/command_comparison.ts";
export { compareCommands, type CompareCommandsOptions } from "../compare/commands/compare_commands.ts";
export type { CommandLine, OutputArgument } from "../compare/commands/workspace.ts";
export { compareFiles, type CompareFilesOptions } from "../compare/files/compare_files.ts";
export {
  type ComparedFile,
  type ElfDetails,
  FileComparison,
  type FileDetails,
  type HeaderDifferenceRow,
  type SectionComparisonRow,
} from "../compare/files/file_comparison.ts";
export type { ProfileDifferenceRow } from "../compare/profiles/compare_profiles.ts";
