import { HotlensError } from "../../../io/error.ts";
import type { RecordingFormat } from "../stream/detect.ts";
import {
  joinWords,
  NO_PID,
  type RecordingFacts,
  type RecordSink,
  type Sample,
  type TaskRecord,
} from "../stream/records.ts";
import { addTotals, type Aggregate, EventCounts, ObjectTotals, type Program } from "./aggregate.ts";
import { Locations } from "./locations.ts";
import { type Process, Processes } from "./processes.ts";
import { Resolver } from "./resolver.ts";
import { TraceCache } from "./trace_cache.ts";

const PIDS_SHOWN = 10;

export interface AggregateOptions {
  /** Takes only this process's samples; the others are tallied as a program that mapped nothing. */
  pid?: number;
  /** False leaves branch records aside. */
  branches?: boolean;
  /** Data accesses are kept if they lie less than this far from their instruction, which leaves out heap and stack. */
  dataReach?: number;
}

/** Sums the records of a recording in memory that grows with the code that ran, not with the time that it ran for. */
export class Aggregator implements RecordSink {
  readonly #file: string;
  readonly #pid: number | undefined;
  readonly #branches: boolean;
  readonly #dataReach: number;
  readonly #locations: Locations;
  readonly #processes: Processes;
  readonly #resolver: Resolver;
  readonly #traces: TraceCache;
  readonly #events: EventCounts[] = [];
  /** By event. */
  readonly #filteredOut: ObjectTotals[] = [];
  readonly #otherPids = new Set<number>();
  #hasTaken = false;
  #hasForks = false;

  constructor(file: string, { pid, branches = true, dataReach = 0 }: AggregateOptions) {
    this.#file = file;
    this.#pid = pid;
    this.#branches = branches;
    this.#dataReach = Math.min(dataReach, 2 ** 31);
    this.#locations = new Locations(file);
    this.#processes = new Processes(this.#locations);
    this.#resolver = new Resolver(this.#locations, this.#processes);
    this.#traces = new TraceCache(this.#locations, this.#resolver);
  }

  task(record: TaskRecord): void {
    this.#traces.flush();
    this.#hasForks ||= record.kind === "fork";
    this.#processes.apply(record);
  }

  sample(sample: Sample): void {
    const process = this.#processes.get(sample.pid);
    const counts = this.#events[sample.event] ??= new EventCounts();
    if (!this.#takes(process)) {
      if (this.#otherPids.size < PIDS_SHOWN) this.#otherPids.add(process.pid);
      const tally = { samples: 1, period: sample.period, branches: sample.branchCount };
      return addTotals((this.#filteredOut[sample.event] ??= new ObjectTotals()).of(this.#locations.unknown.id), tally);
    }
    this.#hasTaken = true;
    const tallies = process.tallies[sample.event] ??= new ObjectTotals();
    const location = this.#resolver.locateSample(process, sample);
    const tally = tallies.of(this.#locations.objectId(location));
    tally.samples++;
    tally.period += sample.period;
    if (sample.low !== 0 || sample.high !== 0) counts.samples.add(location, 0, 0, 1, sample.period);
    if (sample.dataLow !== 0 || sample.dataHigh !== 0) this.access(sample);
    if (sample.branchCount > 0 && this.#branches) this.#traces.add(sample, process, counts.traces, tallies);
  }

  /** Counts the data access of a sample, and nothing else of it. */
  access(sample: Sample): void {
    const process = this.#processes.get(sample.pid);
    const distance = joinWords(sample.dataLow, sample.dataHigh) - joinWords(sample.low, sample.high);
    if (Math.abs(distance) >= this.#dataReach || !this.#takes(process)) return;
    const { accesses } = this.#events[sample.event] ??= new EventCounts();
    accesses.add(this.#resolver.locateSample(process, sample), distance, 0, 1, 0);
  }

  finish(format: RecordingFormat, { events: names, buildIds, lost, warnings }: RecordingFacts): Aggregate {
    this.#traces.flush();
    const locations = this.#locations;
    const hasMappings = this.#processes.anyone.regions.length > 0;
    if (this.#pid !== undefined && !this.#hasTaken && this.#filteredOut.length > 0) {
      const others = [...this.#otherPids].map((pid) => pid === NO_PID ? "(none given)" : pid).join(", ");
      throw new HotlensError(`it has no samples of process ${this.#pid}; others that it has are ${others}`, {
        file: this.#file,
      });
    }
    const programs = this.#processes.finish();
    const isStray = ({ objects, tallies }: Program) =>
      objects.size === 0 && tallies.some((own) => own.has(locations.unknown.id));
    if (format === "script" && hasMappings && !this.#hasForks && programs.some(isStray)) {
      warnings.push(
        `${this.#file}: some samples are of tasks that have no mmap lines; ` +
          "if those are threads or children, add --show-task-events to perf script",
      );
    }
    programs.push({ objects: new Set(), tallies: this.#filteredOut });
    for (const object of locations.objects) object.buildId ??= buildIds.get(object.path);
    const events = names.map((name, index) => {
      const counts = this.#events[index] ?? new EventCounts();
      counts.name = name;
      for (const { tallies } of programs) tallies[index]?.forEach((tally) => addTotals(counts.total, tally));
      return counts;
    });
    return { file: this.#file, format, locations, events, programs, hasMappings, lost, warnings };
  }

  #takes(process: Process): boolean {
    return this.#pid === undefined || process.pid === this.#pid;
  }
}
