import { openInput, type Source } from "../../io/input.ts";
import { checkMappedOptions, PROGRESS_OPTIONS } from "../../io/options.ts";
import type { ProgressOptions } from "../../io/progress.ts";
import { Table } from "../../table/table.ts";
import { addTotals, type Aggregate, type Totals } from "./aggregate/aggregate.ts";
import type { RecordingFormat } from "./stream/detect.ts";

/** How much a recording has of one event. */
export interface RecordedEventRow {
  /** Its name, which the option `event` takes; empty if the text has none. */
  event: string;
  /** The number of samples. */
  samples: number;
  /** The sum of their periods; 0 if the recording has none. */
  period: number;
  /** The number of branch records. */
  branches: number;
}

/** How much of one event fell in one file. */
export interface RecordedFileRow extends RecordedEventRow {
  /** The path as it was recorded, or `[kernel]`, `[anonymous]` or `[unknown]`. */
  file: string;
  /** In hex. */
  buildId: string | null;
}

/** What a perf recording holds. */
export interface RecordingSummary {
  /** The form that it has. */
  format: RecordingFormat;
  /** Its events, those without samples too. */
  events: Table<RecordedEventRow>;
  /** A row for each event and file, the most samples first. */
  files: Table<RecordedFileRow>;
  /** Samples that the kernel could not store. */
  lost: number;
  /** What reading it had to say. */
  warnings: string[];
}

/**
 * Lists the events of a perf recording and the files that its samples fell in. It needs no binary.
 *
 * @example
 * ```ts
 * import { summarizeRecording } from "@hotlens/hotlens";
 *
 * const { events, files } = await summarizeRecording("examples/recordings/v1.perf.data");
 * console.log(events, files.top(3));
 * ```
 */
export async function summarizeRecording(source: Source, options: ProgressOptions = {}): Promise<RecordingSummary> {
  checkMappedOptions("summarizeRecording", options, PROGRESS_OPTIONS);
  const { readRecording } = await import("./read.ts");
  await using input = await openInput(source, options);
  const aggregate = await readRecording(input);
  const { format, lost, warnings } = aggregate;
  const events = aggregate.events.map(({ name, total }) => ({ event: name, ...total }))
    .filter(({ event, samples, branches }) => event !== "" || samples + branches > 0);
  const rank = ({ samples, branches }: Totals) => samples || branches;
  const files = fileRows(aggregate).sort((a, b) => rank(b) - rank(a));
  return { format, events: new Table(events, { rank }), files: new Table(files, { rank }), lost, warnings };
}

function fileRows({ groups, unwanted, places, events }: Aggregate): RecordedFileRow[] {
  const rows = new Map<string, RecordedFileRow>();
  for (const group of [...groups, unwanted]) {
    group.events.forEach(({ totals }, index) => {
      for (const [id, tally] of totals) {
        const file = places.modules[id].path || places.unknown.path;
        const buildId = places.modules[id].buildId ?? null;
        const key = `${index} ${buildId} ${file}`;
        if (rows.has(key)) addTotals(rows.get(key)!, tally);
        else rows.set(key, { event: events[index].name, file, buildId, ...tally });
      }
    });
  }
  return [...rows.values()];
}
