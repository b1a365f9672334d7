import { addTally, type Aggregate, EventCounts, Tallies } from "./aggregate.ts";
import type { RecordingFormat } from "./detect.ts";
import { Locations, NO_END } from "./locations.ts";
import { type Process, Processes } from "./processes.ts";
import {
  BRANCH_WORDS,
  FLAGS,
  FROM,
  isKernelAddress,
  joinWords,
  MISPREDICTED,
  type RecordingFacts,
  type RecordSink,
  type Sample,
  type TaskRecord,
  TO,
} from "./records.ts";
import { Resolver } from "./resolver.ts";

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
  readonly #events: EventCounts[] = [];
  /** By event. */
  readonly #filteredOut: Tallies[] = [];

  constructor(file: string, { pid, branches = true, dataReach = 0 }: AggregateOptions) {
    this.#file = file;
    this.#pid = pid;
    this.#branches = branches;
    this.#dataReach = Math.min(dataReach, 2 ** 31);
    this.#locations = new Locations(file);
    this.#processes = new Processes(this.#locations);
    this.#resolver = new Resolver(this.#locations, this.#processes);
  }

  task(record: TaskRecord): void {
    this.#processes.apply(record);
  }

  sample(sample: Sample): void {
    const process = this.#processes.get(sample.pid), counts = this.#events[sample.event] ??= new EventCounts();
    if (!this.#takes(process)) {
      const tally = { samples: 1, period: sample.period, branches: sample.branchCount };
      return addTally((this.#filteredOut[sample.event] ??= new Tallies()).of(this.#locations.unknown.id), tally);
    }
    const tallies = process.tallies[sample.event] ??= new Tallies();
    const location = this.#resolver.locateSample(process, sample);
    const tally = tallies.of(this.#locations.objectId(location));
    tally.samples++;
    tally.period += sample.period;
    if (sample.low !== 0 || sample.high !== 0) counts.samples.add(location, 0, 0, 1, sample.period);
    if (sample.dataLow !== 0 || sample.dataHigh !== 0) this.access(sample);
    if (sample.branchCount > 0 && this.#branches) this.#addBranches(sample, process, counts, tallies);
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
    const locations = this.#locations, hasMappings = this.#processes.anyone.regions.length > 0;
    const programs = [...this.#processes.finish(), { objects: new Set<number>(), tallies: this.#filteredOut }];
    for (const object of locations.objects) object.buildId ??= buildIds.get(object.path);
    const events = names.map((name, index) => {
      const counts = this.#events[index] ?? new EventCounts();
      counts.name = name;
      for (const { tallies } of programs) tallies[index]?.forEach((tally) => addTally(counts.total, tally));
      return counts;
    });
    return { file: this.#file, format, locations, events, programs, hasMappings, lost, warnings };
  }

  #takes(process: Process): boolean {
    return this.#pid === undefined || process.pid === this.#pid;
  }

  /** Each branch gives a trace, which runs from its target to the source of the next newer branch. */
  #addBranches(sample: Sample, process: Process, { traces }: EventCounts, tallies: Tallies): void {
    const words = sample.branches, stop = sample.branchStart + sample.branchCount * BRANCH_WORDS;
    const resolver = this.#resolver, locations = this.#locations;
    // Neighbouring branches mostly land in one object, so they are tallied a stretch at a time.
    let end = NO_END, object = locations.unknown.id, stretch = 0;
    for (let at = sample.branchStart; at < stop; at += BRANCH_WORDS) {
      const fromLow = words[at + FROM], fromHigh = words[at + FROM + 1];
      const toLow = words[at + TO], toHigh = words[at + TO + 1];
      // An interrupt comes back to where it struck, so without its branches the neighbours join up again.
      if (isKernelAddress(fromHigh | toHigh)) {
        tallies.of(locations.kernel.id).branches++;
        continue;
      }
      // The processor had not filled this entry yet.
      if ((fromLow | fromHigh | toLow | toHigh) === 0) {
        tallies.of(locations.unknown.id).branches++;
        continue;
      }
      const from = resolver.locate(fromLow, fromHigh, process, sample);
      const to = resolver.locate(toLow, toHigh, process, sample);
      traces.add(from, to, end, 1, words[at + FLAGS] & MISPREDICTED);
      end = from;
      const target = locations.objectId(to);
      if (target !== object) {
        if (stretch > 0) tallies.of(object).branches += stretch;
        object = target;
        stretch = 0;
      }
      stretch++;
    }
    if (stretch > 0) tallies.of(object).branches += stretch;
  }
}
