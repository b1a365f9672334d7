/** Counts instructions, jumps and calls with Valgrind's callgrind. */
import { join } from "node:path";
import { filesOf } from "../io/folder.ts";
import type { Course } from "../observation/observation.ts";
import { median } from "../stats/intervals.ts";
import type { BySide } from "../stats/sides.ts";
import { failure, requireTool, type Runner } from "./process.ts";
import type { Recorder, Subject } from "./recorder.ts";

const CALLGRIND = [
  ["valgrind", "--tool=callgrind", "--quiet", "--vgdb=no", "--trace-children=yes"],
  ["--dump-instr=yes", "--collect-jumps=yes", "--collect-systime=yes", "--demangle=no", "--show-below-main=yes"],
  // A child would otherwise count all that its parent had done once more.
  ["fork", "_Fork", "__libc_fork", "vfork"].map((name) => `--dump-before=${name}`),
].flat();
/** Callgrind is some fifty times slower than the command, so these cost little. */
const TIMED_RUNS = 3;

export class CallgrindRecorder implements Recorder {
  readonly extension = "callgrind";
  readonly isExact = true;
  readonly #runner: Runner;
  readonly #parts: string;
  readonly #walls = new Map<Subject, number[]>();

  constructor(runner: Runner, folder: string) {
    requireTool("valgrind", "install it (apt install valgrind, or dnf install valgrind)");
    this.#runner = runner;
    this.#parts = join(folder, "parts");
  }

  /** The wall time under callgrind means nothing, so it is taken here. */
  async warmUp(subjects: Partial<BySide<Subject>>): Promise<void> {
    for (let run = 0; run < TIMED_RUNS; run++) {
      for (const subject of Object.values(subjects)) {
        this.#walls.getOrInsert(subject, []).push((await this.#runner.run(subject.words, subject.title)).nanoseconds);
      }
    }
  }

  /** Each process writes files of its own, which are joined. */
  async record(subject: Subject, file: string): Promise<Course> {
    Deno.mkdirSync(this.#parts);
    const pattern = join(this.#parts.replaceAll("%", "%%"), "%p");
    const ending = await this.#runner.attempt([
      ...CALLGRIND,
      `--callgrind-out-file=${pattern}`,
      "--",
      ...subject.words,
    ]);
    if (ending.status !== 0) {
      throw failure(`under valgrind, ${subject.title}`, ending, remedyFor(ending.status, ending.tail));
    }
    for (const part of filesOf(this.#parts)!) Deno.writeFileSync(file, Deno.readFileSync(part), { append: true });
    Deno.removeSync(this.#parts, { recursive: true });
    return { wall: median(this.#walls.get(subject)!) };
  }
}

const SIGILL_STATUS = 128 + 4;

function remedyFor(status: number, tail: readonly string[]): string {
  if (status === SIGILL_STATUS) {
    return "; valgrind lacks some instructions, such as AVX-512, so build without -march=native";
  }
  if (!tail.some((line) => /debuginfo/i.test(line))) return "";
  return "; this valgrind cannot read its debug information, so build with -gdwarf-4 or use a newer valgrind";
}
