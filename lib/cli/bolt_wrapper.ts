import { resolve } from "node:path";
import { DEFAULT_TIMEOUT, DEFAULT_TIMING_FILE, formatWrapperConfig } from "../compare/bolt/config.ts";
import { installShims } from "../compare/bolt/shims.ts";
import { summarizeTimings } from "../compare/bolt/timings.ts";
import { terminalWidth } from "../view/render/terminal_width.ts";
import { renderText } from "../view/render/text.ts";
import { timingsDocument } from "../view/reports/compare/timings_report.ts";
import { type Command, defineCommand, defineGroup, type Subcommand } from "./framework/command.ts";
import { UsageError } from "./framework/flags.ts";
import { print, printWarnings, usesColor } from "./framework/terminal.ts";

const install = defineCommand({
  usage: "DIR",
  description: "Creates DIR and writes the shims llvm-bolt, perf2bolt, llvm-boltdiff and llvm-bolt-heatmap into it.\n" +
    "A real program of one of these names is never overwritten.",
  examples: ["hotlens bolt-wrapper install shims"],
  positional: [1, 1],
  flags: {},
  async run(_, [folder]) {
    const launcher = [Deno.execPath(), "run", "--quiet", "-A", Deno.mainModule, "bolt-wrapper", "run"];
    const { shims, warnings } = await installShims(folder, launcher);
    printWarnings(warnings);
    await print(shims.map((path) => `${path}\n`).join(""));
  },
});

const config = defineCommand({
  usage: "BASE CMP [options]",
  description: "Prints a configuration for two builds' llvm-bolt. Save it as llvm-bolt-wrapper.ini, in the working\n" +
    "folder or beside the shims.",
  examples: ["hotlens bolt-wrapper config base/bin/llvm-bolt new/bin/llvm-bolt > shims/llvm-bolt-wrapper.ini"],
  positional: [2, 2],
  flags: {
    verbose: { type: "boolean", help: "print both commands" },
    keep_tmp: { type: "boolean", aliases: ["keep-tmp"], help: "keep the temporary folder" },
    no_minimize: { type: "boolean", aliases: ["no-minimize"], help: "do not add -bolt-info=0" },
    run_sequentially: { type: "boolean", aliases: ["run-sequentially"], help: "run one build after the other" },
    compare_output: { type: "boolean", aliases: ["compare-output"], help: "compare the logs too" },
    skip_binary_cmp: { type: "boolean", aliases: ["skip-binary-cmp"], help: "do not compare the output files" },
    timing_file: {
      type: "string",
      value: "FILE",
      aliases: ["timing-file"],
      help: `where to append timings, in place of ${DEFAULT_TIMING_FILE} in the working folder`,
    },
    timeout: {
      type: "number",
      value: "SECONDS",
      help: `the limit for each build, in place of ${DEFAULT_TIMEOUT}; 0 is none`,
    },
  },
  async run(flags, programs) {
    if ((flags.timeout ?? 0) < 0) throw new UsageError(`--timeout takes seconds, found ${flags.timeout}`);
    // The shims are called from other folders. A bare name is left for PATH.
    const [base_bolt, cmp_bolt] = programs.map((program) => program.includes("/") ? resolve(program) : program);
    await print(formatWrapperConfig({ base_bolt, cmp_bolt, ...flags }));
  },
});

const timings = defineCommand({
  usage: "[FILE...] [options]",
  description: `Summarises ${DEFAULT_TIMING_FILE}, or the files given, as ratios of the second build to the base.`,
  examples: ["hotlens bolt-wrapper timings"],
  positional: [0, Infinity],
  flags: {
    top: { type: "integer", default: 20, help: "calls to list, the largest change of time first; 0 lists all" },
  },
  async run({ top }, files) {
    const summary = await summarizeTimings(files.length > 0 ? files : [DEFAULT_TIMING_FILE]);
    printWarnings(summary.warnings);
    await print(renderText(timingsDocument(summary, top), { color: usesColor(), width: terminalWidth() }));
  },
});

const run: Subcommand = {
  summary: "what a shim calls: run NAME ARGS... runs both builds as the program NAME",
  load: async () => (await import("./bolt_wrapper_run.ts")).command,
};

export const command: Command = defineGroup({
  description: "Stands in for BOLT's programs: each call runs two builds and compares what they print and write.",
  examples: [
    "hotlens bolt-wrapper install shims",
    "hotlens bolt-wrapper config base/bin/llvm-bolt new/bin/llvm-bolt > llvm-bolt-wrapper.ini",
    "shims/llvm-bolt app -data app.fdata -o app.bolt -reorder-blocks=ext-tsp",
  ],
  commands: {
    install: { summary: "write the shims into a folder", load: () => install },
    config: { summary: "print a configuration", load: () => config },
    timings: { summary: "summarise the timing log as ratios", load: () => timings },
    run,
  },
});
