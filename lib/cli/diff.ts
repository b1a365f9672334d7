import { type Diff, diff } from "../api/diff.ts";
import { parseLimit, type Verdict } from "../diff/gate.ts";
import { quoted } from "../io/error.ts";
import { writeOutput } from "../io/output.ts";
import { loadRun } from "../run/load_run.ts";
import { renderCsv } from "../view/render/csv.ts";
import { renderMarkdown } from "../view/render/markdown.ts";
import { terminalWidth } from "../view/render/terminal_width.ts";
import { renderText } from "../view/render/text.ts";
import { diffReport, diffRows } from "../view/reports/diff_view.ts";
import { defineCommand } from "./framework/command.ts";
import { type Flags, UsageError } from "./framework/flags.ts";
import { printMessage, printWarnings, usesColor } from "./framework/terminal.ts";
import { matchersOf, RUN_FLAGS, runOptions } from "./run_flags.ts";

const DEFAULT_TOP = 20;

const FLAGS = {
  "before-profile": { type: "string", value: "FILE", repeatable: true, help: "a profile or recording of OLD" },
  "after-profile": { type: "string", value: "FILE", repeatable: true, help: "a profile or recording of NEW" },
  "by": {
    type: "string",
    value: "WHAT",
    choices: ["function", "block", "edge", "line", "source-function"],
    default: "function",
    help: "what a row is",
  },
  "top": { type: "integer", help: `how many rows; 0 for all (default: ${DEFAULT_TOP}, and 1000 in HTML)` },
  "format": {
    type: "string",
    value: "FORMAT",
    choices: ["text", "json", "csv", "markdown", "html"],
    default: "text",
    help: "how to write the result",
  },
  "output": { type: "string", value: "FILE", aliases: ["o"], default: "-", help: "where to write it" },
  "fail-above": {
    type: "string",
    value: "PERCENT",
    help: "exit 1 if the total grew by more, such as 2%, beyond noise",
  },
  "normalize": { type: "boolean", help: "rank by the change in share, for runs of different lengths" },
  "sampled": { type: "boolean", help: "the branch profiles are sampled, not exact" },
  "weight": { type: "string", value: "WHAT", choices: ["period", "samples"], help: "what a plain sample weighs" },
  "fold-identical": { type: "boolean", help: "make one row of functions with identical code" },
  ...RUN_FLAGS,
  "before-source": { type: "string", value: "DIR", help: "the sources of OLD" },
  "after-source": { type: "string", value: "DIR", help: "the sources of NEW" },
  "before-debug-file": { type: "string", value: "FILE", help: "separate debug information of OLD" },
  "after-debug-file": { type: "string", value: "FILE", help: "separate debug information of NEW" },
} as const;

export const command = defineCommand({
  usage: "OLD NEW --before-profile FILE --after-profile FILE [options]",
  description:
    "Shows what gained or lost cost between two builds. Several profiles of a side are repeats, and are averaged.",
  examples: [
    "hotlens diff v1 v2 --before-profile v1.fdata --after-profile v2.fdata",
    "hotlens diff v1 v2 --before-profile 1.data --after-profile 2.data --format html -o report.html",
    "hotlens diff v1 v2 --before-profile v1.fdata --after-profile v2.fdata --fail-above 2% --format markdown",
  ],
  positional: [2, 2],
  flags: FLAGS,
  async run(flags, [oldBinary, newBinary]) {
    for (const flag of ["before-profile", "after-profile"] as const) {
      if (flags[flag].length === 0) throw new UsageError(`--${flag} is needed`);
    }
    const limit = flags["fail-above"];
    if (limit !== undefined && parseLimit(limit) === undefined) {
      throw new UsageError(`--fail-above takes a percentage such as 2%, found ${quoted(limit)}`);
    }
    const load = (binary: string, side: "before" | "after") =>
      loadRun(binary, flags[`${side}-profile`], {
        ...runOptions(flags),
        sampled: flags.sampled,
        weight: flags.weight,
        sourceFolder: flags[`${side}-source`],
        debugFile: flags[`${side}-debug-file`],
      });
    const options = {
      matchers: await matchersOf(flags),
      normalize: flags.normalize,
      foldIdentical: flags["fold-identical"],
    };
    // Files are read on other threads, so both sides load at once. If both are wrong, the old one is reported.
    const loading = [load(oldBinary, "before"), load(newBinary, "after")];
    await Promise.allSettled(loading);
    const result = diff(await loading[0], await loading[1], options);
    const verdict = limit === undefined ? undefined : result.gate(limit);
    await writeOutput(flags.output, await render(result, flags, verdict));
    // A report on a terminal has just shown these.
    if (!(flags.format === "text" && flags.output === "-" && Deno.stdout.isTerminal())) {
      printWarnings(result.warnings);
      if (verdict?.failed) printMessage(verdict.text);
    }
    return verdict?.failed ? 1 : 0;
  },
});

async function render(
  result: Diff,
  { by, top, format, output }: Flags<typeof FLAGS>,
  verdict?: Verdict,
): Promise<string> {
  if (format === "html") return await (await import("../view/formats.ts")).toHtml(result, { by, top });
  top ??= DEFAULT_TOP;
  if (format === "markdown") return renderMarkdown(diffReport(result, { by, top }, verdict));
  if (format === "text") {
    const width = output === "-" && Deno.stdout.isTerminal() ? terminalWidth() : undefined;
    return renderText(diffReport(result, { by, top }, verdict), { color: usesColor(output), width });
  }
  const rows = diffRows(result, by, top).shown;
  if (format === "csv") return renderCsv(rows);
  const summary = result.summary();
  const warnings = [...summary.warnings, ...rows.note ? [rows.note] : []];
  const { unit, before, after } = by === "edge" ? result.comparison.edgeScale : summary;
  return JSON.stringify({ ...summary, unit, before, after, warnings, gate: verdict, rows }, null, 2) + "\n";
}
