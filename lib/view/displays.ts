/** Gives each class that users hold its display in the REPL and in notebooks. No other file changes a prototype. */
import { Diff } from "../api/diff.ts";
import { Flame } from "../api/flame.ts";
import { FunctionDiff } from "../api/function_diff.ts";
import { FunctionRun } from "../api/function_run.ts";
import { Run } from "../api/run.ts";
import { Transfer } from "../api/transfer.ts";
import { Binary } from "../binary/binary.ts";
import { BinaryFunction } from "../binary/binary_function.ts";
import { CommandComparison } from "../compare/commands/command_comparison.ts";
import { FileComparison } from "../compare/files/file_comparison.ts";
import { Explanation } from "../explain/findings.ts";
import { BlockProfile } from "../profile/branch/block_profile.ts";
import { BranchProfile } from "../profile/branch/branch_profile.ts";
import { InstrProfile } from "../profile/instr/instr_profile.ts";
import { SampleProfile } from "../profile/sample/sample_profile.ts";
import { ProfileDiff } from "../profile_diff/profile_diff.ts";
import { Table } from "../table/table.ts";
import { flameDocument } from "./flame/figure.ts";
import { attachDisplay, documentOf, View } from "./render/display.ts";
import { binaryDocument, functionDocument } from "./reports/binary_view.ts";
import { blockProfileDocument, branchProfileDocument } from "./reports/bolt_profile_view.ts";
import { commandComparisonDocument } from "./reports/compare/command_comparison_view.ts";
import { fileComparisonDocument } from "./reports/compare/file_comparison_view.ts";
import { diffPage } from "./reports/diff_page.ts";
import { diffReport } from "./reports/diff_view.ts";
import { explanationParts } from "./reports/explanation_view.ts";
import { functionDiffDocument } from "./reports/function_diff_view.ts";
import { functionRunDocument } from "./reports/function_run_view.ts";
import { instrProfileDocument } from "./reports/instr_profile_view.ts";
import { profileDiffDocument, sampleProfileDocument } from "./reports/profile_view.ts";
import { runPage } from "./reports/run_page.ts";
import { runReport } from "./reports/run_view.ts";
import { transferDocument } from "./reports/transfer_view.ts";

const DISPLAYED_ROWS = 50;

attachDisplay<Table<unknown>>(Table, (table, { top = DISPLAYED_ROWS }) => [{ kind: "table", table, limit: top }]);
attachDisplay(View, (view, options, medium) => documentOf(view.value, { ...view.options, ...options }, medium)!);

attachDisplay(Binary, binaryDocument);
attachDisplay(BinaryFunction, functionDocument);
attachDisplay(Run, (run, options, medium) => medium === "page" ? runPage(run, options) : runReport(run, options));
attachDisplay(FunctionRun, functionRunDocument);
attachDisplay(Diff, (diff, options, medium) => medium === "page" ? diffPage(diff, options) : diffReport(diff, options));
attachDisplay(FunctionDiff, functionDiffDocument);
attachDisplay(Flame, flameDocument);
attachDisplay(Explanation, explanationParts);
attachDisplay(Transfer, transferDocument);

attachDisplay(BranchProfile, branchProfileDocument);
attachDisplay(BlockProfile, blockProfileDocument);
attachDisplay(InstrProfile, instrProfileDocument);
attachDisplay(SampleProfile, sampleProfileDocument);
attachDisplay(ProfileDiff, profileDiffDocument);

attachDisplay(CommandComparison, (comparison) => commandComparisonDocument(comparison));
attachDisplay(FileComparison, (comparison) => fileComparisonDocument(comparison));
