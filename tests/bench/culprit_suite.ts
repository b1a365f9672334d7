/** How often the first finding names the edit that made a real program slower. `CULPRITS` picks cases by a pattern. */
import { mean } from "../../lib/stats/intervals.ts";
import { diff, loadRun } from "../../mod.ts";
import { mustRun } from "../support/process.ts";
import { type Case, SETS } from "./culprits/cases.ts";
import { Commit, STACK_FLAGS, type StackMode } from "./culprits/commits.ts";

/** Of each regression, in each set of its recordings. */
const growths = new Map<string, number[]>();

export async function bench() {
  const wanted = new RegExp(Deno.env.get("CULPRITS") ?? "");
  for (const [set, cases] of Object.entries(SETS)) {
    for (
      const mode of set.endsWith("harmless") ? ["dwarf" as const] : Object.keys(STACK_FLAGS) as StackMode[]
    ) {
      const chosen = cases.filter(({ program, name }) => wanted.test(`${set}/${mode}/${program}/${name}`));
      const results: Record<string, boolean>[] = [];
      for (const own of chosen) results.push(await judge(own, mode));
      if (results.length === 0) continue;
      const counts = Object.keys(results[0]).map((key) => `${key} ${results.filter((own) => own[key]).length}`);
      console.log(`${set}, stacks: ${mode}. Of ${results.length}: ${counts.join(", ")}\n`);
    }
  }
  const slowdowns = Array.from(growths, ([name, own]) => `${name} ${(mean(own) * 100).toFixed(0)}%`);
  console.log(`Slower by: ${slowdowns.join(", ")}`);
}

async function judge({ program, name, edits, guilty }: Case, mode: StackMode): Promise<Record<string, boolean>> {
  const base = await Commit.of(program, []);
  const commit = await Commit.of(program, edits);
  const files = await commit.record(base, mode);
  // The old sources are gone, as they are after a build in place.
  commit.checkOut();
  const result = diff(await loadRun(files.before), await loadRun(files.after));
  const findings = result.explain().toArray();
  const growth = result.delta / result.before.total;
  const first = findings.find(({ culprit }) => guilty || culprit);
  const show = (verdict: string) =>
    console.log(
      `  ${verdict.padEnd(8)} ${program}/${name} ${(growth * 100).toFixed(0)}%: ${first?.text ?? "no finding"}`,
    );
  if (!guilty) {
    show(first ? "wrong" : "right");
    return { "no culprit": !first };
  }
  growths.getOrInsert(name, []).push(growth);
  const isGuilty = (fn: string) => new RegExp(`(^|::| )${guilty}($|[(<[.]|::h[0-9a-f]{16}|::\\{| \\()`).test(fn);
  const culprit = first?.culprit;
  const isFunction = !!culprit && isGuilty(culprit.name) && !!culprit.file?.endsWith(`/${edits.at(-1)![0]}`);
  const isLine = isFunction && commit.lastLines.includes(culprit.line!);
  show(isLine ? "line" : isFunction ? "function" : "wrong");
  return {
    "guilty function": isFunction,
    "guilty line": isLine,
    ...mode === "none" && { "perf diff's top row": isGuilty(await topOfPerfDiff(files.before[0], files.after[0])) },
  };
}

/** perf diff takes one recording a side. */
async function topOfPerfDiff(before: string, after: string): Promise<string> {
  const { stdout } = await mustRun(["perf", "diff", "-q", "-s", "symbol", "-c", "delta-abs", "-o", "1", before, after]);
  return /\[.\] (.*)/.exec(stdout)?.[1].trim() ?? "";
}
