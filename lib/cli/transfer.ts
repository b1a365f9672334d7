import { loadRun } from "../api/load_run.ts";
import { toSampleProfile } from "../api/to_sample_profile.ts";
import { transferProfile } from "../api/transfer.ts";
import { loadBinary } from "../binary/binary.ts";
import { checkNotInput } from "../io/input_files.ts";
import { isSameDestination, writeOutput } from "../io/output.ts";
import { extensionOf } from "../profile/contract/write.ts";
import { saveProfile } from "../profile/save.ts";
import { jsonText } from "../view/render/escape.ts";
import { terminalWidth } from "../view/render/terminal_width.ts";
import { renderText } from "../view/render/text.ts";
import { transferReport } from "../view/reports/transfer_view.ts";
import { defineCommand } from "./framework/command.ts";
import { UsageError } from "./framework/flags.ts";
import { print, printWarnings, usesColor } from "./framework/terminal.ts";
import { matchersOf, RUN_FLAGS, runOptions } from "./run_flags.ts";

const FLAGS = {
  "profile": { type: "string", value: "FILE", repeatable: true, help: "a profile or recording of OLD" },
  "output": {
    type: "string",
    value: "FILE",
    aliases: ["o"],
    help: "where to write the profile; with -, nothing else is printed",
  },
  "format": {
    type: "string",
    value: "FORMAT",
    choices: ["fdata", "extbinary", "binary", "text"],
    help: "fdata for BOLT, or a form of sample profile for the compiler, as for an output named *.afdo",
  },
  "top": { type: "integer", default: 10, help: "how many functions the summary lists; 0 for all" },
  "report": { type: "string", value: "FILE", help: "write what became of every function, as JSON" },
  "sampled": { type: "boolean", help: "the branch profiles are sampled, not exact" },
  ...RUN_FLAGS,
} as const;

export const command = defineCommand({
  usage: "OLD NEW --profile FILE -o FILE [options]",
  description:
    "Turns a profile of one build into one for a newer build, and says what it carried, inferred and dropped.",
  examples: [
    "hotlens transfer v1 v2 --profile v1.fdata -o v2.guess.fdata",
    "hotlens transfer v1 v2 --profile perf.data -o v2.afdo",
  ],
  positional: [2, 2],
  flags: FLAGS,
  async run(flags, [oldBinary, newBinary]) {
    const { output, report } = flags;
    if (flags.profile.length === 0) throw new UsageError("--profile is needed");
    if (output === undefined) throw new UsageError("-o is needed");
    if (report !== undefined && await isSameDestination(output, report)) {
      throw new UsageError("-o and --report name the same file");
    }
    // Files are read on other threads, so both load at once. If both are wrong, the old one is reported.
    const run = loadRun(oldBinary, flags.profile, { ...runOptions(flags), sampled: flags.sampled });
    const binary = loadBinary(newBinary);
    await Promise.allSettled([run, binary]);
    const transfer = transferProfile(await run, await binary, { matchers: await matchersOf(flags) });
    // A guess is no update of a measured profile. Nothing is written unless both outputs can be.
    for (const path of [output, report]) if (path !== undefined && path !== "-") checkNotInput(path);
    const format = flags.format ?? (extensionOf(output) === "afdo" ? "extbinary" : "fdata");
    const profile = format === "fdata"
      ? transfer.profile
      : toSampleProfile(await loadRun(transfer.binary, transfer.profile));
    const { warnings } = await saveProfile(profile, output, { format });
    if (report !== undefined) await writeOutput(report, jsonText(transfer));
    if (output !== "-" && report !== "-") {
      const width = Deno.stdout.isTerminal() ? terminalWidth() : undefined;
      await print(renderText(transferReport(transfer, flags.top), { color: usesColor(), width }));
    }
    printWarnings([...transfer.warnings, ...profile.warnings, ...warnings]);
  },
});
