import { withoutNoLine } from "../../symbols/printed_name.ts";
import {
  blockLabel,
  formatCompact,
  formatCost,
  formatCostDelta,
  formatCount,
  formatShare,
  formatShareDelta,
  isTime,
  plural,
} from "../../table/numbers.ts";
import { type Column, Table } from "../../table/table.ts";
import { type RowLink, type Span, styleOfDelta, type TablePart } from "./document.ts";

/** A table's rows as text, which is still to be escaped and laid out. */
export interface Grid {
  columns: GridColumn[];
  rows: Cell[][];
  /** By row, in a page. */
  links?: (RowLink | undefined)[];
  /** What stands under the rows: the unit, how many rows were left out, and the table's note. */
  footer: string;
}

export interface GridColumn extends Required<Column> {
  numeric: boolean;
}

export interface Cell extends Span {
  /** The number behind the text, for bars and sorting. */
  value?: number;
  /** For a function's name: its symbol, or else that name. */
  identity?: string;
}

/** The formats of the fields that keep their meaning when `map` has dropped a table's columns. */
const FORMAT_BY_KEY: [RegExp, Required<Column>["format"]][] = [
  [/^shareDelta$|ShareDelta$/, "shareDelta"],
  [/^delta$|Delta$/, "delta"],
  [/^share$|Share$/, "share"],
  [/^(name|symbol|function|value)$|(Name|Symbol)$/, "name"],
  [/^(line|column|offset|index|id)$|(Line|Offset)$/, "text"],
];

export function gridOf({ table, limit, mayBeLonger, linkOf }: TablePart): Grid {
  const records = table.toArray().slice(0, limit || undefined).map(recordOf);
  const columns = (table.columns ?? fieldsOf(records).map((key): Column => ({ key }))).map(({ key, label, format }) => {
    const values = records.map((record) => record[key]);
    format ??= FORMAT_BY_KEY.find(([pattern]) => pattern.test(key))?.[1] ?? "count";
    const isFigure = (value: unknown) => isNumber(value) || isInterval(key, value);
    const numeric = values.some(isFigure) && values.every((value) => isFigure(value) || (value ?? "") === "");
    return { key, label: label ?? key, format, numeric };
  });
  const rest = table.length - records.length;
  const footer = [
    table.length === 0 && !table.note && "No rows.",
    rest > 0 && `… and ${mayBeLonger ? "at least " : ""}${plural(rest, "more row")}.`,
    table.length > 0 && table.unit && table.unit !== "counts" && !isTime(table.unit) && `Counts are in ${table.unit}.`,
    records.some((record) => record.noise === true) && "~ marks a change that is within noise.",
    table.note,
  ];
  // A share falls whenever something else grows, so beside an absolute change it is no verdict, and has no colour.
  const hasDelta = columns.some(({ format }) => format === "delta");
  const rows = records.map((record) =>
    columns.map(({ key, format }) => {
      const value = record[key];
      if (isInterval(key, value)) return intervalCell(value, table.unit);
      if (format === "block") return blockCell(record, key);
      const cell = cellOf(value, format, table.unit);
      if (key === "name") return { ...cell, identity: identityOf(record) };
      // A row's `noise` is about its own cost, so it says nothing of the inclusive one.
      if (key === "inclusiveDelta") return { ...cell, style: undefined };
      if (record.noise === true && format === "delta") return { ...cell, text: `~${cell.text}`, style: "dim" as const };
      return hasDelta && format === "shareDelta" ? { ...cell, style: undefined } : cell;
    })
  );
  return {
    columns,
    rows,
    links: linkOf && records.map(linkOf),
    footer: footer.filter(Boolean).join(" "),
  };
}

/** A row as fields. An array's are its indexes, and anything else that is not a record has the one field `value`. */
export function recordOf(row: unknown): Record<string, unknown> {
  const isRecord = typeof row === "object" && row !== null && Object.keys(row).length > 0 && !ArrayBuffer.isView(row);
  return isRecord ? row as Record<string, unknown> : { value: row };
}

/** Every field that any of the records has, in order of first appearance. */
export function fieldsOf(records: readonly Record<string, unknown>[]): string[] {
  const fields = new Set<string>();
  for (const record of records) for (const field of Object.keys(record)) fields.add(field);
  return [...fields];
}

/** Any value on one line. */
export function describe(value: unknown, depth = 3): string {
  if (value === null || value === undefined) return "";
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object") return String(value);
  if (value instanceof Table) return plural(value.length, "row");
  if (value instanceof Date) return value.toJSON() ?? "";
  if (depth === 0) return "…";
  if (Symbol.iterator in value) {
    return Array.from(value as Iterable<unknown>, (item) => describe(item, depth - 1)).join(", ");
  }
  const prototype = Object.getPrototypeOf(value);
  if (prototype !== Object.prototype && prototype !== null) {
    return "name" in value && typeof value.name === "string" ? value.name : String(value);
  }
  return `{${Object.entries(value).map(([key, field]) => `${key}: ${describe(field, depth - 1)}`).join(", ")}}`;
}

function cellOf(value: unknown, format: Column["format"], unit: string | undefined): Cell {
  if (!isNumber(value)) return { text: describe(value) };
  const number = Number(value);
  switch (format) {
    case "cost":
      return { text: formatCost(value, unit), value: number };
    case "delta":
      return { text: formatCostDelta(value, unit), value: number, style: styleOfDelta(value) };
    case "shareDelta":
      return { text: formatShareDelta(number), value: number, style: styleOfDelta(value) };
    case "share":
      return { text: formatShare(number), value: number };
    case "text":
      return { text: String(value), value: number };
    default:
      return { text: formatCount(value), value: number };
  }
}

/** A row with a symbol, a place in the source or a stack is about a function. */
function identityOf(record: Record<string, unknown>): string | undefined {
  const identity = record.symbol ?? record.beforeSymbol ??
    ("location" in record || "stack" in record ? record.name : undefined);
  return typeof identity === "string" ? withoutNoLine(identity) : undefined;
}

/** A block has the label that it has in graphs and findings. One that is not in the new build goes by its old number. */
function blockCell(record: Record<string, unknown>, key: string): Cell {
  const isOld = key.startsWith("before") || !isNumber(record[key]);
  const block = record[key] ?? record[`before${key[0].toUpperCase()}${key.slice(1)}`];
  return isNumber(block) ? { text: blockLabel(Number(block), isOld), value: Number(block) } : { text: "" };
}

/** It sorts by the least that the change may be. */
function intervalCell([low, high]: [number, number], unit: string | undefined): Cell {
  const signed = (delta: number) => (delta > 0 ? "+" : "") + formatCompact(delta, unit);
  return { text: `${signed(low)} to ${signed(high)}`, value: low };
}

function isInterval(key: string, value: unknown): value is [number, number] {
  return key === "interval" && Array.isArray(value) && value.length === 2 && value.every(Number.isFinite);
}

function isNumber(value: unknown): value is number | bigint {
  return typeof value === "number" || typeof value === "bigint";
}
