/** How often real recordings of an unchanged program raise a false alarm, and how often a planted slowdown is found. */
import { existsSync } from "node:fs";
import { tmpdir } from "node:os";
import { diff, loadBinary, loadRun } from "../../mod.ts";
import { inRepository, mustRun } from "../support/process.ts";

const PAIRS = 20;
const REPEATS = 5;
const GATE = "2%";
const PLANTED = "hash_words";
/** The extra work in the planted function, in percent. Its code is the same in every build, which is the harder case. */
const BUILDS = { before: 0, unchanged: 0, total: 30, function: 10 };
const CASES = { unchanged: "unchanged", total: "the program 10% slower", function: "one function 10% slower" };
type Build = keyof typeof BUILDS;

/** Recorded once, beside the corpus, in about three minutes. Delete the folder for a fresh set. */
const FOLDER = `${Deno.env.get("HOTLENS_CORPUS") ?? `${tmpdir()}/hotlens-corpus`}/noise`;
const recording = (build: string, pair: number, repeat: number) => `${FOLDER}/${build}.${pair % PAIRS}.${repeat}.data`;

async function record() {
  if (existsSync(recording("function", PAIRS - 1, REPEATS - 1))) return;
  await Deno.mkdir(FOLDER, { recursive: true });
  for (const [build, extra] of Object.entries(BUILDS)) {
    const source = inRepository("tests/bench/noise_workload.c");
    await mustRun(["gcc", "-O2", "-g", `-DEXTRA_PERCENT=${extra}`, source, "-o", `${FOLDER}/${build}`]);
  }
  const perf = ["perf", "record", "-q", "-N", "--no-bpf-event", "-e", "cpu-clock", "-F", "10000"];
  for (let pair = 0; pair < PAIRS; pair++) {
    for (let repeat = 0; repeat < REPEATS; repeat++) {
      for (const build of Object.keys(BUILDS)) {
        await mustRun([...perf, "-o", recording(build, pair, repeat), `${FOLDER}/${build}`]);
      }
    }
  }
}

/** `gap` takes the after side from a later pair, as if the two sides had not been recorded in turn. */
async function tally(build: Build, repeats: number, gap: number): Promise<string> {
  const binaries = { before: await loadBinary(`${FOLDER}/before`), [build]: await loadBinary(`${FOLDER}/${build}`) };
  const load = (build: Build, pair: number) =>
    loadRun(binaries[build], Array.from({ length: repeats }, (_, repeat) => recording(build, pair, repeat)));
  let alarms = 0;
  let failed = 0;
  let named = 0;
  let both = 0;
  let growth = 0;
  for (let pair = 0; pair < PAIRS; pair++) {
    const result = diff(await load("before", pair), await load(build, pair + gap));
    const findings = result.explain();
    const verdict = result.gate(GATE);
    const isNamed = findings.find(({ name, delta }) => name === PLANTED && delta > 0) !== undefined;
    alarms += Number(findings.length > 0 || verdict.failed);
    failed += Number(verdict.failed);
    named += Number(isNamed);
    both += Number(isNamed && verdict.failed);
    growth += 100 * verdict.growth / PAIRS;
  }
  return `${alarms} with a finding or a failed gate, ${named} name it, ${failed} fail the gate, ${both} do both; ` +
    `mean growth ${growth.toFixed(1)}%`;
}

export async function bench() {
  await record();
  for (const [gap, order] of [[0, "recorded in turn"], [3, "recorded half a minute apart"]] as const) {
    for (const [build, title] of Object.entries(CASES)) {
      console.log(`${title}, ${order}; of ${PAIRS} pairs, with --fail-above ${GATE}`);
      for (const repeats of [1, 2, 3, REPEATS]) {
        console.log(`  ${repeats} a side: ${await tally(build as Build, repeats, gap)}`);
      }
    }
  }
}
