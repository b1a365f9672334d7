import {
  CommandComparison,
  type CommandMismatch,
  type CommandRun,
} from "../../../compare/commands/command_comparison.ts";
import type { Document, Part } from "../../render/document.ts";
import type { ReportOptions } from "./elf_report.ts";
import { fileComparisonDocument } from "./file_comparison_view.ts";

/** Calls the commands base and cmp, as the configuration of bolt-wrapper does. */
export function commandComparisonDocument(comparison: CommandComparison, options: ReportOptions = {}): Document {
  const { before: base, after: cmp, equal, mismatches, folder } = comparison;
  const run = (label: string, { command, status, timedOut, seconds, kilobytes }: CommandRun) =>
    `${label} ${command[0]}: ${timedOut ? "timed out" : `exit status ${status}`}, ${
      seconds.toFixed(2)
    } s, ${kilobytes} KB`;
  const parts: Part[] = [
    { kind: "heading", text: equal ? "The two agree" : "The two do not agree" },
    { kind: "preformatted", lines: [run("base:", base), run("cmp: ", cmp)] },
    ...mismatches.flatMap((mismatch): Part[] => [
      { kind: "heading", text: `Mismatch: ${describeMismatch(mismatch, comparison)}` },
      ..."comparison" in mismatch ? fileComparisonDocument(mismatch.comparison, options) : [],
      ...mismatch.kind === "status" || mismatch.kind === "timeout"
        ? [...logEnd("base", base), ...logEnd("cmp", cmp)]
        : [],
    ]),
  ];
  return folder === null
    ? parts
    : [...parts, { kind: "paragraph", text: `Both logs and outputs are kept in ${folder}` }];
}

export function describeMismatch(mismatch: CommandMismatch, { before: base, after: cmp }: CommandComparison): string {
  switch (mismatch.kind) {
    case "timeout":
      return `${base.timedOut && cmp.timedOut ? "both" : base.timedOut ? "base" : "cmp"} timed out`;
    case "status":
      return `the exit statuses differ: ${base.status} from base, ${cmp.status} from cmp`;
    case "log":
      return "the logs differ";
    case "missing":
      return `${mismatch.path} is missing: only ${mismatch.writtenBy === "before" ? "base" : "cmp"} wrote it`;
    case "output":
      return `${mismatch.path} differs`;
  }
}

function logEnd(label: string, { logTail }: CommandRun): Part[] {
  if (logTail.length === 0) return [];
  return [{ kind: "preformatted", lines: [`The end of ${label}'s log:`, ...logTail.map((line) => `  ${line}`)] }];
}
