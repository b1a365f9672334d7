import { costsOf } from "../../lib/api/run.ts";
import { loadRun } from "../../mod.ts";
import { corpus, corpusSource } from "../support/peers.ts";
import { HOTLENS, scratch } from "../support/process.ts";
import { boltVerdict, scoreBenefit, scoreTransfer, type TransferScore } from "../support/transfer_score.ts";
import { describe, measure } from "./measure.ts";
import { releases } from "./releases.ts";

export async function bench() {
  const lua = await corpus("lua");
  const sqlite = await releases("sqlite");
  console.log("The benefit is the share that a profile keeps of a fresh one's saving in taken branches.");
  console.log("Scores are edge overlap / branch agreement, against a fresh profile of the new binary.");
  await report("lua", `${lua}/a`, `${lua}/b`, ["--", corpusSource("drivers/mixed.lua")]);
  for (const library of ["zstd", "libxml2"] as const) {
    const folder = await releases(library);
    await report(`${library}, which nothing was tuned on`, `${folder}/a`, `${folder}/b`, []);
  }
  await report("lua, to the same binary", `${lua}/b`, `${lua}/b`);
  await report("SQLite 3.39 to 3.49", `${sqlite}/a`, `${sqlite}/b`);
  using folder = scratch();
  const judged = await withoutSkipped(`${sqlite}/a`, `${sqlite}/b`, folder.file("a"));
  await report("the same, without the functions that the fresh profile has no edges in", judged, `${sqlite}/b`);
  const llvm = await corpus("llvm");
  await report("llvm", `${llvm}/a`, `${llvm}/b`);
}

/**
 * BOLT's instrumentation skips some functions, such as the bytecode interpreter of SQLite 3.49, and any count in them
 * then scores as wrong. This copies the old build, with a profile that has no records inside those either.
 */
async function withoutSkipped(old: string, current: string, copy: string) {
  const fresh = await loadRun(current, `${current}.fdata`);
  const skipped = new Set(costsOf(fresh).hot.filter((fn) => fn.lacksEdges).map((fn) => fn.symbol));
  const isSkipped = (name: string | undefined) => skipped.has(name?.replace(/(\.cold)?\/\d+$/, "") ?? "");
  const lines = Deno.readTextFileSync(`${old}.fdata`).split("\n").filter((line) => {
    const [, from, , , to] = line.split(" ");
    return !(isSkipped(from) && isSkipped(to));
  });
  Deno.copyFileSync(old, copy);
  Deno.writeTextFileSync(`${copy}.fdata`, lines.join("\n"));
  return copy;
}

async function report(title: string, old: string, current: string, workload?: string[]) {
  using folder = scratch();
  const guess = folder.file("guess.fdata");
  const command = ["transfer", old, current, "--profile", `${old}.fdata`, "-o", guess];
  const time = await measure([...HOTLENS, ...command], { repeats: 1 });
  const format = ({ edgeOverlap, branchAgreement }: TransferScore) =>
    `${edgeOverlap.toFixed(3)} / ${branchAgreement.toFixed(3)}`;
  const { profiled, stale } = await boltVerdict(current, guess, ["--strict"]);
  console.log(`${title}\n  hotlens    ${format(await scoreTransfer(current, guess))}, in ${describe(time)}`);
  console.log(`             llvm-bolt finds ${stale} of ${profiled} functions stale`);
  console.log(`  llvm-bolt  ${format(await scoreTransfer(current, "--bolt", old, `${old}.fdata`))}`);
  if (!workload) return;
  const { carried, bolt } = await scoreBenefit(old, current, guess, workload);
  console.log(`  benefit kept: hotlens ${(100 * carried).toFixed(1)}%, llvm-bolt ${(100 * bolt).toFixed(1)}%`);
}
