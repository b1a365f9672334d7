import assert from "node:assert/strict";
import { costsOf } from "../../lib/api/run.ts";
import { diff, type DiffOptions, HotlensError, loadRun, type LoadRunOptions, type Run } from "../../mod.ts";
import { fixture } from "./process.ts";

/** A file that tests/fixtures/core/build.sh made. */
export const built = (name: string) => fixture(`core/built/${name}`);

/** The builds of shapes.c that were traced. */
export const SHAPES = [
  "gcc-pie",
  "gcc-fixed-O0",
  "gcc-cet",
  "gcc-no-plt",
  "clang-pie",
  "clang-fixed",
  "arm-gcc",
  "arm-clang",
  "arm-clang-O0",
];

export const lines = (...text: string[]) => new TextEncoder().encode(text.map((line) => `${line}\n`).join(""));
export const tracedRun = (name: string) => loadRun(built(name), built(`${name}.fdata`));
/** How often qemu saw each instruction run, by its address in hex. */
export const tracedCounts = (name: string): Record<string, number> =>
  JSON.parse(Deno.readTextFileSync(built(`${name}.counts`)));

/** The lines of an fdata file, laid on tiny.s. */
export const tinyRun = (records: string[], options?: LoadRunOptions) =>
  loadRun(built("tiny"), lines(...records), options);

/** `count_down` called so many times: 2 + 10 * 3 + 1 = 33 instructions each. */
export const countDown = (calls: number) => [
  `0 [unknown] 0 1 count_down 0 0 ${calls}`,
  `1 count_down 5 1 count_down 6 0 ${calls}`,
  `1 count_down a 1 count_down 6 0 ${9 * calls}`,
  `1 count_down a 1 count_down c 0 ${calls}`,
];

/** A run's program, as the matchers take it. */
export const buildOf = (run: Run) => ({ binary: run.binary, costs: costsOf(run).program });
/** The counts behind a function of a run. */
export const countedIn = (run: Run, name: string) => costsOf(run).of(run.function(name).function!);

/** The two versions of pair.cpp. */
export async function pairDiff(options?: DiffOptions, name = "pair") {
  return diff(await tracedRun(`${name}-1`), await tracedRun(`${name}-2`), options);
}

/** For `assert.throws` and `assert.rejects`: a `HotlensError` whose message fits. */
export const refusal = (message: RegExp) => (error: unknown) => {
  assert(error instanceof HotlensError, error as Error);
  assert.match(error.message, message);
  return true;
};
