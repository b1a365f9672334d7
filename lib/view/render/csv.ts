import type { Rows } from "./document.ts";
import { escapeCsv } from "./escape.ts";
import { describe, fieldsOf, recordOf } from "./grid.ts";

/** Every field of every row, with numbers unrounded and names whole. An empty table still names its columns. */
export function renderCsv(table: Rows): string {
  const records = table.toArray().map(recordOf);
  const fields = records.length > 0 ? fieldsOf(records) : table.columns?.map(({ key }) => key) ?? [];
  if (fields.length === 0) return "";
  const lines = [fields, ...records.map((record) => fields.map((field) => record[field]))];
  return lines.map((values) => `${values.map(fieldOf).join(",")}\n`).join("");
}

function fieldOf(value: unknown): string {
  return typeof value === "number" || typeof value === "bigint" ? String(value) : escapeCsv(describe(value));
}
