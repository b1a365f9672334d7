/**
 * How often `hotlens run` raises a false alarm on real runs, and how often it finds a planted slowdown. It wants an idle
 * machine. HOTLENS_TRIALS chooses the cases and their trials, as in `unchanged=40,function=20`.
 */
import { loadavg } from "node:os";
import { median } from "../../lib/stats/intervals.ts";
import { hotlens, inRepository, mustRun, scratch } from "../support/process.ts";

const PLANTED = "hash_words";
/** The planted function's code is the same in every build, which is the harder case. */
const CASES: Record<string, { flags: string[]; isLoaded?: boolean }> = {
  unchanged: { flags: [] },
  loaded: { flags: [], isLoaded: true },
  function: { flags: ["-DEXTRA_PERCENT=10"] },
  everything: { flags: ["-DROUNDS=46"] },
};
const TRIALS = Deno.env.get("HOTLENS_TRIALS") ?? "unchanged=40,loaded=40,function=20,everything=20";
const MAX_TIME = Deno.env.get("HOTLENS_MAX_TIME");
/** Keeps one processor busy and idle in turn, for up to three seconds at a time. */
const NEIGHBOUR =
  `for (const memory = new Float64Array(1 << 22);; await new Promise((go) => setTimeout(go, Math.random() * 3000)))
  for (const end = Date.now() + Math.random() * 3000; Date.now() < end;) memory.fill(Math.random());`;

interface Report {
  gate: { outcome: string; growth: number; text: string };
  findings: { name: string; delta: number; text: string }[];
}

async function trial(before: string, after: string) {
  const start = performance.now();
  const flags = ["--fail-above", "2%", "--format", "json", ...MAX_TIME ? ["--max-time", MAX_TIME] : []];
  const { stdout, stderr } = await hotlens(["run", ...flags, before, after]);
  if (stdout === "") throw new Error(stderr);
  const { gate, findings }: Report = JSON.parse(stdout);
  const seconds = (performance.now() - start) / 1000;
  // The edit is in main, which passes the count, so a finding about main may name the function that it made slower.
  const names = findings.map(({ name, delta, text }) =>
    (delta > 0 ? "+" : "-") + (text.includes(PLANTED) ? PLANTED : name)
  );
  console.log(`  ${seconds.toFixed(0)} s, load ${loadavg()[0].toFixed(1)}, [${names}] ${gate.text}`);
  return { ...gate, names, seconds };
}

export async function bench() {
  using folder = scratch();
  const build = async (name: string, flags: string[]) => {
    await mustRun([
      "gcc",
      "-O2",
      "-g",
      ...flags,
      inRepository("tests/bench/noise_workload.c"),
      "-o",
      folder.file(name),
    ]);
    return folder.file(name);
  };
  const before = await build("before", []);
  for (const [name, count] of TRIALS.split(",").map((part) => part.split("="))) {
    const after = await build(name, CASES[name].flags);
    const neighbour = CASES[name].isLoaded && new Deno.Command(Deno.execPath(), { args: ["eval", NEIGHBOUR] }).spawn();
    const results: Awaited<ReturnType<typeof trial>>[] = [];
    try {
      while (results.length < Number(count)) results.push(await trial(before, after));
    } finally {
      if (neighbour) neighbour.kill();
    }
    const countOf = (isIt: (result: typeof results[0]) => boolean) => results.filter(isIt).length;
    const outcomes = ["pass", "undecided", "fail"].map((word) =>
      `${countOf(({ outcome }) => outcome === word)} ${word}`
    );
    const seconds = results.map(({ seconds }) => seconds);
    console.log(
      `${name}, of ${count}: ${outcomes.join(", ")}; ` +
        `${countOf(({ names, outcome }) => names.length > 0 || outcome === "fail")} with a finding or a failed gate, ` +
        `${countOf(({ names }) => names.includes(`+${PLANTED}`))} name ${PLANTED}, ` +
        `${countOf(({ names }) => names.some((found) => found !== `+${PLANTED}`))} name another; ` +
        `median growth ${(100 * median(results.map(({ growth }) => growth))).toFixed(1)}%, ` +
        `median ${median(seconds).toFixed(0)} s, longest ${Math.max(...seconds).toFixed(0)} s`,
    );
  }
}
