import type { RecordingFormat } from "../stream/detect.ts";
import { CountTable } from "./count_table.ts";
import type { Locations } from "./locations.ts";

/** How much of one event fell in one object. */
export interface Totals {
  samples: number;
  /** The sum of the samples' periods. */
  period: number;
  /** Branch records, by their target. */
  branches: number;
}

/** Tallies by the `id` of the object. */
export class ObjectTotals extends Map<number, Totals> {
  of(object: number): Totals {
    let tally = this.get(object);
    if (!tally) this.set(object, tally = { samples: 0, period: 0, branches: 0 });
    return tally;
  }
}

export function addTotals(sum: Totals, { samples, period, branches }: Totals): void {
  sum.samples += samples;
  sum.period += period;
  sum.branches += branches;
}

/** All the processes that mapped the same objects. */
export interface Program {
  /** The `id` of each object. */
  objects: ReadonlySet<number>;
  /** By event. */
  tallies: ObjectTotals[];
}

/** The counts of one event, by location. */
export class EventCounts {
  name = "";
  /** (branch, its target, the next branch) gives the count and the mispredictions. */
  readonly traces: CountTable = new CountTable();
  /** (instruction, 0, 0) gives the samples and the sum of their periods. */
  readonly samples: CountTable = new CountTable();
  /** (instruction, the distance from it to the data, 0) gives the count. */
  readonly accesses: CountTable = new CountTable();
  /** Branches that pre-aggregated text declares to be returns. */
  readonly returns: Set<number> = new Set();
  readonly total: Totals = { samples: 0, period: 0, branches: 0 };
}

/** A whole recording, summed. It does not depend on any binary: build-ids come last in perf.data, after the samples. */
export interface Aggregate {
  file: string;
  format: RecordingFormat;
  locations: Locations;
  events: EventCounts[];
  programs: Program[];
  /** Whether the recording says which files each process had mapped. */
  hasMappings: boolean;
  lost: number;
  warnings: string[];
}
