import { convertRecording } from "../convert/recording.ts";
import { writeOutput } from "../io/output.ts";
import { defineCommand } from "./framework/command.ts";
import { ignored, refused, UsageError } from "./framework/flags.ts";
import { printWarnings } from "./framework/terminal.ts";

const FORMATS = { fdata: "fdata", preagg: "preaggregated", perfscript: "perftext" } as const;
const NO_YAML =
  "BOLT's YAML needs LLVM's own hashes; write fdata, then run: llvm-bolt BINARY -data FDATA -w YAML -o /dev/null";
const NO_DECODER = "only perf can decode a hardware trace; run perf inject --itrace=... --strip first";

export const command = defineCommand({
  usage: "BINARY -p RECORDING -o OUTPUT [options]",
  description:
    "Converts a perf recording to a profile for llvm-bolt, without perf. The recording may be perf.data, the\n" +
    "text of perf script, PERFTEXT or pre-aggregated text; its form, and whether it has branches, are detected.",
  examples: [
    "hotlens perf2bolt ./server -p perf.data -o server.fdata",
    "perf record -j any,u -o - -- ./server | hotlens perf2bolt ./server -p - -o server.fdata",
  ],
  positional: [1, 1],
  lastFlagCounts: true,
  flags: {
    "perfdata": {
      type: "string",
      isInput: true,
      aliases: ["p"],
      value: "FILE",
      help: "the recording; - is standard input",
    },
    "o": { type: "string", value: "FILE", help: "the output; - is standard output" },
    "profile-format": {
      type: "string",
      value: "FORMAT",
      default: "fdata",
      help: "fdata, preagg (pre-aggregated text), perfscript (PERFTEXT) or pprof",
    },
    "event": { type: "string", value: "NAME", help: "the event to use, if the recording has several" },
    "pid": { type: "integer", help: "use only the samples of this process" },
    "basic-events": { type: "boolean", aliases: ["ba", "nl"], help: "use plain samples even if there are branches" },
    "ignore-build-id": { type: "boolean", help: "take the recorded file of the binary's name, whatever its build-id" },
    "max-samples": { type: "integer", value: "N", help: "use only the first N samples" },
    "pa": { type: "boolean", help: "the recording is pre-aggregated text" },
    "ps": { type: "boolean", aliases: ["perf-script"], help: "the recording is a PERFTEXT container" },
    "generate-perf-script": { type: "boolean", hidden: true, help: "" },
    "aggregate-only": ignored("boolean"),
    "lite": ignored("boolean"),
    "skip-funcs": { ...ignored("string"), repeatable: true },
    "skip-funcs-file": ignored("string"),
    "thread-count": ignored("integer"),
    "filter-mem-profile": ignored("boolean"),
    "ignore-interrupt-lbr": ignored("boolean"),
    "parse-mem-profile": ignored("boolean"),
    "show-density": ignored("boolean"),
    "time-aggr": ignored("boolean"),
    "strict": ignored("boolean"),
    "v": ignored("integer"),
    "w": refused("string", NO_YAML),
    "itrace": refused("string", NO_DECODER),
    "spe": refused("boolean", NO_DECODER),
    "impute-trace-fall-through": refused("boolean", "only fall-throughs that were recorded are counted"),
  },
  async run(flags, [binary]) {
    const { perfdata, o: output, event, pid } = flags;
    const format = flags["generate-perf-script"] ? "perfscript" : flags["profile-format"];
    if (perfdata === undefined) throw new UsageError("the recording is missing: give it with -p");
    if (output === undefined) throw new UsageError("the output is missing: give it with -o");
    if (flags.pa && flags.ps) throw new UsageError("-pa and -ps exclude each other");
    for (const name of ["filter-mem-profile", "ignore-interrupt-lbr", "parse-mem-profile"] as const) {
      if (flags[name] === false) throw new UsageError(`--${name} cannot be turned off`);
    }
    const branches = flags["basic-events"] ? false : undefined;
    // To perf2bolt, a pid of 0 means all processes.
    const options = { event, pid: pid || undefined, branches, ignoreBuildId: flags["ignore-build-id"] };
    const maxSamples = flags["max-samples"];
    if (format === "pprof") {
      if (maxSamples !== undefined) throw new UsageError("--max-samples does not go with pprof");
      const [{ loadRun }, { toPprof }] = await Promise.all([
        import("../api/load_run.ts"),
        import("../api/to_pprof.ts"),
      ]);
      const run = await loadRun(binary, perfdata, options);
      printWarnings(run.warnings);
      return await writeOutput(output, await toPprof(run));
    }
    if (!isConversion(format)) {
      throw new UsageError(
        format === "yaml" ? NO_YAML : `--profile-format takes fdata, preagg, perfscript or pprof, found ${format}`,
      );
    }
    const expect = flags.pa ? "preaggregated" : flags.ps ? "perftext" : undefined;
    printWarnings(
      (await convertRecording(binary, perfdata, output, { ...options, format: FORMATS[format], expect, maxSamples }))
        .warnings,
    );
  },
});

function isConversion(format: string): format is keyof typeof FORMATS {
  return Object.hasOwn(FORMATS, format);
}
