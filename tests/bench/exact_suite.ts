/** How well callgrind's edges agree with those of BOLT's instrumentation. */
import { loadRun, type Run } from "../../mod.ts";
import { corpus, corpusSource } from "../support/peers.ts";
import { mustRun, scratch } from "../support/process.ts";

function edgesOf(run: Run): Map<string, number> {
  const own = run.binary.file.split("/").at(-1);
  const edges = run.edges().toArray().filter(({ module }) => module === own);
  return new Map(edges.map(({ fromAddress, toAddress, count }) => [`${fromAddress} ${toAddress}`, count]));
}

export async function bench() {
  using folder = scratch();
  const lua = await corpus("lua");
  for (const side of ["a", "b"]) {
    const flags = ["--dump-instr=yes", "--collect-jumps=yes", `--callgrind-out-file=${folder.file(side)}`];
    await mustRun(["valgrind", "--tool=callgrind", ...flags, `${lua}/${side}`, corpusSource("drivers/mixed.lua")]);
    const ours = edgesOf(await loadRun(folder.file(side)));
    const bolts = edgesOf(await loadRun(`${lua}/${side}`, `${lua}/${side}.fdata`));
    let shared = 0;
    let all = 0;
    for (const edge of new Set([...ours.keys(), ...bolts.keys()])) {
      shared += Math.min(ours.get(edge) ?? 0, bolts.get(edge) ?? 0);
      all += Math.max(ours.get(edge) ?? 0, bolts.get(edge) ?? 0);
    }
    console.log(`lua ${side}: ${(100 * shared / all).toFixed(3)}% of the weight, ${ours.size} and ${bolts.size} edges`);
  }
}
