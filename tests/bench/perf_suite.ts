import { agreement, agreementWithPerfReport, buildRecorder, perfIn } from "../peers/perf_references.ts";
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

/** Debian's CPython, linked from one of its static libraries and then, at the same path, from the other. */
async function compareWithPerfReport() {
  using folder = scratch();
  const { options, record } = perfIn(folder.path, { PYTHONHASHSEED: "0", PYTHONHOME: "/usr" });
  const config = "/usr/lib/python3.11/config-3.11-x86_64-linux-gnu";
  const libraries = { "old.data": "libpython3.11.a", "new.data": "libpython3.11-pic.a" };
  const main = folder.file(
    "main.c",
    "int Py_BytesMain(int, char **);\nint main(int n, char **v) { return Py_BytesMain(n, v); }\n",
  );
  for (const [recording, library] of Object.entries(libraries)) {
    await mustRun([
      "gcc",
      "-no-pie",
      "-rdynamic",
      main,
      `${config}/${library}`,
      "-lm",
      "-lz",
      "-lexpat",
      "-o",
      "python",
    ], options);
    await record(recording, ["./python", corpusSource("drivers/mixed.py")]);
  }
  for (const recording of Object.keys(libraries)) {
    const { share, named, modules, differing } = await agreementWithPerfReport(folder.path, recording);
    console.log(
      `CPython, ${recording}: ${
        (100 * share).toFixed(2)
      }% of the ${named} samples that perf report names, in ${modules.size} modules`,
    );
    for (const name of differing) console.log(`  fewer in ${name}`);
  }
  console.log((await mustRun([...HOTLENS, "diff", "old.data", "new.data", "--by", "module"], options)).stdout);
}
