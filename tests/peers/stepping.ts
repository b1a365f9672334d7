/** Recordings of whole runs with their true totals, for the tests of weights and their benchmark. */
import { loadRun } from "../../lib/api/load_run.ts";
import { llvm } from "../support/peers.ts";
import { fixture, mustRun } from "../support/process.ts";

/** Samples of 32 branches then hold every trace once. */
export const EVERY_BRANCH = "taken=31";

interface Truth {
  instructions: number;
  nanoseconds: number;
  jumps: number;
  calls: number;
}

/** Single-steps a command. Each of `events` is as the recorder's `--every` takes it. */
export async function step(recorder: string, command: string[], events: string[]) {
  const [binary] = command;
  const output = `${binary}.steps`;
  await mustRun([recorder, "-o", output, ...events.flatMap((event) => ["--every", event]), "--", ...command]);
  const recording = (event: string) => `${output}.${event.replace("=", ".")}`;
  const truth: Truth = JSON.parse(Deno.readTextFileSync(output));
  return { binary, truth, recording, load: (event: string) => loadRun(binary, recording(event)) };
}

export type Stepped = Awaited<ReturnType<typeof step>>;

export async function buildLoop(path: string, isUnrolled: boolean) {
  const flags = ["-O2", "-static", "-nostdlib", "-Wl,--emit-relocs,--build-id", `-DUNROLLED=${Number(isUnrolled)}`];
  await mustRun(["gcc", ...flags, fixture("perf/stepped.c"), "-o", path]);
  return path;
}

export async function bolt(binary: string, profile: string, output: string) {
  const flags = "--enable-bat --reorder-blocks=ext-tsp --reorder-functions=cdsort --split-functions --split-all-cold";
  await mustRun([llvm("llvm-bolt"), binary, "-data", profile, "-o", output, ...flags.split(" ")]);
  return output;
}
