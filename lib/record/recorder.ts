import type { Course, Observation } from "../observation/observation.ts";
import type { BySide } from "../stats/sides.ts";

/** One of the commands that are compared. */
export interface Subject {
  readonly words: readonly string[];
  readonly text: string;
  /** How an error names it. */
  readonly title: string;
}

/** A tool that makes one recording of a command at a time. */
export interface Recorder {
  /** Of the files that it writes. */
  readonly extension: string;
  /** Whether one run of a deterministic command says all. */
  readonly isExact: boolean;
  /** Runs each command unrecorded, which fills the caches and shows how it is best recorded. */
  warmUp(subjects: Partial<BySide<Subject>>): Promise<void>;
  /** Takes the first recording of each command, and says whether it now records in a better way. */
  revise?(observations: readonly Observation[]): boolean;
  /** Gives what it knows of the run beyond what the file holds. */
  record(subject: Subject, file: string): Promise<Course>;
}

/** Reads a recording. */
export type Observe = (file: string) => Promise<Observation>;

/** The sums over an observation's points. */
export function sumsOf({ groups }: Observation): { samples: number; cost: number } {
  let samples = 0;
  let cost = 0;
  for (const { points } of groups) {
    for (let i = 0; i < points.length; i++) {
      samples += points.counts.approximate(i);
      cost += points.weights[i];
    }
  }
  return { samples, cost };
}
