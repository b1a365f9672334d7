import { type Document, type Line, type Part, spansOf } from "./document.ts";
import { escapeMarkdown, escapeTerminal } from "./escape.ts";
import { type Grid, gridOf } from "./grid.ts";
import { shortNames } from "./short_names.ts";

const LONGEST_NAME = 100;

/** GitHub's flavour, for comments on pull requests. */
export function renderMarkdown(document: Document): string {
  return document.map(blockOf).filter(Boolean).map((block) => `${block}\n`).join("\n");
}

function blockOf(part: Part): string {
  switch (part.kind) {
    case "heading":
      return `### ${escapeMarkdown(part.text)}`;
    case "paragraph":
      return runningText(part.text);
    case "warning":
      return `> **Warning:** ${escapeMarkdown(part.text)}`;
    case "list":
      return part.items.map((item, i) => `${part.numbered ? `${i + 1}.` : "-"} ${runningText(item)}`).join("\n");
    case "table":
      return tableOf(gridOf(part));
    case "figure":
      return fenced(part.text(undefined));
    case "subpages":
      return "";
    case "preformatted":
      return fenced(part.lines);
  }
}

function runningText(line: Line): string {
  const text = spansOf(line).map(({ text, style }) => {
    const escaped = escapeMarkdown(text);
    return style === "bold" ? escaped.replace(/\S(.*\S)?/, "**$&**") : escaped;
  }).join("");
  // At the start of a line, these would open a list or a block of code.
  return text.trimStart().replace(/^(\d+)([.)] )/, "$1\\$2").replace(/^[-+](?=[- ]|$)/, "\\$&");
}

function tableOf({ columns, rows, footer }: Grid): string {
  const names = columns.map(({ format }, i) =>
    format === "name" && shortNames(rows.map((row) => row[i]), LONGEST_NAME)
  );
  const cells = [
    columns.map(({ label }) => escapeMarkdown(label)),
    columns.map(({ numeric }) => numeric ? "---:" : "---"),
    ...rows.map((row, index) => row.map(({ text }, i) => escapeMarkdown(names[i] ? names[i][index] : text))),
  ];
  const table = rows.length > 0 && cells.map((row) => `| ${row.join(" | ")} |`).join("\n");
  return [table, escapeMarkdown(footer)].filter(Boolean).join("\n\n");
}

function fenced(lines: readonly Line[]): string {
  if (lines.length === 0) return "";
  const body = lines.map((line) => spansOf(line).map(({ text }) => escapeTerminal(text)).join("").trimEnd()).join("\n");
  const fence = "`".repeat((body.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), 3));
  return `${fence}text\n${body}\n${fence}`;
}
