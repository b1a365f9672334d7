import "../view/compare/command_comparison_view.ts";
import "../view/compare/file_comparison_view.ts";

export { CommandComparison, type CommandMismatch, type CommandRun } from "../compare/commands/command_comparison.ts";
export { compareCommands, type CompareCommandsOptions } from "../compare/commands/compare_commands.ts";
export type { ProcessOutcome } from "../compare/commands/process.ts";
export type { CommandLine, OutputArgument } from "../compare/commands/workspace.ts";
export { compareFiles, type CompareFilesOptions } from "../compare/files/compare_files.ts";
export {
  type ComparedFile,
  type ComparedInstruction,
  type ElfDetails,
  FileComparison,
  type FileDetails,
  type FunctionComparison,
  type HeaderDifference,
  type InstructionPair,
  type ProfileDifference,
  type SectionComparison,
} from "../compare/files/file_comparison.ts";
