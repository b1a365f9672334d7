/** Source positions against llvm-symbolizer: agreement, and the time that lines add to a diff. Needs `googletest`. */
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { costsOf } from "../../lib/api/run.ts";
import { diff, loadRun, type Run } from "../../mod.ts";
import { corpus, llvm } from "../support/peers.ts";
import { inRepository, mustRun, scratch } from "../support/process.ts";
import { addressList, compareWithSymbolizer, instructionAddresses } from "../support/symbolizer.ts";
import { measure, scaling } from "./measure.ts";

const JOB = [Deno.execPath(), "run", "-A", inRepository("tests/bench/dwarf_job.ts")];

interface Build {
  name: string;
  binary: string;
  profile: string;
}

/** Built and recorded once, beside the corpus. A build takes a few minutes. */
async function gmock(folder: string, compiler: "gcc" | "clang", version: number): Promise<Build> {
  const binary = `${folder}/${compiler}-dwarf${version}`;
  const profile = `${binary}.perf.data`;
  if (!existsSync(binary)) {
    await Deno.mkdir(folder, { recursive: true });
    const command = [compiler === "gcc" ? "g++" : llvm("clang++"), `-gdwarf-${version}`];
    await mustRun(["sh", inRepository("tests/bench/build_gmock_tests.sh"), binary, ...command]);
  }
  if (!existsSync(profile)) {
    const workload = [binary, "--gtest_repeat=400", "--gtest_brief=1", "--gtest_filter=-*Death*:*Performance*"];
    await mustRun(["perf", "record", "-q", "-e", "cpu-clock:u", "-F", "20000", "-o", profile, ...workload]);
  }
  return { name: `GoogleMock, ${compiler}, DWARF ${version}`, binary, profile };
}

function executedAddresses(run: Run) {
  const addresses: number[] = [];
  for (const fn of costsOf(run).hot) fn.forEachExecuted((index) => addresses.push(fn.function.code.address(index)));
  return addresses;
}

async function agreement({ name, binary, profile }: Build) {
  const run = await loadRun(binary, profile);
  console.log(`${name} (${(Deno.statSync(binary).size / 1e6).toFixed(0)} MB)`);
  const sets = { "executed addresses": executedAddresses(run), "instructions": await instructionAddresses(binary) };
  for (const [what, addresses] of Object.entries(sets)) {
    const { differences } = await compareWithSymbolizer(binary, run.binary.debugInfo, addresses);
    console.log(`  ${addresses.length - differences.length} of ${addresses.length} ${what} have the peer's frames`);
  }
}

async function speed(before: Build, after: Build) {
  using folder = scratch();
  const runs = [await loadRun(before.binary, before.profile), await loadRun(after.binary, after.profile)];
  const peer = { seconds: 0, cpuSeconds: 0 };
  for (const run of runs) {
    const stdinFile = folder.file("addresses", addressList(executedAddresses(run)));
    const one = await measure([llvm("llvm-symbolizer"), "--no-debuginfod", `--obj=${run.binary.file}`], { stdinFile });
    peer.seconds += one.seconds;
    peer.cpuSeconds += one.cpuSeconds;
  }
  const timings: (typeof peer)[] = [];
  for (let repeat = 0; repeat < 3; repeat++) {
    const { stdout } = await mustRun([...JOB, "lines", before.binary, before.profile, after.binary, after.profile]);
    timings.push(JSON.parse(stdout));
  }
  const ours = timings.sort((a, b) => a.seconds - b.seconds)[1];
  const lines = diff(runs[0], runs[1]).lines();
  const shown = ({ seconds, cpuSeconds }: typeof peer) => `${seconds.toFixed(2)} s (${cpuSeconds.toFixed(2)} s CPU)`;
  console.log(`lines of a diff: ${before.name} -> ${after.name}\n  hotlens  ${shown(ours)}\n  peer     ${shown(peer)}`);
  const lost = Math.abs(lines.sum("before") - runs[0].total) + Math.abs(lines.sum("after") - runs[1].total);
  console.log(
    `  ${
      (ours.seconds / peer.seconds).toFixed(2)
    } times the peer's time; ${lines.length} rows, off the totals by ${lost}`,
  );
}

async function growth() {
  using folder = scratch();
  const generated = async (functions: number) => {
    const source = "static inline __attribute__((always_inline)) int mix(int x) {\n  return x * 31 + (x >> 3);\n}\n" +
      Array.from({ length: functions }, (_, i) => `int f${i}(int x) {\n  return mix(x) + mix(${i});\n}\n`).join("");
    const binary = folder.file(`${functions}.so`);
    await mustRun([llvm("clang"), "-g", "-shared", "-fPIC", folder.file(`${functions}.c`, source), "-o", binary]);
    return [...JOB, "frames", binary];
  };
  await scaling("DWARF", await generated(5_000), await generated(50_000));
}

export async function bench() {
  const python = await corpus("python");
  const folder = `${dirname(python)}/gmock`;
  const cpython = (name: string) => ({
    name: `CPython ${name}, gcc, LTO`,
    binary: `${python}/${name}`,
    profile: `${python}/${name}.fdata`,
  });
  const pairs = [[cpython("a"), cpython("b")]];
  for (const compiler of ["gcc", "clang"] as const) {
    pairs.push([await gmock(folder, compiler, 4), await gmock(folder, compiler, 5)]);
  }
  for (const build of pairs.flat()) await agreement(build);
  for (const [before, after] of pairs) await speed(before, after);
  await growth();
}
