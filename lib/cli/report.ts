import { loadRun } from "../api/load_run.ts";
import { type Run, warningsSoFar } from "../api/run.ts";
import { runRows } from "../view/reports/levels.ts";
import { runReport } from "../view/reports/run_view.ts";
import { defineCommand } from "./framework/command.ts";
import { REPORT_FLAGS, type Reportable, writeReport } from "./report_output.ts";
import { LOAD_FLAGS, runOptions } from "./run_flags.ts";

export const command = defineCommand({
  usage: "RECORDING... [options]",
  description:
    "Shows where the cost of one build lies. Several recordings, or a folder of them, are repeats, and are averaged.",
  examples: [
    "hotlens report perf.data",
    "hotlens report perf.data --by line --format html -o report.html",
    "hotlens report v1.fdata --binary v1",
  ],
  positional: [1, Infinity],
  flags: {
    "binary": { type: "string", value: "FILE", help: "the binary of a BOLT profile, or the one whose processes count" },
    ...REPORT_FLAGS,
    ...LOAD_FLAGS,
    "source": { type: "string", value: "DIR", help: "the sources" },
    "debug-file": { type: "string", value: "FILE", help: "separate debug information of the program" },
  },
  async run(flags, recordings) {
    const { binary, sampled, weight, source: sourceFolder, "debug-file": debugFile } = flags;
    const options = { ...runOptions(flags), sampled, weight, sourceFolder, debugFile };
    const run = await (binary === undefined ? loadRun(recordings, options) : loadRun(binary, recordings, options));
    await writeReport(reportOfRun(run), flags);
  },
});

export function reportOfRun(run: Run): Reportable {
  return {
    subject: run,
    document: (options) => runReport(run, options),
    page: async (options) => (await import("../view/reports/run_page.ts")).runPage(run, options),
    rows: (by, top) => runRows(run, by, top).shown,
    summary(by) {
      if (by === "edge") return { unit: "traversals", total: run.edges().sum("count") };
      if (by !== "layout") return { unit: run.unit, total: run.total };
      const layout = run.layout();
      return { unit: layout.unit!, total: layout.sum("takenBranches") };
    },
    warnings: () => warningsSoFar(run),
  };
}
