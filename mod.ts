/**
 * hotlens: where did the time move between two builds, why, and how do I carry my profile across?
 *
 * @module
 */
export { type ErrorPlace, HotlensError } from "./lib/io/error.ts";
export { type Column, type Group, type RowKey, Table, type TableOptions } from "./lib/table/table.ts";
export * from "./lib/api/sample.ts";
export * from "./lib/api/instr.ts";
export * from "./lib/api/symbols.ts";
export * from "./lib/api/perf.ts";
export * from "./lib/api/compare.ts";
