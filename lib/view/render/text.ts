import { type Document, type Line, type Part, type Span, spansOf } from "./document.ts";
import { escapeTerminal } from "./escape.ts";
import { type Cell, type Grid, gridOf } from "./grid.ts";
import { shortNames } from "./short_names.ts";
import { shortenText, textWidth } from "./shorten.ts";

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
const READABLE_NAME = 36;
const IMPLIED_COLUMNS = ["shareDelta", "before", "beforeBlock"];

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
    case "subpages":
      return [];
    case "preformatted":
      return part.lines;
  }
}

function paint(line: Line, { color }: TextOptions): string {
  return spansOf(line).map(({ text, style }) => {
    return color && style && text ? `\x1b[${ANSI[style]}m${escapeTerminal(text)}\x1b[0m` : escapeTerminal(text);
  }).join("");
}

function tableLines(grid: Grid, width: number | undefined): Line[] {
  const { columns, rows, footer } = width === undefined ? grid : withRoomForNames(grid, width);
  const header = columns.map(({ label }): Cell => ({ text: label, style: "dim" }));
  const escaped = (rows.length > 0 ? [header, ...rows] : [])
    .map((row) => row.map((cell) => ({ ...cell, text: escapeTerminal(cell.text) })));
  const allowed = columns.map(({ format }, i) =>
    Math.min(widest(escaped, i), format === "name" ? LONGEST_NAME : Infinity)
  );
  if (width !== undefined) squeeze(allowed, columns.map(({ numeric }) => !numeric), width);
  columns.forEach(({ format }, i) => {
    const cells = escaped.map((row) => row[i]);
    // A name that is as wide as its column has the room for a tag, should it need one.
    const isSqueezed = allowed[i] < widest(escaped, i);
    const texts = format === "name"
      ? shortNames(cells, isSqueezed ? allowed[i] : Math.max(allowed[i], LONGEST_NAME))
      : cells.map(({ text }) => shortenText(text, allowed[i]));
    cells.forEach((cell, row) => cell.text = texts[row]);
  });

  const widths = columns.map((_, i) => widest(escaped, i));
  const lines = escaped.map((row): Line =>
    row.flatMap((cell, i) => {
      const padding = " ".repeat(widths[i] - textWidth(cell.text));
      return columns[i].numeric ? [padding, cell, GAP] : [cell, padding, GAP];
    })
  );
  return footer ? [...lines, [{ text: footer, style: "dim" }]] : lines;
}

function widest(rows: readonly Cell[][], column: number): number {
  return rows.reduce((most, row) => Math.max(most, textWidth(row[column].text)), 0);
}

/** Leaves out the columns that the others imply, one by one, until the names can be read. */
function withRoomForNames(grid: Grid, width: number): Grid {
  const { columns, rows } = grid;
  if (!columns.some(({ format }) => format === "name") || !columns.some(({ key }) => key === "delta")) return grid;
  const needs = columns.map(({ label, numeric, format }, i) => {
    const most = numeric ? Infinity : format === "name" ? READABLE_NAME : NARROWEST;
    return Math.min(Math.max(label.length, widest(rows, i)), most) + GAP.length;
  });
  let excess = needs.reduce((sum, need) => sum + need, -GAP.length) - width;
  const dropped: number[] = [];
  for (const key of IMPLIED_COLUMNS) {
    const index = columns.findIndex((column) => column.key === key);
    if (index < 0 || excess <= 0) continue;
    dropped.push(index);
    excess -= needs[index];
  }
  if (dropped.length === 0) return grid;
  const isKept = (_: unknown, i: number) => !dropped.includes(i);
  const note = `A wider window also shows: ${dropped.map((i) => columns[i].label).join(", ")}.`;
  return {
    columns: columns.filter(isKept),
    rows: rows.map((row) => row.filter(isKept)),
    footer: `${grid.footer} ${note}`.trim(),
  };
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
