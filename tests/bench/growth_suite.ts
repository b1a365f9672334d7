/**
 * How the processor time of a diff and of a transfer grows with the size of generated input, start-up aside.
 * `GROWTH=PATTERN` runs the shapes that match.
 */
import process from "node:process";
import { diff, loadBinary, loadRun, toMarkdown, transferProfile } from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { generate, generateLongFunction, SHAPES } from "./generated_code.ts";
import { RECORDING_SHAPES, writeLibraries, writeRecordings } from "./generated_recordings.ts";

type Job = (old: string, current: string) => Promise<unknown>;

const CODE_SIZE = 4000;
const CODE_JOBS: Record<string, Job> = {
  async diff(old, current) {
    const result = diff(await loadRun(old, `${old}.fdata`), await loadRun(current, `${current}.fdata`));
    return [toMarkdown(result, { by: "block" }), result.edges()];
  },
  transfer: async (old, current) => transferProfile(await loadRun(old, `${old}.fdata`), await loadBinary(current)),
};
const RECORDING_JOBS: Record<string, Job> = {
  async diff(old, current) {
    const result = diff(await loadRun(old), await loadRun(current));
    return [
      toMarkdown(result),
      toMarkdown(result, { by: "stack" }),
      result.modules(),
      result.flame(),
      result.gate("2%"),
    ];
  },
};
const LIBRARIES = 100;
const REPEATS = 50;
const REPEATED_FUNCTIONS = 200;

export async function bench() {
  console.log("Seconds for a size and for ten times that, each the least of two runs.");
  for (const [name, shape] of Object.entries(SHAPES)) {
    await compareSizes(name, CODE_SIZE, CODE_JOBS, (path, size, isNew) => generate(path, shape, size, isNew));
  }
  for (const [name, shape] of Object.entries(RECORDING_SHAPES)) {
    await compareSizes(
      name,
      shape.size,
      RECORDING_JOBS,
      (path, size, isNew) => writeRecordings(path, shape, size, isNew),
    );
  }
  await compareSizes("changed lines of one function", CODE_SIZE, {
    diff: async (old, current) => toMarkdown(diff(await loadRun(`${old}.out`), await loadRun(`${current}.out`))),
  }, generateLongFunction);
  await compareSizes("libraries with code", LIBRARIES, {
    diff: async (old, current) => toMarkdown(diff(await loadRun(old), await loadRun(current))),
  }, writeLibraries);
  await compareSizes("repeats of branch profiles", REPEATS, CODE_JOBS, async (path, size, isNew) => {
    await generate(path, SHAPES["functions that one calls"], REPEATED_FUNCTIONS, isNew);
    const records = Deno.readFileSync(`${path}.fdata`);
    Deno.removeSync(`${path}.fdata`);
    Deno.mkdirSync(`${path}.fdata`);
    for (let run = 0; run < size; run++) Deno.writeFileSync(`${path}.fdata/${run}.fdata`, records);
  });
}

async function compareSizes(
  name: string,
  size: number,
  jobs: Record<string, Job>,
  write: (path: string, size: number, isNew: boolean) => Promise<void> | void,
) {
  if (!new RegExp(Deno.env.get("GROWTH") ?? "").test(name)) return;
  using folder = scratch();
  const pair = (size: number) => [folder.file(`old-${size}`), folder.file(`new-${size}`)] as const;
  for (const own of [size, 10 * size]) {
    await write(pair(own)[0], own, false);
    await write(pair(own)[1], own, true);
  }
  for (const [jobName, job] of Object.entries(jobs)) {
    const least = async (size: number) =>
      Math.min(await secondsOf(() => job(...pair(size))), await secondsOf(() => job(...pair(size))));
    const small = await least(size);
    const large = await least(10 * size);
    console.log(
      `${size} ${name}, ${jobName}: ${small.toFixed(2)} -> ${large.toFixed(2)}, ${(large / small).toFixed(1)} times`,
    );
  }
}

async function secondsOf(job: () => Promise<unknown>): Promise<number> {
  const start = process.cpuUsage();
  await job();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}
