import { comparisonOf, type Diff, diff, diffWarningsSoFar, summaryOf } from "../api/diff.ts";
import { BinaryWithoutProfile, loadRun, type LoadRunOptions } from "../api/load_run.ts";
import type { Run } from "../api/run.ts";
import { layoutScale } from "../diff/layout.ts";
import { loadBinary } from "../binary/binary.ts";
import { parseLimit, type Verdict } from "../diff/gate.ts";
import { quoted } from "../io/error.ts";
import { type BySide, bySide, type SideName, SIDES } from "../stats/sides.ts";
import { diffReport } from "../view/reports/diff_view.ts";
import { diffRows } from "../view/reports/levels.ts";
import { defineCommand } from "./framework/command.ts";
import { type Flags, UsageError } from "./framework/flags.ts";
import { printMessage } from "./framework/terminal.ts";
import { REPORT_FLAGS, type Reportable, writeReport } from "./report_output.ts";
import { matchersOf, RUN_FLAGS, runOptions } from "./run_flags.ts";

/** Those that `run` has too. */
export const DIFF_FLAGS = {
  ...REPORT_FLAGS,
  "fail-above": {
    type: "string",
    value: "PERCENT",
    help: "exit 1 if the total grew by more, such as 2%, and 3 if the runs cannot tell",
  },
  "normalize": { type: "boolean", help: "rank by the change in share, for runs of different lengths" },
  "fold-identical": { type: "boolean", help: "make one row of functions with identical code" },
  ...RUN_FLAGS,
  "before-source": { type: "string", value: "DIR", help: "the sources of the old build" },
  "after-source": { type: "string", value: "DIR", help: "the sources of the new build" },
  "before-debug-file": { type: "string", value: "FILE", help: "separate debug information of the old program" },
  "after-debug-file": { type: "string", value: "FILE", help: "separate debug information of the new program" },
} as const;

const FLAGS = {
  "before-profile": {
    type: "string",
    value: "FILE",
    repeatable: true,
    help: "a profile or recording of the old build",
  },
  "after-profile": { type: "string", value: "FILE", repeatable: true, help: "a profile or recording of the new build" },
  ...DIFF_FLAGS,
  "before-operations": {
    type: "number",
    value: "N",
    repeatable: true,
    help: "the work that the old build did, in each repeat",
  },
  "after-operations": {
    type: "number",
    value: "N",
    repeatable: true,
    help: "the same for the new build; costs are then for one",
  },
} as const;

export const command = defineCommand({
  usage: "OLD NEW [options]",
  description:
    "Shows what gained or lost cost between two builds. OLD and NEW are recordings, or folders of repeats.\n" +
    "With --before-profile and --after-profile they are binaries, or are left out.",
  examples: [
    "hotlens diff old.data new.data",
    "hotlens diff old.data new.data --by line --format html -o report.html",
    "hotlens diff v1 v2 --before-profile v1.fdata --after-profile v2.fdata --fail-above 2% --format markdown",
  ],
  positional: [0, 2],
  flags: FLAGS,
  async run(flags, files) {
    const hasProfiles = SIDES.some((side) => flags[`${side}-profile`].length > 0);
    for (const side of hasProfiles ? SIDES : []) {
      if (flags[`${side}-profile`].length === 0) throw new UsageError(`--${side}-profile is needed`);
    }
    if (files.length === 1 || (files.length === 0 && !hasProfiles)) throw new UsageError("too few arguments");
    const reportDiff = await prepareDiff(flags);
    const runs = await loadSides(flags, files).catch((error) => {
      if (!(error instanceof BinaryWithoutProfile) || hasProfiles) throw error;
      throw new UsageError(
        `${error.file} is a binary: give the two recordings instead, or add --before-profile and --after-profile`,
      );
    });
    return await reportDiff(runs);
  },
});

/** Checks the flags, before any long work. The result reports on two runs, and gives the exit status. */
export async function prepareDiff(flags: Flags<typeof DIFF_FLAGS>): Promise<(runs: BySide<Run>) => Promise<number>> {
  const limit = flags["fail-above"];
  if (limit !== undefined && parseLimit(limit) === undefined) {
    throw new UsageError(`--fail-above takes a percentage such as 2%, found ${quoted(limit)}`);
  }
  const options = {
    matchers: await matchersOf(flags),
    normalize: flags.normalize,
    foldIdentical: flags["fold-identical"],
  };
  return async ({ before, after }) => {
    const result = diff(before, after, options);
    const verdict = limit === undefined ? undefined : result.gate(limit);
    const isShown = await writeReport(reportOfDiff(result, verdict), flags);
    if (!verdict || verdict.outcome === "pass") return 0;
    if (!(isShown && Deno.stdout.isTerminal())) printMessage(verdict.text);
    return verdict.failed ? 1 : 3;
  };
}

export function sideOptions(flags: Flags<typeof DIFF_FLAGS>, side: SideName): LoadRunOptions {
  return {
    ...runOptions(flags),
    sampled: flags.sampled,
    weight: flags.weight,
    sourceFolder: flags[`${side}-source`],
    debugFile: flags[`${side}-debug-file`],
  };
}

async function loadSides(flags: Flags<typeof FLAGS>, [oldFile, newFile]: string[]): Promise<BySide<Run>> {
  const files = { before: oldFile, after: newFile };
  const options = bySide((side) => ({ ...sideOptions(flags, side), operations: flags[`${side}-operations`] }));
  const profiles = bySide((side) => flags[`${side}-profile`]);
  if (oldFile === undefined || profiles.before.length === 0) {
    const load = (side: SideName) => loadRun(files[side] ?? profiles[side], options[side]);
    return { before: await load("before"), after: await load("after") };
  }
  const isOneBinary = oldFile === newFile && options.before.debugFile === options.after.debugFile;
  const shared = isOneBinary ? await loadBinary(oldFile, { debugFile: options.before.debugFile }) : undefined;
  // Files are read on other threads, so both sides load at once. If both are wrong, the old one is reported.
  const loading = bySide((side) => loadRun(shared ?? files[side], profiles[side], options[side]));
  await Promise.allSettled([loading.before, loading.after]);
  return { before: await loading.before, after: await loading.after };
}

export function reportOfDiff(result: Diff, verdict: Verdict | undefined): Reportable {
  return {
    subject: result,
    document: (options) => diffReport(result, options, verdict),
    page: async (options) => (await import("../view/reports/diff_page.ts")).diffPage(result, options),
    rows: (by, top) => diffRows(result, by, top).shown,
    summary(by) {
      const comparison = comparisonOf(result);
      const { unit, before, after } = by === "layout"
        ? layoutScale(comparison)
        : comparison[by === "edge" ? "edgeScale" : "scale"];
      return { ...summaryOf(result), unit, before, after, gate: verdict };
    },
    warnings: () => diffWarningsSoFar(result),
  };
}
