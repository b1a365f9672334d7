import type { Host } from "../../../observation/observation.ts";
import { Places } from "../../../observation/places.ts";
import type { OpenUnwinder } from "../../../observation/unwinder.ts";
import type { RecordingFormat } from "../stream/detect.ts";
import {
  type ContextSwitch,
  joinWords,
  type RecordingFacts,
  type RecordSink,
  type Sample,
  type TaskRecord,
  TO,
} from "../stream/records.ts";
import { type TaskChoice, TaskFilter } from "../stream/task_filter.ts";
import { addTotals, type Aggregate, CountedGroup, recordedEvents } from "./aggregate.ts";
import { Blocking } from "./blocking.ts";
import { Processes } from "./processes.ts";
import { Resolver } from "./resolver.ts";
import { StackCollector } from "./stack_collector.ts";
import { TraceCache } from "./trace_cache.ts";

/** The name under which perf lists the kernel's build-id. */
const KERNEL_PATH = "[kernel.kallsyms]";

const SKYLAKE_DEPTH = 32;

export interface AggregateOptions extends TaskChoice {
  /** False leaves branch records aside. */
  branches?: boolean;
  /** Data accesses are kept if they lie less than this far from their instruction, which leaves out heap and stack. */
  dataReach?: number;
  /** False leaves `traceShares` empty, which saves a sixth of the time where traces are only counted. */
  sharesPeriods?: boolean;
  /** The samples after so many are left out. */
  maxSamples?: number;
  /**
   * Leaves out the two newest branches of every sample once one has had 32, as perf2bolt does on BOLT's output: Skylake
   * may repeat them.
   */
  distrustsNewest?: boolean;
  /** Call stacks are kept only if there is one. */
  openUnwinder?: OpenUnwinder;
}

/** Sums the records of a recording in memory that grows with the code that ran, not with the time that it ran for. */
export class Aggregator implements RecordSink {
  readonly takesStacks: boolean;
  readonly #file: string;
  readonly #filter: TaskFilter;
  readonly #branches: boolean;
  readonly #dataReach: number;
  readonly #places: Places;
  readonly #processes: Processes;
  readonly #resolver: Resolver;
  readonly #traces: TraceCache;
  readonly #stacks: StackCollector;
  readonly #openUnwinder: OpenUnwinder | undefined;
  readonly #unwanted = new CountedGroup(undefined);
  readonly #host: Host = {};
  readonly #distrustsNewest: boolean;
  /** Nothing where only some tasks are asked for: the others' work would be taken for their waiting. */
  readonly #blocking: Blocking | undefined;
  #hasForks = false;
  #samplesLeft: number;
  #distrusted = 0;

  constructor(file: string, options: AggregateOptions) {
    this.#file = file;
    this.#filter = new TaskFilter(options);
    this.#blocking = (options.pid ?? options.process ?? options.thread) === undefined ? new Blocking() : undefined;
    this.#branches = options.branches ?? true;
    this.#dataReach = Math.min(options.dataReach ?? 0, 2 ** 31);
    this.#distrustsNewest = options.distrustsNewest ?? false;
    this.#samplesLeft = options.maxSamples ?? Infinity;
    this.#places = new Places(file);
    this.#processes = new Processes(this.#places);
    this.#resolver = new Resolver(this.#places, this.#processes);
    this.#traces = new TraceCache(this.#places, this.#resolver, options.sharesPeriods ?? true);
    this.#stacks = new StackCollector(this.#resolver);
    this.#openUnwinder = options.openUnwinder;
    this.takesStacks = options.openUnwinder !== undefined;
  }

  async expectCopies({ buildIds, kernelRelease }: RecordingFacts): Promise<void> {
    this.#stacks.unwinder = await this.#openUnwinder?.({ recording: this.#file, buildIds, host: { kernelRelease } });
  }

  task(record: TaskRecord): void {
    this.#traces.flush();
    this.#hasForks ||= record.kind === "fork";
    this.#blocking?.task(record);
    this.#filter.apply(record);
    this.#processes.apply(record);
    if (record.kind !== "map" || !record.path.startsWith(KERNEL_PATH)) return;
    // The path ends in the name of a symbol, whose address stands in place of the offset.
    this.#host.kernelAnchor = { symbol: record.path.slice(KERNEL_PATH.length) || "_text", offset: record.fileOffset };
    this.#places.kernel.buildId = record.buildId;
  }

  contextSwitch(record: ContextSwitch): void {
    this.#blocking?.apply(record, this.#processes.groupOf(this.#processes.get(record.pid)));
  }

  sample(sample: Sample): void {
    if (this.#samplesLeft-- <= 0) return;
    const process = this.#processes.get(sample.pid);
    if (!this.#filter.takes(process.pid, sample)) {
      const totals = { samples: 1, period: sample.period, branches: sample.branchCount };
      return addTotals(this.#unwanted.of(sample.event).totals.of(this.#places.unknown.id), totals);
    }
    if (sample.low === 0 && sample.high === 0 && sample.branchCount > 0 && sample.period > 0) {
      // Text may lack the address. No branch was taken between the newest one's target and that.
      sample.low = sample.branches[sample.branchStart + TO];
      sample.high = sample.branches[sample.branchStart + TO + 1];
    }
    const place = this.#resolver.locateSample(process, sample);
    const counts = this.#processes.groupOf(process).of(sample.event);
    const totals = counts.totals.of(this.#places.moduleId(place));
    totals.samples++;
    totals.period += sample.period;
    if (sample.low !== 0 || sample.high !== 0) counts.samples.add(place, 0, 0, 1, sample.period);
    this.#blocking?.sampled(sample.tid);
    if (sample.stack.size > 0) {
      const places = this.#stacks.add(sample, process, place, counts);
      this.#blocking?.noteStack(sample.tid, { event: sample.event, places, origin: sample.stack.origin });
    }
    if (sample.dataLow !== 0 || sample.dataHigh !== 0) this.access(sample);
    if (this.#distrustsNewest && sample.branchCount === SKYLAKE_DEPTH) this.#distrusted = 2;
    if (sample.branchCount > 0 && this.#branches) this.#traces.add(sample, this.#distrusted, process, counts);
    else counts.unshared += sample.period;
  }

  /** Counts the data access of a sample, and nothing else of it. */
  access(sample: Sample): void {
    const process = this.#processes.get(sample.pid);
    const distance = joinWords(sample.dataLow, sample.dataHigh) - joinWords(sample.low, sample.high);
    if (Math.abs(distance) >= this.#dataReach || !this.#filter.takes(process.pid, sample)) return;
    const place = this.#resolver.locateSample(process, sample);
    this.#processes.groupOf(process).of(sample.event).accesses.add(place, distance, 0, 1, 0);
  }

  finish(
    format: RecordingFormat,
    { events: names, details, buildIds, lost, kernelRelease, course, warnings }: RecordingFacts,
  ): Aggregate {
    this.#traces.flush();
    const file = this.#file;
    const places = this.#places;
    const unwanted = this.#unwanted;
    this.#filter.checkAnyTaken(file);
    const hasMappings = this.#processes.anyone.regions.length > 0;
    // Without the start and the end of a command, its threads may have been waiting for something that is not recorded.
    if (course.wall !== undefined) Object.assign(course, this.#blocking?.finish(names, places));
    // The command's time is also that of the tasks that were left out.
    if (this.#filter.hasRefused) course.wall = course.blocked = undefined;
    const groups = this.#processes.finish();
    const isStray = ({ modules, events }: CountedGroup) =>
      modules.size === 0 && events.some(({ totals }) => totals.has(places.unknown.id));
    if (format === "script" && hasMappings && !this.#hasForks && groups.some(isStray)) {
      warnings.push(
        `${file}: some samples are of tasks that have no mmap lines; ` +
          "if those are threads or children, add --show-task-events to perf script",
      );
    }
    for (const module of places.modules) {
      module.buildId ??= buildIds.get(module === places.kernel ? KERNEL_PATH : module.path);
    }
    const events = recordedEvents(names, [...groups, unwanted], details);
    const host = { ...this.#host, kernelRelease };
    return { file, format, places, events, groups, unwanted, hasMappings, lost, host, course, warnings };
  }
}
