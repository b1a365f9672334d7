import { convertRecording, diff } from "../../mod.ts";
import { agreement, buildRecorder } from "../peers/perf_references.ts";
import { bolt, buildLoop, EVERY_BRANCH, step, type Stepped } from "../peers/stepping.ts";
import { corpus, corpusSource, llvm } from "../support/peers.ts";
import { mustRun, scratch } from "../support/process.ts";

const change = (after: number, before: number) => `${(100 * (after / before - 1)).toFixed(2)}%`;

export async function bench() {
  using folder = scratch();
  const recorder = await buildRecorder(folder.file("recorder"));
  const short = ["taken=53", "instructions=101", "clock=101"];
  const loop = async (name: string, isUnrolled: boolean) =>
    step(recorder, [await buildLoop(folder.file(name), isUnrolled)], short);
  await compare("a loop, unrolled", await loop("plain", false), await loop("unrolled", true), short);

  const lua = await corpus("lua");
  const long = ["taken=101", "instructions=1009", "clock=1009"];
  const run = (binary: string) => step(recorder, [binary, corpusSource("drivers/brief.lua")], [EVERY_BRANCH, ...long]);
  Deno.copyFileSync(`${lua}/b`, folder.file("lua.orig"));
  const before = await run(folder.file("lua.orig"));
  const after = await run(await bolt(before.binary, `${lua}/b.fdata`, folder.file("lua.bolt")));
  await compare("Lua, BOLTed", before, after, long);
  for (const event of [EVERY_BRANCH, long[0]]) {
    const totals = diff(await before.load(event), await after.load(event)).layoutTotals!;
    for (const [side, { truth }] of [["before", before], ["after", after]] as const) {
      const { takenBranches, calls } = totals[side];
      console.log(
        `  ${event}, ${side}: ${truth.jumps} taken branches, off by ${change(takenBranches, truth.jumps)}; ` +
          `${truth.calls} calls, off by ${change(calls, truth.calls)}`,
      );
    }
  }
  const recording = after.recording(EVERY_BRANCH);
  await convertRecording(after.binary, recording, folder.file("ours"));
  await mustRun([llvm("perf2bolt"), after.binary, "-p", recording, "-o", folder.file("theirs")]);
  const [ours, theirs] = ["ours", "theirs"].map((name) => Deno.readTextFileSync(folder.file(name)));
  console.log(
    `  translated fdata agrees with perf2bolt's on ${(100 * agreement(ours, theirs)).toFixed(3)}% of the weight`,
  );
}

async function compare(title: string, before: Stepped, after: Stepped, events: string[]) {
  console.log(title);
  for (const event of events) {
    const result = diff(await before.load(event), await after.load(event));
    const unit = result.unit as "instructions" | "nanoseconds";
    console.log(
      `  ${event}: ${change(result.after.total, result.before.total)} in ${unit}, ` +
        `truly ${change(after.truth[unit], before.truth[unit])}; the totals are off by ` +
        `${change(result.before.total, before.truth[unit])} and ${change(result.after.total, after.truth[unit])}`,
    );
  }
}
