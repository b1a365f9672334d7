/** The repeats of one command, or of two in turn. */
import { join } from "node:path";
import { HotlensError, quoted } from "../io/error.ts";
import { type ProgressOptions, ProgressTask } from "../io/progress.ts";
import type { Course, Observation } from "../observation/observation.ts";
import { perOperation } from "../observation/operations.ts";
import { formatNotes, NOTES_FILE } from "../recording/run_notes.ts";
import type { Series } from "../stats/intervals.ts";
import { type BySide, bySide, type SideName, SIDES } from "../stats/sides.ts";
import { copyFilesThatRan, moveKept, PRIVATE } from "./keep.ts";
import type { Runner } from "./process.ts";
import { type Observe, type Recorder, type Subject, sumsOf } from "./recorder.ts";
import { isClear, isProfiled } from "./stopping.ts";

export interface RecordingPlan extends ProgressOptions {
  exact?: boolean;
  runs?: number;
  maxTime?: number;
  keep?: string;
  limit?: number;
  event?: string;
  operations?: RegExp;
  signal?: AbortSignal;
}

/** In seconds. With the report, a verdict takes under a minute. */
export const DEFAULT_MAX_TIME = 40;
/** Fewer show no spread, so they are made however long they take. */
const MIN_RUNS = 2;
const MAX_ATTEMPTS = 4;
/** Within this share of the time, a first round may be dropped for one that is recorded in a better way. */
const TRIAL_TIME = 1 / 3;
const BUILDS: BySide<string> = { before: "old", after: "new" };

export class RecordingSession {
  readonly observations = bySide((): Observation[] => []);
  readonly #notes = bySide(() => new Map<string, Course>());
  readonly #sums = bySide((): { samples: number; cost: number; wall: number }[] => []);
  readonly #runner: Runner;
  readonly #recorder: Recorder;
  readonly #observe: Observe;
  readonly #folder: string;
  readonly #subjects: Partial<BySide<Subject>>;
  readonly #sides: SideName[];
  readonly #plan: RecordingPlan;

  constructor(
    runner: Runner,
    recorder: Recorder,
    observe: Observe,
    folder: string,
    subjects: Partial<BySide<Subject>>,
    plan: RecordingPlan,
  ) {
    this.#runner = runner;
    this.#recorder = recorder;
    this.#observe = observe;
    this.#folder = folder;
    this.#subjects = subjects;
    this.#sides = SIDES.filter((side) => subjects[side]);
    this.#plan = plan;
  }

  /** Of every two rounds, each side goes first in one, so that neither gains from its place or from a steady drift. */
  async repeat(): Promise<void> {
    const { maxTime = DEFAULT_MAX_TIME, runs = this.#recorder.isExact ? 1 : undefined } = this.#plan;
    const sides = this.#sides;
    const start = performance.now();
    const elapsed = () => (performance.now() - start) / 1000;
    using progress = new ProgressTask("Recording", runs === undefined ? maxTime : runs * sides.length, this.#plan);
    await this.#recorder.warmUp(this.#subjects);
    let warmUp = elapsed();
    let order = sides;
    for (let round = 1;; round++) {
      if (round % 2 === 0 || Math.random() < 0.5) order = order.toReversed();
      for (const [i, side] of order.entries()) {
        progress.update(runs === undefined ? Math.min(maxTime, elapsed()) : (round - 1) * sides.length + i);
        await this.#recordOnce(side, round);
      }
      if (round === 1 && elapsed() < maxTime * TRIAL_TIME && this.#startsAgain()) {
        [round, warmUp] = [0, elapsed()];
        continue;
      }
      const isLate = round >= MIN_RUNS && elapsed() + (elapsed() - warmUp) / round > maxTime;
      if (runs === undefined ? isLate || (round % 2 === 0 && this.#isClear()) : round === runs) return;
      if (isLate && this.#plan.maxTime !== undefined) return;
    }
  }

  keepIn(kept: string): void {
    for (const side of this.#sides) {
      Deno.writeTextFileSync(join(this.#folder, side, NOTES_FILE), formatNotes(this.#notes[side]), { mode: 0o600 });
      copyFilesThatRan(this.observations[side], join(this.#folder, side));
    }
    moveKept(this.#folder, kept, this.#sides);
  }

  /** A recording is read at once, as its copies of the stack take a thousand times the room of its sums. */
  async #recordOnce(side: SideName, round: number): Promise<void> {
    const subject = this.#subjects[side]!;
    const name = `${round}.${this.#recorder.extension}`;
    const file = join(this.#folder, side, name);
    Deno.mkdirSync(join(this.#folder, side), PRIVATE);
    const { read, noted } = await this.#recordWhole(subject, file);
    const title = this.#sides.length > 1 ? `${BUILDS[side]} run ${round}` : `run ${round}`;
    const warnings = read.warnings.map((warning) => warning.replaceAll(file, title));
    const observation = { ...read, file: title, warnings, course: { ...read.course, ...noted } };
    const each = perOperation(observation);
    this.observations[side].push(observation);
    this.#sums[side].push({ ...sumsOf(each), wall: each.course?.wall ?? NaN });
    this.#notes[side].set(name, noted);
    if (this.#plan.keep === undefined) Deno.removeSync(file);
  }

  /** perf now and then loses the end of a recording that it compresses. */
  async #recordWhole(subject: Subject, file: string): Promise<{ read: Observation; noted: Course }> {
    for (let attempt = 1;; attempt++) {
      const known = await this.#recorder.record(subject, file);
      const noted = { ...known, command: subject.text, operations: this.#operationsOf(subject), hasSucceeded: true };
      const read = await this.#observe(file).catch((error) => {
        if (!(error instanceof HotlensError)) throw error;
        const remedy = /no samples/.test(error.reason) ? "; it is too short to be sampled, so use --exact" : "";
        throw new HotlensError(`the recording of ${subject.title} cannot be used: ${error.reason}${remedy}`);
      });
      if (!read.course?.isCutShort || this.#recorder.isExact || attempt === MAX_ATTEMPTS) return { read, noted };
      Deno.removeSync(file);
    }
  }

  /** After the first round. The next one takes the names of its files. */
  #startsAgain(): boolean {
    if (!this.#recorder.revise?.(this.#sides.flatMap((side) => this.observations[side]))) return false;
    for (const side of this.#sides) {
      this.observations[side] = [];
      this.#sums[side] = [];
      Deno.removeSync(join(this.#folder, side), { recursive: true });
    }
    return true;
  }

  /** The last match counts, and of that the first group. */
  #operationsOf({ title }: Subject): number | undefined {
    const pattern = this.#plan.operations;
    if (!pattern) return undefined;
    const everywhere = new RegExp(pattern, `${pattern.flags.replace("g", "")}g`);
    const match = this.#runner.output().matchAll(everywhere).toArray().at(-1);
    const group = match?.[1] ?? match?.[0];
    const operations = Number(group?.replace(/[,_](?=\d{3}\b)/g, ""));
    if (operations > 0 && operations < Infinity) return operations;
    const found = group === undefined ? "no match" : quoted(group);
    throw new HotlensError(
      `expected a number of operations at /${pattern.source}/ in the output of ${title}, found ${found}`,
    );
  }

  #isClear(): boolean {
    const samples = Math.min(...this.#sides.map((side) => this.#sums[side].reduce((sum, own) => sum + own.samples, 0)));
    if (this.#sides.length === 1) return isProfiled(this.#sums.before.length, samples);
    const totals: Series = bySide((side) => this.#sums[side].map(({ cost }) => cost));
    const walls: Series = bySide((side) => this.#sums[side].map(({ wall }) => wall));
    return isClear({ series: [totals, walls], samples }, this.#plan.limit);
  }
}
