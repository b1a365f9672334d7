import { HotlensError, quoted, systemError } from "../../io/error.ts";
import { openInput, type Source, textOf } from "../../io/input.ts";
import { LineReader } from "../../io/line_reader.ts";
import { encodeText } from "../../io/text.ts";
import { Table } from "../../table/table.ts";
import type { ProcessOutcome } from "../commands/process.ts";

/** One call, or a sum of calls. A ratio is the second build's figure over the base's, and `null` if either is 0. */
export interface TimingRow {
  name: string;
  baseSeconds: number;
  cmpSeconds: number;
  timeRatio: number | null;
  baseKilobytes: number;
  cmpKilobytes: number;
  memoryRatio: number | null;
}

export interface TimingSummary {
  warnings: string[];
  calls: Table<TimingRow>;
  /** The sum of the times, and the highest peak of memory. */
  total: TimingRow;
  /** Geometric means of the calls' ratios, in which a short call weighs as much as a long one. */
  meanTimeRatio: number | null;
  meanMemoryRatio: number | null;
}

/** Appends a call's line. It goes in one write to a file opened for appending, so parallel calls cannot mix theirs. */
export function appendTiming(file: string, name: string, base: ProcessOutcome, cmp: ProcessOutcome): void {
  const figures = [base, cmp].flatMap(({ seconds, kilobytes }) => [seconds.toFixed(3), kilobytes]);
  const line = [name.replace(/[;\r\n]/g, encodeURIComponent), ...figures].join("; ") + "\n";
  try {
    Deno.writeFileSync(file, encodeText(line), { append: true });
  } catch (error) {
    throw systemError(error, "write", file);
  }
}

export async function summarizeTimings(sources: readonly Source[]): Promise<TimingSummary> {
  const warnings: string[] = [];
  const calls = new Table((await Array.fromAsync(sources, (source) => readTimings(source, warnings))).flat());
  const peak = (key: "baseKilobytes" | "cmpKilobytes") =>
    calls.toArray().reduce((max, row) => Math.max(max, row[key]), 0);
  const figures = [calls.sum("baseSeconds"), peak("baseKilobytes"), calls.sum("cmpSeconds"), peak("cmpKilobytes")];
  return {
    calls,
    warnings,
    total: timingRow("total", figures),
    meanTimeRatio: geometricMean(calls.map((row) => row.timeRatio)),
    meanMemoryRatio: geometricMean(calls.map((row) => row.memoryRatio)),
  };
}

async function readTimings(source: Source, warnings: string[]): Promise<TimingRow[]> {
  await using input = await openInput(source);
  const file = input.name;
  const bytes = await textOf(input, "the wrapper's timing log");
  warnings.push(...input.cutShortWarnings());
  const rows: TimingRow[] = [];
  for (const lines = new LineReader(bytes, file); lines.next();) {
    // LLVM's wrapper does not escape a `;` in the name, so the figures are counted from the end.
    const fields = lines.text().split(";");
    const figures = fields.splice(-4).map((field) => field.trim());
    if (fields.length === 0 || !figures.every((figure) => /^\d{1,15}(\.\d+)?$/.test(figure))) {
      throw lines.error(`expected "name; seconds; kilobytes; seconds; kilobytes", found ${quoted(lines.text())}`);
    }
    rows.push(timingRow(fields.join(";").trim(), figures.map(Number)));
  }
  if (rows.length === 0) throw new HotlensError("the timing log holds no calls", { file });
  return rows;
}

function timingRow(name: string, [baseSeconds, baseKilobytes, cmpSeconds, cmpKilobytes]: number[]): TimingRow {
  const ratio = (base: number, cmp: number) => base > 0 && cmp > 0 ? cmp / base : null;
  const timeRatio = ratio(baseSeconds, cmpSeconds);
  const memoryRatio = ratio(baseKilobytes, cmpKilobytes);
  return { name, baseSeconds, cmpSeconds, timeRatio, baseKilobytes, cmpKilobytes, memoryRatio };
}

function geometricMean(ratios: Table<number | null>): number | null {
  const known = ratios.filter((ratio) => ratio !== null);
  return known.length === 0 ? null : Math.exp(known.sum((ratio) => Math.log(ratio!)) / known.length);
}
