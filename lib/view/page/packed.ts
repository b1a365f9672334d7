/** What a page holds but does not show at first is compressed, so that the file stays small and opens at once. */
import { gzipSync } from "node:zlib";
import type { TablePart } from "../render/document.ts";
import { escapeHtml, escapeTerminal } from "../render/escape.ts";
import type { Cell, Grid } from "../render/grid.ts";
import { htmlGridOf, nameWidth, sortValue } from "../render/html_table.ts";
import { shortName } from "../render/short_names.ts";

const ROWS_PER_PACK = 5000;
/** The cells of so many rows stay in the processor's cache, and are gone before the garbage collector would move them. */
const ROWS_PER_GRID = 100;
/** Levels of gzip. The faster is for rows, of which there may be a million. */
const THOROUGH = 8;
const FASTEST = 1;

/** An element that the browser does not look into, and that the page's `unpack` reads. */
export function pack(value: unknown, attribute: string, key = ""): string {
  return packJson(JSON.stringify(value), attribute, key, THOROUGH);
}

function packJson(json: string, attribute: string, key: string, level: number): string {
  return `<template ${attribute}="${escapeHtml(key)}">${gzipSync(json, { level }).toString("base64")}</template>\n`;
}

/** The rows of a table from `start` on. */
export function packRows({ table, limit, linkOf }: TablePart, start: number): string {
  const all = table.toArray().slice(start, limit || undefined);
  const { columns, unit } = table;
  const names = new ListedNames();
  let html = "";
  for (const packed of slices(all, ROWS_PER_PACK)) {
    const rows = Array.from(slices(packed, ROWS_PER_GRID), (some) => {
      const table = { columns, unit, length: some.length, note: undefined, toArray: () => some };
      return JSON.stringify(fieldsOf(htmlGridOf({ kind: "table", table, linkOf }), names)).slice(1, -1);
    });
    html += packJson(`{"names":${JSON.stringify(names.takeNew())},"rows":[${rows.join()}]}`, "data-rows", "", FASTEST);
  }
  return html;
}

function* slices<Item>(items: readonly Item[], length: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += length) yield items.slice(at, at + length);
}

/** A row is its link, its keywords, and then a text, a value and a style for each cell. */
function fieldsOf({ columns, rows, links }: Grid, names: ListedNames): (string | number | undefined)[][] {
  const width = nameWidth(columns);
  return rows.map((cells, index) => {
    const fields: (string | number | undefined)[] = [links?.[index]?.address, links?.[index]?.keywords];
    for (let i = 0; i < cells.length; i++) {
      const cell = cells[i];
      const { numeric, format } = columns[i];
      const value = cell.value && sortValue(cell.value);
      if (numeric) fields.push(cell.text, value, cell.style);
      else if (format === "name") fields.push(names.indexOf(cell, width), undefined, undefined);
      else fields.push(escapeTerminal(cell.text), value, cell.style);
    }
    return fields;
  });
}

/** Names are long and come back often, so each is listed once, shortened and whole, and rows have its index. */
class ListedNames {
  readonly #indexes = new Map<string, Map<string | undefined, number>>();
  readonly #new: [short: string, whole: string][] = [];
  #count = 0;

  indexOf(cell: Cell, width: number): number {
    return this.#indexes.getOrInsertComputed(cell.text, () => new Map()).getOrInsertComputed(cell.identity, () => {
      this.#new.push([escapeTerminal(shortName(cell, width)), escapeTerminal(cell.text)]);
      return this.#count++;
    });
  }

  /** Those that were listed since the last call. */
  takeNew(): [short: string, whole: string][] {
    return this.#new.splice(0);
  }
}
