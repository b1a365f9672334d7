import type { Course, Host } from "../../../observation/observation.ts";
import type { ObservedModule, Places } from "../../../observation/places.ts";
import type { Stacks } from "../../../observation/stacks.ts";
import type { RecordingFormat } from "../stream/detect.ts";
import type { EventDetails } from "../stream/records.ts";
import { CountTable } from "./count_table.ts";

/** How much of one event fell in one module. */
export interface Totals {
  samples: number;
  /** The sum of the samples' periods. */
  period: number;
  /** Branch records, by their target. */
  branches: number;
}

/** By the `id` of the module. */
export class ModuleTotals extends Map<number, Totals> {
  of(module: number): Totals {
    let totals = this.get(module);
    if (!totals) this.set(module, totals = { samples: 0, period: 0, branches: 0 });
    return totals;
  }
}

export function addTotals(sum: Totals, { samples, period, branches }: Totals): void {
  sum.samples += samples;
  sum.period += period;
  sum.branches += branches;
}

/** The counts of one event in one group of processes, by place. */
export class EventCounts {
  /** (branch, its target, the next branch) gives the count and the mispredictions. */
  readonly traces: CountTable = new CountTable();
  /**
   * The same keys give what each trace stands for, if a sample's period is shared among its traces that have an end.
   */
  readonly traceShares: CountTable = new CountTable();
  /** The periods of the samples whose branches were too few to share them among. */
  unshared = 0;
  /** (instruction, 0, 0) gives the samples and the sum of their periods. */
  readonly samples: CountTable = new CountTable();
  /** (instruction, the distance from it to the data, 0) gives the count. */
  readonly accesses: CountTable = new CountTable();
  /** Branches that pre-aggregated text declares to be returns. */
  readonly returns: Set<number> = new Set();
  readonly totals: ModuleTotals = new ModuleTotals();
  stacks: Stacks | undefined;
}

/** The processes that had mapped the same files when they were sampled. */
export class CountedGroup {
  /** The `id` of each module that any of them ever had. */
  readonly modules: Set<number> = new Set();
  /** By event. */
  readonly events: EventCounts[] = [];

  constructor(readonly program: ObservedModule | undefined) {}

  of(event: number): EventCounts {
    return this.events[event] ??= new EventCounts();
  }
}

/** One event over all processes. */
export interface RecordedEvent {
  index: number;
  name: string;
  details: EventDetails | undefined;
  total: Totals;
  hasTraces: boolean;
  /** Whether its samples have addresses. */
  hasPoints: boolean;
}

/** A whole recording, summed. It does not depend on any binary: build-ids come last in perf.data, after the samples. */
export interface Aggregate {
  file: string;
  format: RecordingFormat;
  places: Places;
  events: RecordedEvent[];
  groups: CountedGroup[];
  /** Has only the totals of the processes and threads that were not asked for. */
  unwanted: CountedGroup;
  /** Whether the recording says which files each process had mapped. */
  hasMappings: boolean;
  lost: number;
  host: Host;
  course?: Course;
  warnings: string[];
}

export function recordedEvents(
  names: readonly string[],
  groups: readonly CountedGroup[],
  details?: readonly EventDetails[],
): RecordedEvent[] {
  return names.map((name, index) => {
    const counts = groups.flatMap(({ events }) => events[index] ?? []);
    const total = { samples: 0, period: 0, branches: 0 };
    for (const { totals } of counts) totals.forEach((own) => addTotals(total, own));
    const hasTraces = counts.some(({ traces }) => traces.size > 0);
    const hasPoints = counts.some(({ samples }) => samples.size > 0);
    return { index, name, details: details?.[index], total, hasTraces, hasPoints };
  });
}
