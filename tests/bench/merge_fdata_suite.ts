import assert from "node:assert/strict";
import { writeFdataRuns } from "../support/fdata_runs.ts";
import { corpus, llvm } from "../support/peers.ts";
import { HOTLENS, scratch } from "../support/process.ts";
import { race } from "./measure.ts";

/** A hundred whole profiles of `llvm` would be 7 GB. */
const MAX_BYTES = 10_000_000;

export async function bench() {
  for (const entry of ["sqlite", "llvm"]) {
    using folder = scratch();
    const whole = Deno.readTextFileSync(`${await corpus(entry)}/b.fdata`);
    const runs = writeFdataRuns(whole.slice(0, whole.lastIndexOf("\n", MAX_BYTES)), folder.file("runs"), 100);
    const outputs = [folder.file("ours"), folder.file("theirs")];
    await race(
      `merge 100 fdata files of ${entry}`,
      [...HOTLENS, "merge-fdata", runs, "-o", outputs[0]],
      [llvm("merge-fdata"), runs, "-o", outputs[1]],
    );
    const [ours, theirs] = outputs.map((file) => Deno.readTextFileSync(file).split("\n").sort());
    assert.deepEqual(ours, theirs);
  }
}
