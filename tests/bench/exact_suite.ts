/** How well the edges of `hotlens run --exact` agree with those of BOLT's instrumentation. */
import { basename } from "node:path";
import { type EdgeRow, loadRun, type Run } from "../../mod.ts";
import { corpusSource, llvm } from "../support/peers.ts";
import { HOTLENS, inRepository, mustRun, scratch } from "../support/process.ts";

const edgesOf = (run: Run) => run.edges().toArray().filter(({ module }) => module === basename(run.binary.file));

/** The sum of each edge's lesser count over the sum of its greater. */
function agreement(ours: EdgeRow[], bolts: EdgeRow[]): string {
  let shared = 0;
  let all = 0;
  for (const same of Map.groupBy([...ours, ...bolts], (edge) => `${edge.fromAddress} ${edge.toAddress}`).values()) {
    const counts = same.map(({ count }) => count);
    shared += counts.length > 1 ? Math.min(...counts) : 0;
    all += Math.max(...counts);
  }
  return `${(100 * shared / all).toFixed(3)}%`;
}

export async function bench() {
  using folder = scratch();
  const script = corpusSource("drivers/mixed.lua");
  for (const version of ["5.3", "5.4"]) {
    const [lua, counting, fdata] = ["", ".counting", ".fdata"].map((ending) => folder.file(`lua${version}${ending}`));
    const source = [`-I/usr/include/lua${version}`, inRepository("tests/bench/steady_lua.c"), `-l:liblua${version}.a`];
    await mustRun(["gcc", "-O2", ...source, "-lm", "-ldl", "-Wl,--emit-relocs,--wrap=luaS_hash", "-o", lua]);
    // BOLT otherwise infers most edges, and wrongly where a longjmp leaves a function.
    const flags = ["--strict", "--instrument", "--conservative-instrumentation", `--instrumentation-file=${fdata}`];
    await mustRun([llvm("llvm-bolt"), lua, ...flags, "-o", counting]);
    await mustRun([counting, script]);
    await mustRun([...HOTLENS, "run", "--exact", "--keep", folder.file("kept"), `${lua} ${script}`]);
    const ours = edgesOf(await loadRun(folder.file("kept/before")));
    const boltRun = await loadRun(lua, fdata);
    const bolts = edgesOf(boltRun);
    // A function that BOLT did not instrument is the source of no record.
    const sources = new Set(Deno.readTextFileSync(fdata).split("\n").map((line) => line.split(/[ /]/)[1]));
    const isCounted = ({ symbol }: EdgeRow) => sources.has(symbol);
    const skipped = new Set(ours.filter((edge) => !isCounted(edge)).map(({ name }) => name));
    console.log(
      `Lua ${version}: ${agreement(ours.filter(isCounted), bolts.filter(isCounted))} of the weight in the functions ` +
        `that BOLT counts, ${agreement(ours, bolts)} with those that it does not (${[...skipped].join(", ")})`,
    );
  }
}
