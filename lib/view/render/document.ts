import { formatAmount, formatCost, formatCostDelta, formatShareDelta } from "../../table/numbers.ts";
import type { Table } from "../../table/table.ts";

/** A run of text. Its style becomes a colour on a terminal and a class in HTML, and never carries meaning alone. */
export interface Span {
  text: string;
  style?: "bold" | "dim" | "worse" | "better" | "changed";
}

/** Raw text: the renderers escape it. */
export type Line = string | readonly (string | Span)[];

/** A table of any rows, as far as a renderer needs it. */
export type Rows = Pick<Table<unknown>, "length" | "columns" | "unit" | "note" | "toArray">;

/** `limit` rows are shown, with a count of the rest; 0 or no limit shows all. */
export interface TablePart {
  kind: "table";
  table: Rows;
  limit?: number;
}

/** A graph, which only some outputs can draw. Each form is made on demand. */
export interface Figure {
  kind: "figure";
  /** What stands in for the picture where there is only text. */
  text(width: number | undefined): readonly Line[];
  /** The picture, as it stands in HTML and as a file of its own. */
  svg(): Promise<{ inline: string; standalone: string }>;
  dot(): string;
}

/** One part of a display. */
export type Part =
  | { kind: "heading"; text: string }
  | { kind: "paragraph"; text: Line }
  | { kind: "warning"; text: string }
  | { kind: "list"; items: readonly Line[]; numbered?: boolean }
  | TablePart
  | Figure
  /** Lines whose columns must stay as they are. */
  | { kind: "preformatted"; lines: readonly Line[] };

/** What a value shows, said once for the terminal, Markdown and HTML. */
export type Document = readonly Part[];

/** The pieces of a line, each as a span. */
export function spansOf(line: Line): Span[] {
  return (typeof line === "string" ? [line] : line).map((piece) => typeof piece === "string" ? { text: piece } : piece);
}

/** More cost is worse, and less is better. */
export function styleOfDelta(delta: number | bigint): Span["style"] {
  return delta > 0 ? "worse" : delta < 0 ? "better" : undefined;
}

export function warningParts(warnings: Iterable<string>): Part[] {
  return Array.from(warnings, (text) => ({ kind: "warning", text }));
}

/** "200 → 250 instructions (+50, +25.0%)" */
export function changeLine(before: number, after: number, unit: string): (string | Span)[] {
  const delta = after - before;
  const relative = before > 0 && after > 0 ? `, ${formatShareDelta(delta / before)}` : "";
  const text = delta === 0 ? "no change" : formatCostDelta(delta, unit) + relative;
  return [`${formatCost(before, unit)} → ${formatAmount(after, unit)} (`, { text, style: styleOfDelta(delta) }, ")"];
}
