/** What the comparisons with perf and perf2bolt share with their benchmark. */
import { costsOf, type Run } from "../../lib/api/run.ts";
import { corpusSource } from "../support/peers.ts";
import { mustRun } from "../support/process.ts";

export async function buildRecorder(path: string) {
  await mustRun(["cc", "-O2", "-o", path, corpusSource("branch_recorder.c")]);
  return path;
}

/** The share of the weight on which two fdata files agree. */
export function agreement(ours: string, theirs: string) {
  const counts = [ours, theirs].map((text) => {
    const records = text.trimEnd().split("\n").map((line) => /^(.*) \d+ (\d+)$/.exec(line)!);
    return new Map(records.map(([, ends, count]) => [ends, Number(count)]));
  });
  let common = 0;
  let all = 0;
  for (const ends of new Set(counts.flatMap((one) => [...one.keys()]))) {
    const [a, b] = counts.map((one) => one.get(ends) ?? 0);
    common += Math.min(a, b);
    all += Math.max(a, b);
  }
  return common / all;
}

/** Samples by symbol, as `perf report` has them for one file and as a run has them. PLT stubs are one row. */
export async function samplesBesidePerfReport(run: Run, recording: string, file: string, ...flags: string[]) {
  const report = [
    "perf",
    "report",
    "-f",
    "-i",
    recording,
    "--stdio",
    "--no-demangle",
    "-t",
    "|",
    "-F",
    "sample,dso,sym",
  ];
  const theirs = new Map<string, number>();
  const ours = new Map<string, number>();
  // Of the symbols at one address, perf may show another than we do.
  const firstNames = new Map(
    costsOf(run).hot.flatMap(({ function: fn }) => fn.aliases.map((alias) => [alias, fn.symbol])),
  );
  const add = (sums: Map<string, number>, symbol: string, samples: number) => {
    const name = /@plt$|^(0x)?[0-9a-f]{16}$|^\[no function\]$/i.test(symbol)
      ? "[stubs]"
      : firstNames.get(symbol) ?? symbol;
    sums.set(name, (sums.get(name) ?? 0) + samples);
  };
  for (const line of (await mustRun([...report, ...flags])).stdout.split("\n")) {
    const [samples, object, symbol] = line.split("|").map((field) => field.trim());
    if (object === file) add(theirs, symbol.slice("[.] ".length).replace(/\.cold(\.\d+)?$/, ""), Number(samples));
  }
  for (const { name, symbol, samples } of run.functions()) {
    if (symbol !== null || name === "[no function]") add(ours, symbol ?? name, samples!);
  }
  return { ours, theirs };
}
