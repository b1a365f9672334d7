import { HotlensError } from "../io/error.ts";
import { Table } from "../table/table.ts";
import { renderCsv } from "./csv.ts";
import { documentOf } from "./display.ts";
import type { Document } from "./document.ts";
import { renderHtml } from "./html.ts";
import { renderMarkdown } from "./markdown.ts";

/**
 * A table as CSV: every field of every row, with numbers unrounded. Takes a table, a list of rows, or a value whose
 * `functions()` is a table. Text that a spreadsheet would run as a formula gets a leading apostrophe.
 *
 * @example
 * ```ts
 * import { Table, toCsv } from "@hotlens/hotlens";
 *
 * console.log(toCsv(new Table([{ name: "parse", delta: -70 }])));
 * ```
 */
export function toCsv(value: object): string {
  const rows = "functions" in Object(value) ? (value as { functions(): unknown }).functions() : value;
  const table = tableOf(rows) ?? documentOf(value)?.find((part) => part.kind === "table")?.table;
  if (!table) throw unrenderable("toCsv", "a table", value);
  return renderCsv(table);
}

/**
 * A table, a list of rows or anything that hotlens displays, as Markdown. A table keeps all its rows.
 *
 * @example
 * ```ts
 * import { Table, toMarkdown } from "@hotlens/hotlens";
 *
 * console.log(toMarkdown(new Table([{ name: "parse", delta: -70 }])));
 * ```
 */
export function toMarkdown(value: object): string {
  return renderMarkdown(wholeDocument("toMarkdown", value));
}

/**
 * A table, a list of rows or anything that hotlens displays, as HTML that needs no network.
 *
 * @example
 * ```ts
 * import { Table, toHtml } from "@hotlens/hotlens";
 *
 * console.log(await toHtml(new Table([{ name: "parse", delta: -70 }])));
 * ```
 */
export async function toHtml(value: object): Promise<string> {
  return await renderHtml(wholeDocument("toHtml", value));
}

function tableOf(value: unknown): Table<unknown> | undefined {
  return value instanceof Table ? value : Array.isArray(value) ? new Table(value) : undefined;
}

function wholeDocument(caller: string, value: unknown): Document {
  const table = tableOf(value);
  const document = table ? [{ kind: "table", table } as const] : documentOf(value);
  if (!document) throw unrenderable(caller, "a table or a value that hotlens displays", value);
  return document;
}

function unrenderable(caller: string, expected: string, value: unknown): HotlensError {
  const found = value instanceof Promise ? "a promise: await it first" : value?.constructor?.name ?? String(value);
  return new HotlensError(`${caller}() takes ${expected}, found ${found}`);
}
