import { recordAndLoad } from "../api/record_runs.ts";
import { StoppedBySignal } from "../record/interruption.ts";
import { DEFAULT_MAX_TIME } from "../record/session.ts";
import { DIFF_FLAGS, prepareDiff, sideOptions } from "./diff.ts";
import { defineCommand } from "./framework/command.ts";
import { UsageError } from "./framework/flags.ts";
import { reportOfRun } from "./report.ts";
import { writeReport } from "./report_output.ts";

export const command = defineCommand({
  usage: "COMMAND [COMMAND] [options]",
  description:
    "Records an old and a new command in turn, and shows what gained or lost cost. With one command, shows\n" +
    "where its cost lies. Quote each command, as its own arguments belong to it.",
  examples: [
    "hotlens run './old/app 60' './new/app 60'",
    "hotlens run --exact --fail-above 0.5% ./old/app ./new/app",
    "hotlens run --keep runs --format html -o report.html ./old/app ./new/app",
  ],
  positional: [1, 2],
  flags: {
    "exact": { type: "boolean", help: "count instructions with callgrind, instead of sampling time with perf" },
    "runs": { type: "integer", help: "how often to record each command (default: until the answer is clear)" },
    "max-time": {
      type: "number",
      value: "SECONDS",
      help: `begin no more runs after this long (default: ${DEFAULT_MAX_TIME})`,
    },
    "keep": { type: "string", value: "DIR", help: "keep the recordings in DIR/before and DIR/after" },
    "operations": {
      type: "string",
      value: "REGEX",
      help: "finds the work done in the output; costs are then for one operation",
    },
    ...DIFF_FLAGS,
    "event": { type: "string", value: "NAME", help: "the event for perf to sample (default: cpu-clock)" },
    "source": { type: "string", value: "DIR", help: "the sources, with one command" },
    "debug-file": { type: "string", value: "FILE", help: "separate debug information, with one command" },
  },
  async run(flags, [before, after]) {
    const { exact, runs, keep, event, "max-time": maxTime, "fail-above": failAbove } = flags;
    if (runs === 0) throw new UsageError("--runs takes a number from 1 up");
    if (maxTime !== undefined && maxTime <= 0) throw new UsageError("--max-time takes seconds above 0");
    if (exact && event !== undefined) throw new UsageError("--exact counts instructions, so it takes no --event");
    if ([before, after].some((line) => line?.trim() === "")) throw new UsageError("a command is empty");
    if (after === undefined && failAbove !== undefined) throw new UsageError("--fail-above needs two commands");
    const operations = flags.operations === undefined ? undefined : patternOf(flags.operations);
    const reportDiff = await prepareDiff(flags);
    try {
      const [old, current] = await recordAndLoad(
        after === undefined ? { before } : { before, after },
        { exact, runs, maxTime, keep, failAbove, event, operations },
        (side) => {
          const { sourceFolder = flags.source, debugFile = flags["debug-file"], ...rest } = sideOptions(flags, side);
          return { ...rest, sourceFolder, debugFile };
        },
      );
      if (current) return await reportDiff({ before: old, after: current });
      await writeReport(reportOfRun(old), flags);
    } catch (error) {
      if (error instanceof StoppedBySignal) return 128 + error.signalNumber;
      throw error;
    }
  },
});

function patternOf(text: string): RegExp {
  try {
    return new RegExp(text, "m");
  } catch (error) {
    throw new UsageError(`--operations takes a regular expression: ${(error as Error).message}`);
  }
}
