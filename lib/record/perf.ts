/** Records with `perf record`, with the most that this machine allows this user. */
import { join } from "node:path";
import { HotlensError } from "../io/error.ts";
import { ifPermitted, readOptionalFile } from "../io/optional_file.ts";
import { decodeText } from "../io/text.ts";
import type { Course, Observation } from "../observation/observation.ts";
import type { BySide } from "../stats/sides.ts";
import { type Ending, failure, requireTool, type Runner } from "./process.ts";
import { type Observe, type Recorder, type Subject, sumsOf } from "./recorder.ts";
import { StackSize } from "./stack_size.ts";

/** perf would otherwise copy binaries to the home folder, read the whole recording again, and idle for a second. */
const RECORD = ["perf", "record", "--no-buildid", "--no-buildid-cache", "--no-bpf-event", "--switch-events"];
/** In the order of preference. A user may lock only so much memory, and perf before 5.12 lacks the last flag. */
const SET_UPS = [...["16M", "4M", "1M"].map((size) => ["-m", size, "--buildid-mmap"]), ["--buildid-mmap"], []];

const SAMPLES_PER_RUN = 2000;
/** In nanoseconds. Copying 8 KiB of stack at the fastest rate slows the command by a few percent. */
const PERIODS = { least: 125_000, most: 10_000_000, warmUp: 250_000 };
/** Waits that are more frequent than this, each second, are recorded without their stacks. */
const MAX_SWITCH_RATE = 5000;

export interface PerfOptions {
  /** In the place of the clock. */
  event?: string;
  /** Whether the recordings are kept, and so worth compressing. */
  isKept: boolean;
}

export class PerfRecorder implements Recorder {
  readonly extension = "data";
  readonly isExact = false;
  readonly #runner: Runner;
  readonly #observe: Observe;
  readonly #scratch: string;
  readonly #options: PerfOptions;
  /** Those that have not been refused. The first is in use. */
  readonly #setUps = [...SET_UPS];
  readonly #stackSize = new StackSize();
  #storage: string[] = [];
  /** What the warm-up has shown; nothing until it is over. */
  #sampling: { period: number; hasWaits: boolean } | undefined;

  constructor(runner: Runner, observe: Observe, folder: string, options: PerfOptions) {
    requireTool("perf", "install it (apt install linux-perf, or dnf install perf), or count instructions with --exact");
    this.#runner = runner;
    this.#observe = observe;
    this.#scratch = join(folder, "warm-up.data");
    this.#options = options;
  }

  async warmUp(subjects: Partial<BySide<Subject>>): Promise<void> {
    await this.#findSetUp();
    if (this.#options.isKept && (await this.#probe(["-e", "cpu-clock", "-z"])).status === 0) this.#storage = ["-z"];
    let busiest = 0;
    let switchRate = 0;
    let seesKernel = true;
    for (const subject of Object.values(subjects)) {
      await this.record(subject, this.#scratch);
      // A command may end before its first sample.
      const observation = await this.#observe(this.#scratch).catch((error) => {
        if (!(error instanceof HotlensError)) throw error;
      });
      const { wall = Infinity, blocked = 0, switches = 0 } = observation?.course ?? {};
      busiest = Math.max(busiest, observation ? sumsOf(observation).cost - blocked : 0);
      switchRate = Math.max(switchRate, switches > MAX_SWITCH_RATE / 10 ? switches / wall * 1e9 : 0);
      seesKernel &&= observation?.metric.excludes !== "kernel";
    }
    // Both sides have one rate, so that sampling slows them alike.
    this.#sampling = { period: busiest / SAMPLES_PER_RUN, hasWaits: seesKernel && switchRate < MAX_SWITCH_RATE };
  }

  revise(observations: readonly Observation[]): boolean {
    return this.#stackSize.revise(observations);
  }

  async record({ words, title }: Subject, file: string): Promise<Course> {
    for (;;) {
      const flags = [...this.#setUps[0], ...this.#storage, ...this.#events()];
      const ending = await this.#runner.attempt([...RECORD, "--quiet", ...flags, "-o", file, "--", ...words]);
      if (ending.status === 0) return {};
      if (ifPermitted(file, () => Deno.statSync(file).size)) throw failure(title, ending);
      // perf wrote nothing, so it never started the command: another of this user's may have locked memory since.
      if (this.#setUps.length === 1) throw failure("perf record", ending);
      this.#setUps.shift();
      await this.#findSetUp();
    }
  }

  #events(): string[] {
    if (!this.#sampling) return ["-e", `cpu-clock/period=${PERIODS.warmUp}/`];
    const { event } = this.#options;
    const least = PERIODS.least * this.#stackSize.factor;
    const period = Math.round(Math.min(PERIODS.most, Math.max(least, this.#sampling.period)));
    if (event) return ["-e", event, "-F", String(Math.round(1e9 / period)), ...this.#stacks()];
    const waits = this.#sampling.hasWaits ? ["-e", "context-switches/period=1/"] : [];
    return ["-e", `cpu-clock/period=${period}/`, ...waits, ...this.#stacks()];
  }

  /** A user who may not sample the kernel may not ask for its frames either. */
  #stacks(): string[] {
    return ["--call-graph", `dwarf,${this.#stackSize.bytes}`, "--user-callchains"];
  }

  /** Drops the set-ups that perf refuses, up to the first that it takes. */
  async #findSetUp(): Promise<void> {
    for (;; this.#setUps.shift()) {
      const ending = await this.#probe(["-e", this.#options.event ?? "cpu-clock", ...this.#stacks()]);
      if (ending.status === 0) return;
      if (this.#setUps.length === 1) throw refusal(ending);
    }
  }

  #probe(flags: readonly string[]): Promise<Ending> {
    return this.#runner.attempt([...RECORD, ...this.#setUps[0], ...flags, "-o", this.#scratch, "--", "true"]);
  }
}

function refusal(ending: Ending): HotlensError {
  const otherwise = "or count instructions with --exact";
  if (!ending.tail.some((line) => /paranoid|permi(ssion|tted)|CAP_/i.test(line))) return failure("perf record", ending);
  const setting = readOptionalFile("/proc/sys/kernel/perf_event_paranoid");
  const level = setting && Number(decodeText(setting));
  return new HotlensError(
    level !== undefined && level <= 2
      ? `perf may not record here, as in a container; start that with --cap-add PERFMON, ${otherwise}`
      : `perf may not record for this user; allow it with: sudo sysctl kernel.perf_event_paranoid=2, ${otherwise}`,
  );
}
