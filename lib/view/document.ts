import type { Table } from "../table/table.ts";

/** A run of text. Its style becomes a colour on a terminal and a class in HTML, and never carries meaning alone. */
export interface Span {
  text: string;
  style?: "bold" | "dim" | "worse" | "better" | "changed";
}

/** Raw text: the renderers escape it. */
export type Line = string | readonly (string | Span)[];

/** One part of a display. */
export type Part =
  | { kind: "heading"; text: string }
  | { kind: "paragraph"; text: Line }
  | { kind: "warning"; text: string }
  | { kind: "list"; items: readonly Line[]; numbered?: boolean }
  /** `limit` rows are shown, with a count of the rest; 0 shows all. */
  | { kind: "table"; table: Table<unknown>; limit?: number }
  /** Lines whose columns must stay as they are. */
  | { kind: "preformatted"; lines: readonly Line[] };

/** What a value shows, said once for the terminal, Markdown and HTML. */
export type Document = readonly Part[];
