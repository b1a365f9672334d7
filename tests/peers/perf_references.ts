/** What the comparisons with perf and perf2bolt share with their benchmark. */
import { existsSync } from "node:fs";
import { basename } from "node:path";
import { corpusSource } from "../support/peers.ts";
import { HOTLENS, mustRun } from "../support/process.ts";

/** Another home folder must not hide the packages that are installed. */
const DENO_DIR: string = JSON.parse((await mustRun([Deno.execPath(), "info", "--json"])).stdout).denoDir;

export async function buildRecorder(path: string) {
  await mustRun(["cc", "-O2", "-o", path, corpusSource("branch_recorder.c")]);
  return path;
}

/** The share of the weight on which two fdata files agree. */
export function agreement(ours: string, theirs: string) {
  const counts = [ours, theirs].map((text) => {
    const records = text.replace(/^boltedcollection\n/, "").trimEnd().split("\n").map((line) =>
      /^(.*) \d+ (\d+)$/.exec(line)!
    );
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

/** perf in a folder, with a cache of its own there. */
export function perfIn(cwd: string, env: Record<string, string> = {}) {
  const options = { cwd, env: { HOME: cwd, DENO_DIR, ...env } };
  const record = (output: string, command: string[]) =>
    mustRun(["perf", "record", "-e", "cpu-clock", "-F", "10000", "-o", output, "--", ...command], options);
  return { options, record };
}

/**
 * The share of the samples that `perf report` names which `hotlens report` has in the same function of the same module.
 * Of the symbols at one address the two may show different ones, so `nm` says which are aliases.
 */
export async function agreementWithPerfReport(cwd: string, recording: string) {
  const { options } = perfIn(cwd);
  const output = async (...command: string[]) => (await mustRun(command, options)).stdout;
  const files = (await output("perf", "buildid-list", "-f", "-i", recording)).trim().split("\n").map((line) =>
    line.split(" ")
  );
  const firstAliases = new Map<string, string>();
  for (const [id, path] of files.filter(([, path]) => path !== "[kernel.kallsyms]")) {
    const entry = `${cwd}/.debug/.build-id/${id.slice(0, 2)}/${id.slice(2)}`;
    const copies = ["elf", "debug", "vdso"].map((name) => `${entry}/${name}`).filter((copy) => existsSync(copy));
    const byAddress = new Map<string, string>();
    for (const flags of [[], ["-D"]]) {
      for (
        const [, address, name] of (await output("nm", "--defined-only", ...flags, ...copies)).matchAll(
          /^(\w{16}) [tTwWi] ([^@\n]+)/gm,
        )
      ) {
        firstAliases.getOrInsert(`${basename(path)} ${name}`, byAddress.getOrInsert(address, name));
      }
    }
  }
  const add = (sums: Map<string, number>, module: string, symbol: string, samples: number) => {
    const name = symbol.replace(/\.cold(\.\d+)?$/, "").replace(/@.*/, "");
    const key = `${module} ${/@plt$/i.test(symbol) ? "[stubs]" : firstAliases.get(`${module} ${name}`) ?? name}`;
    sums.set(key, (sums.get(key) ?? 0) + samples);
  };
  const theirs = new Map<string, number>();
  const report = await output(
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
  );
  for (const [, samples, module, symbol] of report.matchAll(/^ *(\d+) *\|(\S+) *\|\[.\] (?!0x|0{16})(\S+)/gm)) {
    add(theirs, module === "[kernel.kallsyms]" ? "[kernel]" : module, symbol, Number(samples));
  }
  const ours = new Map<string, number>();
  const { rows } = JSON.parse(await output(...HOTLENS, "report", recording, "--format", "json", "--top", "0"));
  for (const { module, symbol, samples } of rows) if (symbol !== null) add(ours, module, symbol, samples);
  const named = theirs.values().reduce((sum, samples) => sum + samples);
  const agreeing = theirs.entries().reduce((sum, [key, samples]) => sum + Math.min(samples, ours.get(key) ?? 0), 0);
  const differing = [...theirs].filter(([key, samples]) => samples > (ours.get(key) ?? 0)).map(([key]) => key);
  return { share: agreeing / named, named, differing, modules: new Set(theirs.keys().map((key) => key.split(" ")[0])) };
}
