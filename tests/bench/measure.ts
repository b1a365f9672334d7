import { run, type RunOptions, scratch } from "../support/process.ts";

export interface Measurement {
  seconds: number;
  cpuSeconds: number;
  megabytes: number;
}

/** Times a whole process with GNU time, discarding its output, and gives the run with the median wall time. */
export async function measure(command: string[], options?: MeasureOptions): Promise<Measurement> {
  return (await measureInTurn([command], options))[0];
}

/** The same for several commands, which take turns, so that a change in the machine's speed falls on all. */
export async function measureInTurn(commands: string[][], { repeats = 3, ...options }: MeasureOptions = {}) {
  const results = commands.map((): Measurement[] => []);
  for (let round = 0; round < repeats; round++) {
    for (const [i, command] of commands.entries()) results[i].push(await measureOnce(command, options));
  }
  return results.map((own) => own.sort((a, b) => a.seconds - b.seconds)[repeats >> 1]);
}

async function measureOnce(command: string[], { status = 0, stdinFile = "/dev/null", ...options }: MeasureOptions) {
  using folder = scratch();
  const timed = ["/usr/bin/time", "-f", "%U %S %M", "-o", folder.file("time"), ...command];
  const start = performance.now();
  const { code, stderr } = await run(["sh", "-c", 'exec "$@" <"$0" >/dev/null', stdinFile, ...timed], options);
  const seconds = (performance.now() - start) / 1000;
  if (code !== status) throw new Error(`${command.join(" ")} exited ${code}:\n${stderr.slice(-2000)}`);
  const fields = Deno.readTextFileSync(folder.file("time")).trim().split(/\s+/);
  const [user, system, kilobytes] = fields.slice(-3).map(Number);
  return { seconds, cpuSeconds: user + system, megabytes: kilobytes / 1024 };
}

export interface MeasureOptions extends Omit<RunOptions, "stdin"> {
  repeats?: number;
  /** The exit status that the command should have. */
  status?: number;
  stdinFile?: string;
}

export function describe({ seconds, cpuSeconds, megabytes }: Measurement) {
  return `${seconds.toFixed(2)} s (${cpuSeconds.toFixed(2)} s CPU), ${megabytes.toFixed(0)} MB`;
}

/** Runs hotlens and its peer on one job, and prints both with their ratios. */
export async function race(job: string, ours: string[], peer: string[], options?: MeasureOptions) {
  const [us, them] = await measureInTurn([ours, peer], options);
  printRace(job, us, them);
  return { us, them };
}

export function printRace(job: string, us: Measurement, them: Measurement) {
  console.log(`${job}\n  hotlens  ${describe(us)}\n  peer     ${describe(them)}`);
  const speed = them.seconds / us.seconds;
  const memory = us.megabytes / them.megabytes;
  console.log(`  ${speed.toFixed(2)} times the peer's speed, in ${memory.toFixed(2)} of its memory`);
}

/** Shows how a job grows when its input is ten times as large. */
export async function scaling(job: string, usual: string[], tenfold: string[], options?: MeasureOptions) {
  const small = await measure(usual, { repeats: 1, ...options });
  const large = await measure(tenfold, { repeats: 1, ...options });
  const time = large.seconds / small.seconds;
  const memory = large.megabytes / small.megabytes;
  console.log(`${job}, ten times the input: ${time.toFixed(1)} times the time, ${memory.toFixed(1)} times the memory`);
  console.log(`  ${describe(small)}  ->  ${describe(large)}`);
}
