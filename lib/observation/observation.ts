import { Jumps, Points, Traces } from "./facts.ts";
import type { Metric } from "./metric.ts";
import type { ObservedModule, Places } from "./places.ts";
import type { Stacks } from "./stacks.ts";

/** What one recording or profile saw of one metric. Every reader gives one, and no binary is needed to hold it. */
export interface Observation {
  readonly file: string;
  readonly metric: Metric;
  /** As the input spells it, with its modifiers; empty if it has none. */
  readonly eventName: string;
  readonly places: Places;
  readonly groups: readonly ProcessGroup[];
  /** What the input has that is in no group. */
  readonly gaps: readonly Gap[];
  /** The branch records that the counts of traces were made from, and the periods of the samples that held them. */
  readonly branchSampling?: BranchSampling;
  readonly host: Host;
  readonly course?: Course;
  readonly warnings: readonly string[];
}

export interface BranchSampling {
  /** What one record counts for in the traces. */
  readonly countPerRecord: number;
  /** The period that one count of a trace stands for. It is 1 where the counts estimate the whole run. */
  readonly periodPerCount: number;
}

/** The facts of processes that ran the same files. Keeping them apart lets a run leave other programs out. */
export interface ProcessGroup {
  /** The executable, if it is known. */
  readonly program: ObservedModule | undefined;
  /** The `id` of every module that they had, whether or not anything fell in it. */
  readonly modules: ReadonlySet<number>;
  readonly points: Points;
  readonly jumps: Jumps;
  readonly traces: Traces;
  /** Those of its points; none if the recording has none. */
  readonly stacks: Stacks[];
}

/** Where records went. The last two mean that a record does not fit the binary. */
export type CoverageKind =
  | "placed"
  | "memory"
  | "kernel"
  | "other object"
  | "other process"
  | "no function"
  | "lost"
  | "unknown function"
  | "not an instruction";

/** Records that a reader could give no place, or was told to leave out. */
export interface Gap {
  readonly kind: CoverageKind;
  readonly name: string;
  readonly records: number;
  /** Plain samples or branches. */
  readonly count: number;
  /** For records that do not fit a binary: a place in that binary, in their function if it has that. */
  readonly place?: number;
}

/** What is known of how the recorded command went. Times are in nanoseconds. */
export interface Course {
  command?: string;
  /** Whether the end of the recording is missing, so that its total is too low. */
  isCutShort?: boolean;
  /** Whether the command is known to have exited with status 0. */
  hasSucceeded?: boolean;
  /** On the clock of the machine, which orders the recordings of one boot. */
  start?: number;
  wall?: number;
  /** The part of `wall` in which no thread of the command could run. */
  blocked?: number;
  /** How often a thread blocked. */
  switches?: number;
  systemCalls?: number;
  /** The work that was done, by the user's measure. A run's costs and times are then for one operation. */
  operations?: number;
}

/** What a recording says of the machine that it was made on. */
export interface Host {
  /** As `uname -r` prints it. */
  kernelRelease?: string;
  /** A symbol of the kernel and its `kernelOffset`, which changes with every boot. */
  kernelAnchor?: { symbol: string; offset: number };
}

/** The name of the module that samples which the kernel could not store, or did not take, are put in. */
export const LOST = "[lost]";
/** The same for the time in which no thread could run. */
export const BLOCKED = "[blocked]";
export const OTHER_PROCESSES = "[other processes]";

export function emptyGroup(program: ObservedModule | undefined, modules: Iterable<number>): ProcessGroup {
  return {
    program,
    modules: new Set(modules),
    points: new Points(),
    jumps: new Jumps(),
    traces: new Traces(),
    stacks: [],
  };
}

/** The places of all frames. */
export function stackPlaces(groups: readonly ProcessGroup[]): number[] {
  return groups.flatMap(({ stacks }) => stacks.flatMap((own) => [...own.places()]));
}

/** How much fell in each module, by its `id`: plain samples, and branches by their target. */
export function countsByModule(places: Places, groups: readonly ProcessGroup[]): Map<number, number> {
  const sums = new Map<number, number>();
  for (const { points, jumps, traces } of groups) {
    for (const [list, { counts }] of [[points.places, points], [jumps.to, jumps], [traces.starts, traces]] as const) {
      for (let i = 0; i < list.length; i++) {
        const id = places.moduleId(list.at(i));
        sums.set(id, (sums.get(id) ?? 0) + counts.approximate(i));
      }
    }
  }
  return sums;
}
