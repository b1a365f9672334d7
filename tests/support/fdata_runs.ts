import { seededRandom } from "../fuzz/mutate.ts";

/** Fills a new folder with profiles of one program. Each lacks a tenth of the lines of `fdata`, and has other counts. */
export function writeFdataRuns(fdata: string, folder: string, runs: number): string {
  const random = seededRandom(1);
  const records = fdata.trimEnd().split("\n").map((line) => /^(.* )\d+ (\d+)$/.exec(line)!);
  Deno.mkdirSync(folder);
  for (let run = 0; run < runs; run++) {
    const text = records.filter(() => random(10) > 0)
      .map(([, places, count]) => `${places}${random(2)} ${Math.ceil(Number(count) * (50 + random(150)) / 100)}\n`);
    Deno.writeTextFileSync(`${folder}/${run}.fdata`, text.join(""));
  }
  return folder;
}
