/** What a page holds but does not show at first is compressed, so that the file stays small and opens at once. */
import { gzipSync } from "node:zlib";
import type { TablePart } from "../render/document.ts";
import { escapeHtml, escapeTerminal } from "../render/escape.ts";
import { htmlGridOf, nameWidth, sortValue } from "../render/html_table.ts";
import { shortName } from "../render/short_names.ts";

const ROWS_PER_PACK = 5000;
/** The level of gzip for rows, of which there may be a million. */
const FASTEST = 1;

/** An element that the browser does not look into, and that the page's `unpack` reads. */
export function pack(value: unknown, attribute: string, key = "", level = 8): string {
  const bytes = gzipSync(JSON.stringify(value), { level });
  return `<template ${attribute}="${escapeHtml(key)}">${bytes.toString("base64")}</template>\n`;
}

/**
 * The rows of a table from `start` on. A row is its link, its keywords, and then a text, a value and a style for each
 * cell. Names are long and come back often, so each is listed once, shortened and whole, and rows have its index.
 */
export function packRows({ table, limit, linkOf }: TablePart, start: number): string {
  const all = table.toArray().slice(start, limit || undefined);
  const { columns, unit } = table;
  const indexes = new Map<string, Map<string | undefined, number>>();
  let nameCount = 0;
  let html = "";
  for (let at = 0; at < all.length; at += ROWS_PER_PACK) {
    const some = all.slice(at, at + ROWS_PER_PACK);
    const grid = htmlGridOf({
      kind: "table",
      table: { columns, unit, length: some.length, note: undefined, toArray: () => some },
      linkOf,
    });
    const names: [short: string, whole: string][] = [];
    const rows = grid.rows.map((cells, index) => {
      const row: (string | number | undefined)[] = [grid.links?.[index]?.address, grid.links?.[index]?.keywords];
      cells.forEach((cell, i) => {
        const { numeric, format } = grid.columns[i];
        if (numeric) return row.push(cell.text, cell.value && sortValue(cell.value), cell.style);
        if (format !== "name") return row.push(escapeTerminal(cell.text), undefined, cell.style);
        const known = indexes.getOrInsertComputed(cell.text, () => new Map()).getOrInsertComputed(cell.identity, () => {
          names.push([escapeTerminal(shortName(cell, nameWidth(grid.columns))), escapeTerminal(cell.text)]);
          return nameCount++;
        });
        row.push(known, undefined, undefined);
      });
      return row;
    });
    html += pack({ names, rows }, "data-rows", "", FASTEST);
  }
  return html;
}
