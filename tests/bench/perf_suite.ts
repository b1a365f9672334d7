import { loadRun } from "../../lib/api/load_run.ts";
import { agreement, buildRecorder, samplesBesidePerfReport } from "../peers/perf_references.ts";
import { corpus, corpusSource, llvm } from "../support/peers.ts";
import { HOTLENS, mustRun, scratch } from "../support/process.ts";
import { race, scaling } from "./measure.ts";

/** The recorder takes 816 bytes a sample, so 1,500 samples written 410 times come to 500 MB. */
const SAMPLES = 1500;
const REPEATS = 410;

export async function bench() {
  await compareWithPerfReport();
  using folder = scratch();
  const recorder = await buildRecorder(folder.file("recorder"));
  const binary = `${await corpus("sqlite")}/a`;
  const convert = (
    recording: string,
    output = "ours",
  ) => [...HOTLENS, "perf2bolt", binary, "-p", recording, "-o", folder.file(output)];
  const record = async (repeats: number) => {
    const path = folder.file(`${repeats}.data`);
    const stdin = Deno.readFileSync(corpusSource("drivers/writes.sql"));
    await mustRun([recorder, "-n", `${SAMPLES}`, "-i", "30", "-r", `${repeats}`, "-o", path, "--", binary], { stdin });
    return path;
  };
  const large = await record(REPEATS);
  const medium = await record(REPEATS / 10);
  const small = await record(4);
  const peer = [llvm("perf2bolt"), binary, "-p", large, "-o", folder.file("theirs")];
  await race(
    `perf2bolt, ${(Deno.statSync(large).size / 1e6).toFixed(0)} MB of branch records of SQLite`,
    convert(large),
    peer,
  );
  const [ours, theirs] = ["ours", "theirs"].map((name) => Deno.readTextFileSync(folder.file(name)));
  console.log(`  the two agree on ${(100 * agreement(ours, theirs)).toFixed(3)}% of the weight`);
  await scaling("perf.data", convert(medium), convert(large));

  const texts: Record<string, (recording: string, output: string) => Promise<unknown>> = {
    "perf script text": (recording, output) =>
      mustRun([
        "sh",
        "-c",
        'perf script -f -i "$0" -F pid,brstack --show-mmap-events >"$1"',
        recording,
        folder.file(output),
      ]),
    "PERFTEXT": (recording, output) => mustRun([...convert(recording, output), "--profile-format=perfscript"]),
  };
  for (const [name, write] of Object.entries(texts)) {
    await write(small, "usual"), await write(medium, "tenfold");
    await scaling(name, convert(folder.file("usual")), convert(folder.file("tenfold")));
  }
  await mustRun([...convert(small, "traces"), "--profile-format=preagg"]);
  const repeated = (times: number) =>
    folder.file(`traces.${times}`, Deno.readTextFileSync(folder.file("traces")).repeat(times));
  await scaling("pre-aggregated text", convert(repeated(50)), convert(repeated(500)));
}

async function compareWithPerfReport() {
  const python = await corpus("python");
  for (const side of ["a", "b"]) {
    const recording = `${python}/${side}.perf.data`;
    const run = await loadRun(`${python}/${side}`, recording);
    const { ours, theirs } = await samplesBesidePerfReport(run, recording, side);
    const names = [...new Set([...ours.keys(), ...theirs.keys()])];
    const differing = names.filter((name) => ours.get(name) !== theirs.get(name));
    console.log(
      `python ${side}: ${names.length - differing.length} of ${names.length} functions have perf report's samples`,
    );
    for (const name of differing) console.log(`  ${name}: ${ours.get(name) ?? 0} here, ${theirs.get(name) ?? 0} there`);
  }
}
