import { formatAmount, formatCost, formatCostDelta, formatShareDelta } from "../../table/numbers.ts";
import type { Table } from "../../table/table.ts";
import { shortName } from "./short_names.ts";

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
  /** Whether the table's length is only the least that it may be. */
  mayBeLonger?: boolean;
  /** Only in a page. */
  linkOf?(row: unknown): RowLink | undefined;
}

export interface RowLink {
  /** Of the subpage that the row leads to. */
  address: string;
  /** What a search finds the row by, beside its cells. */
  keywords?: string;
}

/** The parts of a page that show one at a time, in its place, when a link leads to them. */
export interface Subpages {
  kind: "subpages";
  /** The most important first: a page takes as many as it has room for, up to `most`. */
  pages: Iterable<{ address: string; document(): Document }>;
  most: number;
  /** What the page says if it took only `count`. */
  leftOut(count: number): string;
}

/** A graph, which only some outputs can draw. Each form is made on demand. */
export interface Figure {
  kind: "figure";
  /** What stands in for the picture where there is only text. */
  text(width: number | undefined): readonly Line[];
  /** The picture, as it stands in HTML and as a file of its own. */
  svg(): Promise<{ inline: string; standalone: string }>;
  /** The picture before its layout, as plain data, for a page to finish when it is asked for. */
  scene?(): object;
  dot(): string;
}

/** One part of a display. */
export type Part =
  /** `whole` is the name that the text is short for. */
  | { kind: "heading"; text: string; whole?: string }
  | { kind: "paragraph"; text: Line }
  | { kind: "warning"; text: string }
  /** `links` are the addresses of the subpages that the items lead to. */
  | { kind: "list"; items: readonly Line[]; numbered?: boolean; links?: readonly (string | undefined)[] }
  | TablePart
  | Figure
  | Subpages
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

const LONGEST_HEADING = 110;

export function functionHeading({ name, symbol }: { name: string; symbol: string | null }): Part {
  const text = shortFunctionName(name, symbol);
  return { kind: "heading", text, whole: text === name ? undefined : name };
}

/** For a heading or a sentence. */
export function shortFunctionName(name: string, symbol: string | null): string {
  return shortName({ text: name, identity: symbol ?? name }, LONGEST_HEADING);
}

export function warningParts(warnings: Iterable<string>): Part[] {
  return Array.from(warnings, (text) => ({ kind: "warning", text }));
}

/** "200 → 250 instructions (+50, +25.0%)". A change within `noise` has no colour. */
export function changeLine(before: number, after: number, unit: string, noise = false): (string | Span)[] {
  const delta = after - before;
  const relative = before > 0 && after > 0 ? `, ${formatShareDelta(delta / before)}` : "";
  const text = delta === 0 ? "no change" : formatCostDelta(delta, unit) + relative;
  const style = noise ? undefined : styleOfDelta(delta);
  return [`${formatCost(before, unit)} → ${formatAmount(after, unit)} (`, { text, style }, ")"];
}
