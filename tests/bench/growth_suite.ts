/** How the processor time of a diff and of a transfer grows with the size of generated code, start-up aside. */
import process from "node:process";
import { diff, loadBinary, loadRun, toMarkdown, transferProfile } from "../../mod.ts";
import { scratch } from "../support/process.ts";
import { generate, SHAPES } from "./generated_code.ts";

const SIZE = 4000;
const JOBS: Record<string, (old: string, current: string) => Promise<unknown>> = {
  async diff(old, current) {
    const result = diff(await loadRun(old, `${old}.fdata`), await loadRun(current, `${current}.fdata`));
    return [toMarkdown(result, { by: "block" }), result.edges()];
  },
  transfer: async (old, current) => transferProfile(await loadRun(old, `${old}.fdata`), await loadBinary(current)),
};

export async function bench() {
  using folder = scratch();
  console.log(`Seconds for ${SIZE} and for ten times as many, each the least of two runs.`);
  for (const [name, shape] of Object.entries(SHAPES)) {
    const pair = (size: number) => [folder.file(`old-${size}`), folder.file(`new-${size}`)] as const;
    for (const size of [SIZE, 10 * SIZE]) {
      await generate(pair(size)[0], shape, size, false);
      await generate(pair(size)[1], shape, size, true);
    }
    for (const [jobName, job] of Object.entries(JOBS)) {
      const least = async (size: number) =>
        Math.min(await secondsOf(() => job(...pair(size))), await secondsOf(() => job(...pair(size))));
      const small = await least(SIZE);
      const large = await least(10 * SIZE);
      console.log(
        `${name}, ${jobName}: ${small.toFixed(2)} -> ${large.toFixed(2)}, ${(large / small).toFixed(1)} times`,
      );
    }
  }
}

async function secondsOf(job: () => Promise<unknown>): Promise<number> {
  const start = process.cpuUsage();
  await job();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}
