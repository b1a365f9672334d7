import assert from "node:assert/strict";
import { type BlockProfile, loadProfile } from "../../mod.ts";
import { built } from "../support/core.ts";
import { writeFdataRuns } from "../support/fdata_runs.ts";
import { corpus, llvm } from "../support/peers.ts";
import { HOTLENS, mustRun, scratch } from "../support/process.ts";

const both = (...args: string[]) =>
  Promise.all([mustRun([...HOTLENS, "merge-fdata", ...args]), mustRun([llvm("merge-fdata"), ...args])]);

Deno.test("a hundred fdata files merge to merge-fdata's records", async () => {
  using folder = scratch();
  const runs = writeFdataRuns(Deno.readTextFileSync(`${await corpus("lua")}/b.fdata`), folder.file("runs"), 100);
  const [ours, theirs] = (await both(runs)).map(({ stdout }) => stdout.split("\n").sort());
  assert.deepEqual(ours, theirs);
});

Deno.test("YAML merges to merge-fdata's counts, and its functions are listed alike", async () => {
  const inputs = [built("gcc-pie.yaml"), built("gcc-pie.yaml")];
  const [ours, theirs] = await Promise.all(
    (await both(...inputs)).map(({ bytes }) => loadProfile(bytes)),
  ) as BlockProfile[];
  // merge-fdata has successors in an arbitrary order, and adds up only one target of an indirect call.
  const counts = (profile: BlockProfile) =>
    profile.functions().toArray().flatMap(({ name, count, blocks }) => [
      `${name} ${count}`,
      ...blocks.flatMap(({ index, entries, calls, successors }) =>
        [entries, calls.length, calls.length === 1 && calls[0], ...successors].map((part) =>
          JSON.stringify([name, index, part])
        )
      ),
    ]).sort();
  assert.deepEqual(counts(ours), counts(theirs));
  for (const by of ["exec", "branches"]) {
    const [ours, theirs] = await both(...inputs, "-q", `--print=${by}`);
    assert.deepEqual([ours.stdout, ours.stderr], ["", theirs.stderr.slice(theirs.stderr.indexOf("Functions sorted"))]);
  }
});
