import type { Aggregate, RecordedEvent } from "../aggregate/aggregate.ts";
import { type EventChoice, isMemoryEvent } from "../aggregate/event_choice.ts";
import { formatTask, oneLine } from "../script/tasks.ts";
import {
  BRANCH_WORDS,
  FLAGS,
  FROM,
  hexWords,
  MISPREDICTED,
  PREDICTED,
  type Sample,
  type TaskRecord,
  TO,
} from "../stream/records.ts";
import { Spool } from "../stream/spool.ts";
import { type TaskChoice, TaskFilter } from "../stream/task_filter.ts";
import { formatPerftextHeader, type PerftextSectionName, SECTION_NAMES } from "./header.ts";
import type { PerftextSink } from "./reader.ts";

/**
 * Makes a PERFTEXT container of one event. It takes the records of a second reading: the first, which gave the
 * aggregate, found the build-ids and the events' names.
 */
export class PerftextWriter implements PerftextSink {
  readonly #events: readonly RecordedEvent[];
  readonly #chosen: ReadonlySet<number>;
  readonly #branches: boolean;
  readonly #filter: TaskFilter;
  readonly #sections: Record<PerftextSectionName, Spool> = {
    BUILDIDS: new Spool(),
    MMAP: new Spool(),
    MAIN: new Spool(),
    TASK: new Spool(),
    MEM: new Spool(),
  };
  /** The times are made up: they only keep the order of the records in MMAP and TASK. */
  #microseconds = 0;

  constructor({ events, places }: Aggregate, { parts, branches }: EventChoice, tasks: TaskChoice) {
    this.#events = events;
    this.#chosen = new Set(parts.map(({ index }) => index));
    this.#branches = branches;
    this.#filter = new TaskFilter(tasks);
    for (const { buildId, path, addressing } of places.modules) {
      if (buildId && addressing === "file") this.#sections.BUILDIDS.write(`${buildId} ${oneLine(path)}\n`);
    }
  }

  task(record: TaskRecord): void {
    this.#filter.apply(record);
    const time = (++this.#microseconds / 1e6).toFixed(6);
    const line = `perf ${column(record.tid, 5)} ${time}: ${formatTask(record)}\n`;
    this.#sections[record.kind === "map" ? "MMAP" : "TASK"].write(line);
  }

  sample(sample: Sample): void {
    this.access(sample);
    if (!this.#chosen.has(sample.event) || !this.#filter.takes(sample.pid, sample)) return;
    const { MMAP, MAIN, TASK } = this.#sections;
    const pid = column(sample.pid, 5);
    const fields = this.#branches
      ? formatBranches(sample)
      : `${this.#label(sample)} ${address(sample.low, sample.high)}`;
    MAIN.write(`${pid} ${fields}\n`);
    MMAP.write(`${pid}\n`);
    TASK.write(`${pid}\n`);
  }

  access(sample: Sample): void {
    if (!isMemoryEvent(this.#events[sample.event].name) || !this.#filter.takes(sample.pid, sample)) return;
    const addresses = `${address(sample.dataLow, sample.dataHigh)} ${address(sample.low, sample.high)}`;
    this.#sections.MEM.write(`${column(sample.pid, 5)} ${this.#label(sample)} ${addresses}\n`);
  }

  /** The container. A chunk's memory is reused for the next one. */
  *content(): Generator<string | Uint8Array> {
    yield formatPerftextHeader(this.#sections);
    for (const name of SECTION_NAMES) yield* this.#sections[name].chunks();
  }

  [Symbol.dispose](): void {
    for (const name of SECTION_NAMES) this.#sections[name][Symbol.dispose]();
  }

  #label({ event }: Sample): string {
    return `${this.#events[event].name.replace(/\s/g, "_") || "unknown"}:`;
  }
}

function address(low: number, high: number): string {
  return column(hexWords(low, high), 16);
}

function column(value: string | number, width: number): string {
  return String(value).padStart(width);
}

function formatBranches({ branches: words, branchStart, branchCount }: Sample): string {
  let text = "";
  for (let at = branchStart; at < branchStart + branchCount * BRANCH_WORDS; at += BRANCH_WORDS) {
    const from = hexWords(words[at + FROM], words[at + FROM + 1]);
    const to = hexWords(words[at + TO], words[at + TO + 1]);
    const flags = words[at + FLAGS];
    text += ` 0x${from}/0x${to}/${flags & MISPREDICTED ? "M" : flags & PREDICTED ? "P" : "-"}/-/-/0/ `;
  }
  return text;
}
