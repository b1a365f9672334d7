import { type Binary, loadBinary } from "../binary/binary.ts";
import { densityOf } from "../convert/sample_profile/density.ts";
import { RangeCounts } from "../convert/sample_profile/range_counts.ts";
import { checkUsable, symbolize } from "../convert/sample_profile/symbolize.ts";
import { type AddressBase, formatUnsymbolized, readUnsymbolized } from "../convert/sample_profile/unsymbolized.ts";
import { withCauses } from "../io/error.ts";
import { openInput, textOf } from "../io/input.ts";
import { writeOutput } from "../io/output.ts";
import { NamedBinary } from "../module/named_binary.ts";
import { saveProfile } from "../profile/save.ts";
import { chooseEvent } from "../recording/perf/aggregate/event_choice.ts";
import { observeRecords } from "../recording/perf/observe.ts";
import { readRecording } from "../recording/perf/read.ts";
import { isRecording } from "../recording/perf/stream/detect.ts";
import type { RecordingOptions } from "../recording/readers.ts";
import { defineCommand } from "./framework/command.ts";
import { ignored, refused, UsageError } from "./framework/flags.ts";
import { printMessage, printWarnings } from "./framework/terminal.ts";

const PARTS_PER_MILLION = 1e6;
const NO_CONTEXTS = "profiles with calling contexts are not made";
const NO_LISTING = "use llvm-objdump -dl for a listing";

export const command = defineCommand({
  usage: "--binary FILE --perfdata FILE --output FILE [options]",
  description:
    "Converts a recording to a sample profile for -fprofile-sample-use, as llvm-profgen does, but without perf. It also\n" +
    "takes plain samples, and the exact counts of callgrind or of BOLT's instrumentation.",
  examples: [
    "hotlens profgen --binary ./server --perfdata perf.data --output server.afdo",
    "hotlens profgen --binary ./server --profile server.fdata --format text --output -",
  ],
  positional: [0, 0],
  lastFlagCounts: true,
  flags: {
    "binary": { type: "string", isInput: true, value: "FILE", help: "the program or library, with debug information" },
    "perfdata": {
      type: "string",
      aliases: ["pd", "perfscript", "ps", "profile"],
      repeatable: true,
      value: "FILE",
      help: "a recording or a profile of it, in any form; several are added up",
    },
    "unsymbolized-profile": {
      type: "string",
      aliases: ["up"],
      repeatable: true,
      value: "FILE",
      help: "what --skip-symbolization wrote",
    },
    "output": { type: "string", aliases: ["o"], value: "FILE", help: "where to write; - is standard output" },
    "format": {
      type: "string",
      value: "FORMAT",
      choices: ["extbinary", "binary", "text"],
      default: "extbinary",
      help: "how to write the profile",
    },
    "debug-binary": { type: "string", isInput: true, value: "FILE", help: "its separate debug information" },
    "pid": { type: "integer", help: "use only the samples of this process" },
    "event": { type: "string", value: "NAME", help: "the event to use, if the recording has several" },
    "ignore-build-id": { type: "boolean", help: "take the recorded file of the binary's name, whatever its build-id" },
    "populate-profile-symbol-list": { type: "boolean", help: "list every function, so that unsampled ones are cold" },
    "fill-zero-for-all-funcs": { type: "boolean", help: "give counts of 0 to functions without samples too" },
    "update-total-samples": { type: "boolean", help: "make each total the sum of its lines and inlinees" },
    "trim-cold-profile": { type: "boolean", help: "drop the functions whose total is cold" },
    "use-md5": { type: "boolean", help: "write hashes for names" },
    "show-density": { type: "boolean", help: "print the mean count of a line in the hot functions" },
    "profile-density-threshold": { type: "number", default: 50, help: "warn if that is lower" },
    "profile-density-cutoff-hot": {
      type: "integer",
      default: 990_000,
      help: "the hot share of the counts, in millionths",
    },
    "skip-symbolization": { type: "boolean", help: "write the counts of ranges and branches instead" },
    "use-offset": { type: "boolean", default: true, help: "their addresses count from the first segment with code" },
    "use-first-loadable-segment-as-base": { type: "boolean", help: "or from the first segment of all" },
    "ignore-stack-samples": ignored("boolean"),
    "use-dwarf-correlation": ignored("boolean"),
    "infer-missing-frames": ignored("boolean"),
    "load-function-from-symbol": ignored("boolean"),
    "show-detailed-warning": ignored("boolean"),
    "show-mmap-events": ignored("boolean"),
    "dwp": refused("string", "a package of split DWARF is found beside the binary, as BINARY.dwp"),
    "kernel": refused("boolean", "the kernel cannot be the binary"),
    "llvm-sample-profile": refused("string", "use hotlens profdata merge to convert a sample profile"),
    "data-access-perftrace": refused("string", "the types of vtables are not profiled"),
    "csprof-max-context-depth": refused("integer", NO_CONTEXTS),
    "csprof-max-cold-context-depth": refused("integer", NO_CONTEXTS),
    "csprof-max-unsymbolized-context-depth": refused("integer", NO_CONTEXTS),
    "csprof-merge-cold-context": refused("boolean", NO_CONTEXTS),
    "show-disassembly-only": refused("boolean", NO_LISTING),
    "show-source-locations": refused("boolean", NO_LISTING),
  },
  async run(flags) {
    const { output, format, perfdata, "unsymbolized-profile": unsymbolized } = flags;
    if (flags.binary === undefined) throw new UsageError("the binary is missing: give it with --binary");
    if (perfdata.length + unsymbolized.length === 0) {
      throw new UsageError("the recording is missing: give it with --perfdata");
    }
    if (output === undefined) throw new UsageError("the output is missing: give it with --output");
    const binary = await loadBinary(flags.binary, { debugFile: flags["debug-binary"] });
    if (!flags["skip-symbolization"]) checkUsable(binary);
    const base: AddressBase = !flags["use-offset"]
      ? "none"
      : flags["use-first-loadable-segment-as-base"]
      ? "image"
      : "code";
    const counts = new RangeCounts(binary);
    const warnings = [...binary.warnings];
    const options = { event: flags.event, pid: flags.pid, ignoreBuildId: flags["ignore-build-id"] };
    for (const path of perfdata) warnings.push(...await addProfile(counts, binary, path, options));
    for (const path of unsymbolized) {
      await using input = await openInput(path);
      readUnsymbolized(await textOf(input, "counts of ranges and branches"), input.name, base, counts);
      warnings.push(...input.cutShortWarnings());
    }
    if (flags["skip-symbolization"]) {
      await writeOutput(output, formatUnsymbolized(counts, base));
      return printWarnings([...warnings, ...counts.warnings]);
    }
    const whole = symbolize(counts, {
      symbolList: flags["populate-profile-symbol-list"],
      allFunctions: flags["fill-zero-for-all-funcs"],
      sumTotals: flags["update-total-samples"],
    }, warnings);
    const { coldThreshold } = whole.summary();
    const profile = flags["trim-cold-profile"] ? whole.filter(({ total }) => total >= coldThreshold) : whole;
    const saved = await saveProfile(profile, output, { format, md5: flags["use-md5"] });
    const density = densityOf(profile, flags["profile-density-cutoff-hot"] / PARTS_PER_MILLION);
    const measured = `a line of the hot functions has a count of ${density.toFixed(1)} or more on average`;
    const wanted = flags["profile-density-threshold"];
    if (flags["show-density"]) printMessage(`Density: ${measured}.`);
    const advice = `${measured}, where ${wanted} is advised; record for longer, or at a higher rate`;
    printWarnings([...whole.warnings, ...saved.warnings, ...counts.isSampled && density < wanted ? [advice] : []]);
  },
});

/** Gives the warnings. A perf recording is taken record by record, so that its counts are llvm-profgen's. */
async function addProfile(
  counts: RangeCounts,
  binary: Binary,
  path: string,
  options: RecordingOptions,
): Promise<readonly string[]> {
  await using input = await openInput(path);
  if (!isRecording(input.head)) {
    const [{ loadRun }, { costsOf, warningsSoFar }] = await Promise.all([
      import("../api/load_run.ts"),
      import("../api/run.ts"),
    ]);
    const run = await loadRun(binary, input.path ?? await input.bytes(), options);
    counts.addCosts(costsOf(run).program);
    return warningsSoFar(run);
  }
  const aggregate = await readRecording(input, options);
  const observation = observeRecords(aggregate, withCauses(aggregate, () => chooseEvent(aggregate, options)));
  const named = new NamedBinary(observation, binary.elf, options.ignoreBuildId);
  counts.addRecords(observation, (place) => named.address(place));
  return [...observation.warnings, ...named.warnings];
}
