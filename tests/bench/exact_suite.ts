/** How well callgrind's edges agree with those of BOLT's instrumentation. */
import { loadRun, type Run } from "../../mod.ts";
import { corpusSource, llvm } from "../support/peers.ts";
import { HOTLENS, inRepository, mustRun, scratch } from "../support/process.ts";

function edgesOf(run: Run): Map<string, number> {
  const own = run.binary.file.split("/").at(-1);
  const edges = run.edges().toArray().filter(({ module }) => module === own);
  return new Map(edges.map(({ fromAddress, toAddress, count }) => [`${fromAddress} ${toAddress}`, count]));
}

export async function bench() {
  using folder = scratch();
  const script = corpusSource("drivers/mixed.lua");
  for (const version of ["5.3", "5.4"]) {
    const [lua, counting, fdata] = ["", ".counting", ".fdata"].map((ending) => folder.file(`lua${version}${ending}`));
    const source = [`-I/usr/include/lua${version}`, inRepository("tests/bench/steady_lua.c"), `-l:liblua${version}.a`];
    await mustRun(["gcc", "-O2", "-no-pie", ...source, "-lm", "-ldl", "-Wl,--emit-relocs", "-o", lua]);
    // BOLT otherwise infers most edges, wrongly where a longjmp leaves. The address of lua_newstate is part of the seed.
    const flags = ["--conservative-instrumentation", "--skip-funcs=lua_newstate", `--instrumentation-file=${fdata}`];
    await mustRun([llvm("llvm-bolt"), lua, "--strict", "--instrument", ...flags, "-o", counting]);
    await mustRun([counting, script]);
    await mustRun([...HOTLENS, "run", "--exact", "--keep", folder.file("kept"), `${lua} ${script}`]);
    const ours = edgesOf(await loadRun(folder.file("kept/before")));
    const bolts = edgesOf(await loadRun(lua, fdata));
    let shared = 0;
    let all = 0;
    for (const edge of new Set([...ours.keys(), ...bolts.keys()])) {
      shared += Math.min(ours.get(edge) ?? 0, bolts.get(edge) ?? 0);
      all += Math.max(ours.get(edge) ?? 0, bolts.get(edge) ?? 0);
    }
    console.log(
      `lua ${version}: ${(100 * shared / all).toFixed(3)}% of the weight, ${ours.size} and ${bolts.size} edges`,
    );
  }
}
