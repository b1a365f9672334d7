import { HotlensError } from "../io/error.ts";
import { Table } from "../table/table.ts";
import "./displays.ts";
import { renderCsv } from "./render/csv.ts";
import { documentOf, type Medium, View } from "./render/display.ts";
import type { Document, Figure } from "./render/document.ts";
import { renderPage } from "./page/page.ts";
import { renderMarkdown } from "./render/markdown.ts";
import { checkViewOptions, type ViewOptions } from "./render/options.ts";

/**
 * The value, displayed in a notebook or the REPL with options: more rows of a table, or another part of a graph.
 *
 * @example
 * ```ts
 * import { loadRun, view } from "@hotlens/hotlens";
 *
 * const run = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * console.log(view(run.function("run_vm"), { focus: "b2", maxBlocks: 3 }));
 * ```
 */
export function view(value: object, options: ViewOptions = {}): object {
  required("view", value, options, "display");
  return new View(tableOf(value) ?? value, options);
}

/**
 * A table as CSV: every field of every row, with numbers unrounded. Takes a table, a list of rows, or a value that
 * lists functions or blocks. Text that a spreadsheet would run as a formula gets a leading apostrophe.
 *
 * @example
 * ```ts
 * import { Table, toCsv } from "@hotlens/hotlens";
 *
 * console.log(toCsv(new Table([{ name: "parse", delta: -70 }])));
 * ```
 */
export function toCsv(value: object): string {
  const lists = value as { functions?: () => unknown; blocks?: () => unknown } | undefined;
  const list = [lists?.functions, lists?.blocks].find((method) => typeof method === "function");
  const table = tableOf(list ? list.call(value) : value) ??
    documentOf(value)?.find((part) => part.kind === "table")?.table;
  if (!table) throw unrenderable("toCsv", "a table", value);
  return renderCsv(table);
}

/**
 * A table, a list of rows or anything that hotlens displays, as Markdown. A table keeps all its rows, unless `top`
 * says otherwise.
 *
 * @example
 * ```ts
 * import { Table, toMarkdown } from "@hotlens/hotlens";
 *
 * console.log(toMarkdown(new Table([{ name: "parse", delta: -70 }])));
 * ```
 */
export function toMarkdown(value: object, options: ViewOptions = {}): string {
  return renderMarkdown(required("toMarkdown", value, tableOf(value) ? { top: 0, ...options } : options, "display"));
}

/**
 * A table, a list of rows or anything that hotlens displays, as one page that needs no network. Its tables can be
 * sorted and searched. The page of a diff or a run also has the graphs of its top functions.
 *
 * @example
 * ```ts
 * import { loadRun, toHtml } from "@hotlens/hotlens";
 *
 * const run = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * await Deno.writeTextFile(await Deno.makeTempFile({ suffix: ".html" }), await toHtml(run));
 * ```
 */
export async function toHtml(value: object, options: ViewOptions = {}): Promise<string> {
  return await renderPage(required("toHtml", value, tableOf(value) ? { top: 0, ...options } : options, "page"));
}

/**
 * The control-flow graph of a function of a binary, a run or a diff, as an SVG file. A diff's has both sides. Or a
 * flame graph, which zooms and searches when a browser opens it.
 *
 * @example
 * ```ts
 * import { loadRun, toSvg } from "@hotlens/hotlens";
 *
 * const run = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * await Deno.writeTextFile(await Deno.makeTempFile({ suffix: ".svg" }), await toSvg(run.function("run_vm")));
 * ```
 */
export async function toSvg(value: object, options: ViewOptions = {}): Promise<string> {
  return (await figureIn("toSvg", value, options).svg()).standalone;
}

/**
 * The graph that `toSvg` draws, in Graphviz's language.
 *
 * @example
 * ```ts
 * import { loadBinary, toDot } from "@hotlens/hotlens";
 *
 * console.log(toDot((await loadBinary("examples/demo/v2")).function("slot_of")));
 * ```
 */
export function toDot(value: object, options: ViewOptions = {}): string {
  return figureIn("toDot", value, options).dot();
}

function tableOf(value: unknown): Table<unknown> | undefined {
  return value instanceof Table ? value : Array.isArray(value) ? new Table(value) : undefined;
}

function required(caller: string, value: unknown, options: ViewOptions, medium: Medium): Document {
  const document = documentOf(tableOf(value) ?? value, checkViewOptions(options), medium);
  if (!document) throw unrenderable(caller, "a table or a value that hotlens displays", value);
  return document;
}

function figureIn(caller: string, value: unknown, options: ViewOptions): Figure {
  const figure = documentOf(value, checkViewOptions(options))?.find((part) => part.kind === "figure");
  if (!figure) throw unrenderable(caller, 'one function, such as run.function("main"), or a flame graph', value);
  return figure;
}

function unrenderable(caller: string, expected: string, value: unknown): HotlensError {
  const found = value instanceof Promise ? "a promise: await it first" : value?.constructor?.name ?? String(value);
  return new HotlensError(`${caller}() takes ${expected}, found ${found}`);
}
