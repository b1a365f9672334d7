/** `hotlens profgen` beside llvm-profgen, on branch records of real programs from both compilers. */
import { existsSync } from "node:fs";
import { buildRecorder } from "../peers/perf_references.ts";
import { corpusFolder, corpusSource, llvm } from "../support/peers.ts";
import { HOTLENS, mustRun, scratch } from "../support/process.ts";
import { race } from "./measure.ts";

const CLANG = ["clang-22", "-O2", "-gline-tables-only", "-fdebug-info-for-profiling"];
const GCC = ["gcc", "-O2", "-g"];
const BUILDS = [["zstd", CLANG], ["libxml2", GCC], ["sqlite", CLANG]] as const;
/** The recorder takes 816 bytes a sample. */
const LARGE_SAMPLES = 500e6 / 816;

export async function bench() {
  using folder = scratch();
  const recorder = await buildRecorder(folder.file("recorder"));
  const [ours, theirs, data] = ["ours", "theirs", "perf.data"].map((name) => folder.file(name));
  for (const [program, compiler] of BUILDS) {
    const built = `${corpusFolder()}/${program}-${compiler[0]}`;
    if (!existsSync(`${built}/.done`)) await mustRun([corpusSource("build_releases.sh"), built, program, ...compiler]);
    const record = (...flags: string[]) =>
      mustRun([recorder, "-n", "1500", "-i", "30", ...flags, "-o", data, "--", `${built}/b`], {
        stdin: Deno.readFileSync(`${built}/input`),
      });
    const flags = [`--binary=${built}/b`, `--perfdata=${data}`, "--output"];
    const commands = [[...HOTLENS, "profgen", ...flags, ours], [llvm("llvm-profgen"), ...flags, theirs]];
    const samples = Number(/wrote (\d+)/.exec((await record()).stderr)![1]);
    for (const command of commands) await mustRun(command);
    const { stdout } = await mustRun([llvm("llvm-profdata"), "overlap", "--sample", theirs, ours]);
    console.log(`${program} by ${compiler[0]}, ${samples} samples:`, ...stdout.match(/Whole program .*/g)!);
    if (program !== "sqlite") continue;
    await record("-r", `${Math.ceil(LARGE_SAMPLES / samples)}`);
    await race(`${(Deno.statSync(data).size / 1e6).toFixed(0)} MB of branch records`, commands[0], commands[1], {
      repeats: 1,
    });
  }
}
