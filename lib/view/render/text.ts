import { type Document, type Line, type Part, type Span, spansOf } from "./document.ts";
import { escapeTerminal } from "./escape.ts";
import { type Grid, gridOf } from "./grid.ts";
import { shortenName, shortenText, textWidth } from "./shorten.ts";

export interface TextOptions {
  color?: boolean;
  /** The terminal's columns. Without it, only very long names are shortened. */
  width?: number;
}

// Red against blue, which the common kinds of colour blindness keep apart.
const ANSI: Record<NonNullable<Span["style"]>, number> = { bold: 1, dim: 2, worse: 31, better: 94, changed: 33 };
const GAP = "  ";
const LONGEST_NAME = 100;
const NARROWEST = 16;

/** The text ends with a newline, unless the document is empty. */
export function renderText(document: Document, options: TextOptions = {}): string {
  let text = "";
  let previous: Part | undefined;
  for (const part of document) {
    const lines = linesOf(part, options);
    if (lines.length === 0) continue;
    const joined = previous?.kind === "heading" || (previous?.kind === "warning" && part.kind === "warning");
    if (previous && !joined) text += "\n";
    for (const line of lines) text += `${paint(line, options).trimEnd()}\n`;
    previous = part;
  }
  return text;
}

function linesOf(part: Part, options: TextOptions): readonly Line[] {
  switch (part.kind) {
    case "heading":
      return [[{ text: part.text, style: "bold" }]];
    case "paragraph":
      return [part.text];
    case "warning":
      return [[{ text: "warning:", style: "changed" }, ` ${part.text}`]];
    case "list": {
      const digits = String(part.items.length).length;
      return part.items.map((item, i) => [part.numbered ? `${i + 1}. `.padStart(digits + 2) : "- ", ...spansOf(item)]);
    }
    case "table":
      return tableLines(gridOf(part), options.width);
    case "figure":
      return part.text(options.width);
    case "preformatted":
      return part.lines;
  }
}

function paint(line: Line, { color }: TextOptions): string {
  return spansOf(line).map(({ text, style }) => {
    return color && style && text ? `\x1b[${ANSI[style]}m${escapeTerminal(text)}\x1b[0m` : escapeTerminal(text);
  }).join("");
}

function tableLines({ columns, rows, footer }: Grid, width: number | undefined): Line[] {
  const header = columns.map(({ label }): Span => ({ text: label, style: "dim" }));
  const escaped = (rows.length > 0 ? [header, ...rows] : [])
    .map((row) => row.map(({ text, style }) => ({ text: escapeTerminal(text), style })));
  const widest = (column: number) => escaped.reduce((most, row) => Math.max(most, textWidth(row[column].text)), 0);
  const allowed = columns.map(({ format }, i) => Math.min(widest(i), format === "name" ? LONGEST_NAME : Infinity));
  if (width !== undefined) squeeze(allowed, columns.map(({ numeric }) => !numeric), width);
  columns.forEach(({ format }, i) => {
    const shorten = format === "name" ? shortenName : shortenText;
    for (const row of escaped) row[i].text = shorten(row[i].text, allowed[i]);
  });

  const widths = columns.map((_, i) => widest(i));
  const lines = escaped.map((row): Line =>
    row.flatMap((cell, i) => {
      const padding = " ".repeat(widths[i] - textWidth(cell.text));
      return columns[i].numeric ? [padding, cell, GAP] : [cell, padding, GAP];
    })
  );
  return footer ? [...lines, [{ text: footer, style: "dim" }]] : lines;
}

/** Narrows the widest of the flexible columns until all fit, or until they would no longer be readable. */
function squeeze(widths: number[], flexible: boolean[], total: number): void {
  widths.forEach((width, i) => widths[i] = flexible[i] ? Math.min(width, Math.max(total, NARROWEST)) : width);
  let excess = widths.reduce((sum, width) => sum + width + GAP.length, -GAP.length) - total;
  for (; excess > 0; excess--) {
    const candidates = widths.map((width, i) => flexible[i] ? width : 0);
    const most = Math.max(...candidates);
    if (most <= NARROWEST) return;
    widths[candidates.indexOf(most)]--;
  }
}
