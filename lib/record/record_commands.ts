/** Records one command, or two in turn, until the runs have said enough. */
import { rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { HotlensError, quoted, systemError } from "../io/error.ts";
import { type ProgressOptions, ProgressTask } from "../io/progress.ts";
import type { Course, Observation } from "../observation/observation.ts";
import { formatNotes, NOTES_FILE } from "../recording/run_notes.ts";
import type { Series } from "../stats/intervals.ts";
import { type BySide, bySide, type SideName, SIDES } from "../stats/sides.ts";
import { CallgrindRecorder } from "./callgrind.ts";
import { watchSignals } from "./interruption.ts";
import { copyFilesThatRan, moveKept, prepareKept, PRIVATE } from "./keep.ts";
import { PerfRecorder } from "./perf.ts";
import { type RecordedCommand, Runner, textOf, wordsOf } from "./process.ts";
import { type Observe, type Recorder, type Subject, sumsOf } from "./recorder.ts";
import { isClear, isProfiled } from "./stopping.ts";

export interface RecordingPlan extends ProgressOptions {
  exact?: boolean;
  runs?: number;
  maxTime?: number;
  keep?: string;
  limit?: number;
  event?: string;
  signal?: AbortSignal;
}

/** In seconds. With the report, a verdict takes under a minute. */
export const DEFAULT_MAX_TIME = 40;
/** Fewer show no spread, so they are made however long they take. */
const MIN_RUNS = 2;
const BUILDS: BySide<string> = { before: "old", after: "new" };

/** The repeats of each command; none for a side that has no command. */
export async function recordCommands(
  commands: Partial<BySide<RecordedCommand>>,
  observe: Observe,
  plan: RecordingPlan,
): Promise<BySide<Observation[]>> {
  if (Deno.build.os !== "linux") throw new HotlensError("commands can be recorded only on Linux");
  const sides = SIDES.filter((side) => commands[side] !== undefined);
  const subjects = Object.fromEntries(sides.map((side) => {
    const command = commands[side]!;
    return [side, { words: wordsOf(command), text: textOf(command), title: `the command ${quoted(textOf(command))}` }];
  }));
  const { keep } = plan;
  using interruption = watchSignals();
  if (keep !== undefined) prepareKept(keep);
  const folder = makeFolder(keep);
  try {
    const runner = new Runner(join(folder, "log"), AbortSignal.any([interruption.signal, plan.signal ?? []].flat()));
    const recorder = plan.exact
      ? new CallgrindRecorder(runner, folder)
      : new PerfRecorder(runner, observe, folder, { event: plan.event, isKept: keep !== undefined });
    const session = new Session(recorder, observe, folder, subjects, plan);
    await session.repeat();
    interruption.signal.throwIfAborted();
    if (keep !== undefined) session.keepIn(keep);
    return session.observations;
  } catch (error) {
    throw error instanceof HotlensError || plan.signal?.aborted ? error : systemError(error, "write", folder);
  } finally {
    // A process that was just killed may finish creating a file while its folder is being emptied.
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

/** Only its owner may read it. It lies in the kept folder, if there is one, so that its parts can be moved there. */
function makeFolder(dir: string | undefined): string {
  try {
    return resolve(Deno.makeTempDirSync({ dir, prefix: "hotlens-" }));
  } catch (error) {
    throw systemError(error, "create", dir ?? "a temporary folder");
  }
}

class Session {
  readonly observations = bySide((): Observation[] => []);
  readonly #notes = bySide(() => new Map<string, Course>());
  readonly #sums = bySide((): { samples: number; cost: number }[] => []);
  readonly #recorder: Recorder;
  readonly #observe: Observe;
  readonly #folder: string;
  readonly #subjects: Partial<BySide<Subject>>;
  readonly #sides: SideName[];
  readonly #plan: RecordingPlan;

  constructor(
    recorder: Recorder,
    observe: Observe,
    folder: string,
    subjects: Partial<BySide<Subject>>,
    plan: RecordingPlan,
  ) {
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
    const warmUp = elapsed();
    let order = sides;
    for (let round = 1;; round++) {
      if (round % 2 === 0 || Math.random() < 0.5) order = order.toReversed();
      for (const [i, side] of order.entries()) {
        progress.update(runs === undefined ? Math.min(maxTime, elapsed()) : (round - 1) * sides.length + i);
        await this.#recordOnce(side, round);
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
    const noted = { ...await this.#recorder.record(subject, file), command: subject.text, hasSucceeded: true };
    const read = await this.#observe(file).catch((error) => {
      if (!(error instanceof HotlensError)) throw error;
      const remedy = /no samples/.test(error.reason) ? "; it is too short to be sampled, so use --exact" : "";
      throw new HotlensError(`the recording of ${subject.title} cannot be used: ${error.reason}${remedy}`);
    });
    const title = this.#sides.length > 1 ? `${BUILDS[side]} run ${round}` : `run ${round}`;
    const warnings = read.warnings.map((warning) => warning.replaceAll(file, title));
    this.observations[side].push({ ...read, file: title, warnings, course: { ...read.course, ...noted } });
    this.#sums[side].push(sumsOf(read));
    this.#notes[side].set(name, noted);
    if (this.#plan.keep === undefined) Deno.removeSync(file);
  }

  #isClear(): boolean {
    const samples = Math.min(...this.#sides.map((side) => this.#sums[side].reduce((sum, own) => sum + own.samples, 0)));
    if (this.#sides.length === 1) return isProfiled(this.#sums.before.length, samples);
    const totals: Series = bySide((side) => this.#sums[side].map(({ cost }) => cost));
    const walls: Series = bySide((side) => this.observations[side].map(({ course }) => course?.wall ?? NaN));
    return isClear({ series: [totals, walls], samples }, this.#plan.limit);
  }
}
