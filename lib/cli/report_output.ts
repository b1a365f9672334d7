/** What `diff` and `report` share: the flags that shape a report, and writing it. */
import type { Diff } from "../api/diff.ts";
import type { Run } from "../api/run.ts";
import { writeOutput } from "../io/output.ts";
import type { Table } from "../table/table.ts";
import { renderCsv } from "../view/render/csv.ts";
import type { Document } from "../view/render/document.ts";
import { renderMarkdown } from "../view/render/markdown.ts";
import type { ViewOptions } from "../view/render/options.ts";
import { jsonText } from "../view/render/escape.ts";
import { terminalWidth } from "../view/render/terminal_width.ts";
import { renderText } from "../view/render/text.ts";
import { LEVEL_NAMES, type LevelName } from "../view/reports/levels.ts";
import type { Flags } from "./framework/flags.ts";
import { printWarnings, usesColor } from "./framework/terminal.ts";

const DEFAULT_TOP = 20;

export const REPORT_FLAGS = {
  "by": { type: "string", value: "WHAT", choices: LEVEL_NAMES, default: "function", help: "what a row is" },
  "top": { type: "integer", help: `how many rows; 0 for all (default: ${DEFAULT_TOP}, and 1000 in HTML)` },
  "format": {
    type: "string",
    value: "FORMAT",
    choices: ["text", "json", "csv", "markdown", "html", "svg", "folded"],
    default: "text",
    help: "how to write the result; svg is the flame graph, and folded its stacks as text",
  },
  "bottom-up": { type: "boolean", help: "start the flame graph from where the cost fell" },
  "output": { type: "string", value: "FILE", aliases: ["o"], default: "-", help: "where to write it" },
  "sampled": { type: "boolean", help: "the branch profiles are sampled, not exact" },
  "weight": { type: "string", value: "WHAT", choices: ["period", "samples"], help: "what a plain sample weighs" },
} as const;

/** A result in each of the forms that a report may take. */
export interface Reportable {
  readonly subject: Run | Diff;
  document(options: ViewOptions): Document;
  page(options: ViewOptions): Promise<Document>;
  rows(by: LevelName, top: number): Table<unknown>;
  /** All but the rows. It is asked for after them, as is `warnings`. */
  summary(by: LevelName): object;
  warnings(): string[];
}

/**
 * Says whether the report was for people and went to standard output. Warnings go to standard error, unless what is
 * printed has them already.
 */
export async function writeReport(result: Reportable, flags: Flags<typeof REPORT_FLAGS>): Promise<boolean> {
  await writeOutput(flags.output, await render(result, flags));
  const printed = flags.output === "-" ? flags.format : undefined;
  if (printed !== "markdown" && !(printed === "json" && Deno.stdout.isTerminal())) printWarnings(result.warnings());
  return printed === "text" || printed === "markdown";
}

async function render(
  result: Reportable,
  { by, top, format, output, "bottom-up": bottomUp }: Flags<typeof REPORT_FLAGS>,
): Promise<string> {
  if (format === "folded") return (await import("../api/to_folded.ts")).toFolded(result.subject);
  if (format === "svg") {
    return (await import("../view/flame/svg.ts")).drawFlame(result.subject.flame({ bottomUp })).standalone;
  }
  if (format === "html") {
    return await (await import("../view/page/page.ts")).renderPage(await result.page({ by, top }));
  }
  top ??= DEFAULT_TOP;
  if (format === "markdown") return renderMarkdown(result.document({ by, top }));
  if (format === "text") {
    const width = output === "-" && Deno.stdout.isTerminal() ? terminalWidth() : undefined;
    const document = result.document({ by, top }).filter(({ kind }) => kind !== "warning" || output !== "-");
    return renderText(document, { color: usesColor(output), width });
  }
  const rows = result.rows(by, top);
  if (format === "csv") return renderCsv(rows);
  const summary = result.summary(by);
  return jsonText({ ...summary, warnings: [...result.warnings(), ...rows.note ? [rows.note] : []], rows });
}
