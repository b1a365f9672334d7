import type { TimingRow, TimingSummary } from "../../../compare/bolt/timings.ts";
import { plural } from "../../../table/numbers.ts";
import { Table } from "../../../table/table.ts";
import type { Document } from "../../render/document.ts";

/** The totals, then the `top` calls whose time changed by the most seconds; 0 shows all. */
export function timingsDocument(
  { calls, total, meanTimeRatio, meanMemoryRatio }: TimingSummary,
  top: number,
): Document {
  const ranked = calls.top(0, (row) => row.cmpSeconds - row.baseSeconds);
  const seconds = `${total.baseSeconds.toFixed(2)} s -> ${total.cmpSeconds.toFixed(2)} s`;
  const kilobytes = `${total.baseKilobytes} KB -> ${total.cmpKilobytes} KB`;
  const lines = [
    `time:   geometric mean ${ratio(meanTimeRatio)}; in total ${ratio(total.timeRatio)} (${seconds})`,
    `memory: geometric mean ${ratio(meanMemoryRatio)}; highest peak ${ratio(total.memoryRatio)} (${kilobytes})`,
  ];
  return [
    { kind: "heading", text: `Ratios of cmp to base over ${plural(calls.length, "call")}` },
    { kind: "preformatted", lines },
    { kind: "table", table: new Table(ranked.map(shownRow)), limit: top },
  ];
}

function shownRow(row: TimingRow): Record<string, string | number> {
  return {
    "output": row.name,
    "base s": row.baseSeconds.toFixed(2),
    "cmp s": row.cmpSeconds.toFixed(2),
    "time": ratio(row.timeRatio),
    "base KB": row.baseKilobytes,
    "cmp KB": row.cmpKilobytes,
    "memory": ratio(row.memoryRatio),
  };
}

function ratio(value: number | null): string {
  return value === null ? "unknown" : `${value.toFixed(3)}x`;
}
