import { diff, diffWarningsSoFar } from "../api/diff.ts";
import { loadRun } from "../api/load_run.ts";
import { costsOf, withCosts } from "../api/run.ts";
import { writeOutput } from "../io/output.ts";
import type { Matcher } from "../match/functions/matching.ts";
import { ONE_RUN_A_SIDE } from "../match/measures.ts";
import { boltdiffReport } from "../view/llvm/boltdiff/report.ts";
import { escapeTerminal } from "../view/render/escape.ts";
import { defineCommand } from "./framework/command.ts";
import { type Flags, UsageError } from "./framework/flags.ts";
import { print, printWarnings, usesColor } from "./framework/terminal.ts";
import { matchersOf, RUN_FLAGS, runOptions } from "./run_flags.ts";

/** For flags that tune BOLT's own analysis or its log, and change nothing here. */
const IGNORED = { help: "", hidden: true } as const;

const FLAGS = {
  "data": { type: "string", value: "FILE", aliases: ["b"], repeatable: true, help: "a profile or recording of OLD" },
  "data2": { type: "string", value: "FILE", repeatable: true, help: "a profile or recording of NEW" },
  "display-count": { type: "integer", default: 10, help: "the rows of each ranking" },
  "normalize-by-bin1": { type: "boolean", help: "score both sides against OLD's total, for runs of equal work" },
  "match-by-hash": { type: "boolean", help: "also match the same code under a new name" },
  "ignore-lto-suffix": { type: "boolean", default: true, help: "sum clones such as .lto_priv.N and .constprop.N" },
  // Nothing is rewritten here, so all folding is safe.
  "icf": {
    type: "boolean",
    words: { all: true, safe: true, none: false },
    help: "make one row of functions with identical code",
  },
  "ignore-unchanged": { type: "boolean", help: "rank only the functions whose code is not the same" },
  "skip-non-simple": { type: "boolean", help: "do not rank functions with an unresolved indirect jump" },
  "print-unmapped": { type: "boolean", help: "list the functions of NEW that match none of OLD" },
  "print-profiled-unmapped": { type: "boolean", help: "list the functions that ran in OLD and not in NEW" },
  "print-diff-cfg": { type: "boolean", help: "print the graphs of the ranked functions that changed" },
  "print-diff-bbs": { type: "boolean", help: "print the instructions of the ranked blocks and edges" },
  "log-file": { type: "string", value: "FILE", help: "write the warnings there, and a copy of the report" },
  ...RUN_FLAGS,
  "o": { type: "string", ...IGNORED },
  "v": { type: "integer", ...IGNORED },
  "diff-only": { type: "boolean", ...IGNORED },
  "strict": { type: "boolean", ...IGNORED },
  "lite": { type: "boolean", ...IGNORED },
  "relocs": { type: "boolean", ...IGNORED },
  "update-debug-sections": { type: "boolean", ...IGNORED },
  "no-threads": { type: "boolean", ...IGNORED },
  "thread-count": { type: "integer", ...IGNORED },
} as const;

export const command = defineCommand({
  usage: "OLD NEW -data FILE -data2 FILE [options]",
  description: "Compares two builds with llvm-boltdiff's flags, and prints its report. 'hotlens diff' shows more.",
  examples: [
    "hotlens boltdiff v1 v2 -data v1.fdata -data2 v2.fdata",
    "hotlens boltdiff v1 v2 -data v1.fdata -data2 v2.fdata -normalize-by-bin1 -match-by-hash -display-count 5",
  ],
  positional: [2, 2],
  lastFlagCounts: true,
  flags: FLAGS,
  async run(flags, [oldBinary, newBinary]) {
    for (const flag of ["data", "data2"] as const) {
      if (flags[flag].length === 0) throw new UsageError(`-${flag} is needed`);
    }
    const matchers = await chosenMatchers(flags);
    const options = runOptions(flags);
    // Both sides load at once. If both are wrong, the old one is reported.
    const loading = [loadRun(oldBinary, flags.data, options), loadRun(newBinary, flags.data2, options)];
    await Promise.allSettled(loading);
    // llvm-boltdiff scores by branch records wherever there are any.
    const [before, after] = [await loading[0], await loading[1]].map((run) => withCosts(run, costsOf(run).flow));
    const result = diff(before, after, { matchers, foldIdentical: flags.icf, normalize: !flags["normalize-by-bin1"] });
    const report = (color: boolean) =>
      boltdiffReport(result, {
        count: flags["display-count"],
        normalizeByBefore: flags["normalize-by-bin1"],
        ignoreUnchanged: flags["ignore-unchanged"],
        skipNonSimple: flags["skip-non-simple"],
        printUnmapped: flags["print-unmapped"],
        printProfiledUnmapped: flags["print-profiled-unmapped"],
        printGraphs: flags["print-diff-cfg"],
        printBlocks: flags["print-diff-bbs"],
        color,
      });
    const color = usesColor();
    const text = report(color);
    const log = flags["log-file"];
    // This report has no intervals.
    const warnings = diffWarningsSoFar(result).filter((warning) => warning !== ONE_RUN_A_SIDE);
    if (log === undefined || log === "-") printWarnings(warnings);
    else {
      const logged = warnings.map((warning) => `BOLT-WARNING: ${escapeTerminal(warning)}\n`);
      await writeOutput(log, [...logged, color ? report(false) : text]);
    }
    await print(text);
  },
});

/** Only the kinds of matching that llvm-boltdiff has, and `--remap`. */
async function chosenMatchers(flags: Flags<typeof FLAGS>): Promise<Matcher[]> {
  const isChosen: Record<string, boolean | undefined> = {
    name: true,
    rules: true,
    hash: flags["match-by-hash"],
    suffix: flags["ignore-lto-suffix"],
  };
  return (await matchersOf(flags)).filter(({ name }) => isChosen[name]);
}
