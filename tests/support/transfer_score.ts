import { corpusSource, llvm } from "./peers.ts";
import { mustRun } from "./process.ts";

export interface TransferScore {
  edgeOverlap: number;
  branchAgreement: number;
}

/** Scores against the fresh profile beside the binary. `candidate` is an fdata file, or `--bolt OLD OLD.fdata`. */
export async function scoreTransfer(binary: string, ...candidate: string[]): Promise<TransferScore> {
  const { stdout } = await mustRun([
    "python3",
    corpusSource("score_transfer.py"),
    binary,
    `${binary}.fdata`,
    ...candidate,
  ]);
  return JSON.parse(stdout);
}

/**
 * The share of a fresh profile's saving in taken branches that a carried one keeps, and that llvm-bolt's own inference
 * does. `workload` goes to the script: the program's arguments after `--`, or `--stdin FILE`.
 */
export async function scoreBenefit(old: string, current: string, carried: string, workload: string[]) {
  const files = [old, current, `${old}.fdata`, `${current}.fdata`, carried];
  const { stdout } = await mustRun(["python3", corpusSource("score_benefit.py"), "--json", ...files, ...workload]);
  return JSON.parse(stdout).kept as { carried: number; bolt: number };
}

/** How many functions llvm-bolt finds a profile for, and for how many of those it does not fit. */
export async function boltVerdict(binary: string, profile: string, flags: string[] = []) {
  const { stdout, stderr } = await mustRun([llvm("llvm-bolt"), binary, "--data", profile, "-o", "/dev/null", ...flags]);
  const count = (pattern: RegExp) => Number(pattern.exec(stdout + stderr)?.[1] ?? 0);
  return {
    profiled: count(/(\d+) out of \d+ functions in the binary .* have non-empty execution profile/),
    stale: count(/(\d+) \(.*\) functions? ha(?:s|ve) invalid \(possibly stale\) profile/),
  };
}
