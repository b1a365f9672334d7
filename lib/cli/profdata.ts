import { type Command, defineCommand, defineGroup } from "./framework/command.ts";
import { UsageError } from "./framework/flags.ts";
import { withResponseFiles } from "./framework/response_files.ts";
import { print, printWarnings } from "./framework/terminal.ts";
import { listInputs } from "./profdata/inputs.ts";
import { INSTR_MERGE_FLAGS, INSTR_OVERLAP_FLAGS, INSTR_SHOW_FLAGS, ORDER_FLAGS } from "./profdata/instr_flags.ts";
import { SAMPLE_MERGE_FLAGS, SAMPLE_OVERLAP_FLAGS, SAMPLE_SHOW_FLAGS } from "./profdata/sample_flags.ts";
import { MERGE_FLAGS, OVERLAP_FLAGS, SHOW_FLAGS } from "./profdata/shared_flags.ts";

const sampleCommands = () => import("./profdata/sample_commands.ts");

const merge = defineCommand({
  usage: "[FILE|FOLDER]... [options]",
  description: "Adds up LLVM profiles of one kind, or converts one to another format.",
  examples: [
    "hotlens profdata merge -o app.profdata runs/",
    "hotlens profdata merge --sample monday.prof --weighted-input=3,tuesday.prof --prof-sym-list app -o app.afdo",
  ],
  positional: [0, Infinity],
  lastFlagCounts: true,
  flags: { ...MERGE_FLAGS, ...SAMPLE_MERGE_FLAGS, ...INSTR_MERGE_FLAGS },
  async run(flags, paths) {
    atMostOne(flags, "sample", "instr");
    atMostOne(flags, "debug-info", "binary-file");
    atMostOne(flags, "text", "binary", "extbinary");
    const inputs = await listInputs(flags, paths);
    if (flags["dump-input-file-list"]) await print(inputs.map(({ weight, path }) => `${weight},${path}\n`).join(""));
    else if (flags.sample) await (await sampleCommands()).mergeSample(flags, inputs);
    else await (await import("./profdata/instr_merge.ts")).mergeInstr(flags, inputs);
  },
});

const show = defineCommand({
  usage: "FILE [options]",
  description: "Prints what is in an LLVM profile.",
  examples: [
    "hotlens profdata show --all-functions --counts app.profdata",
    "hotlens profdata show --sample --hot-func-list app.afdo",
  ],
  positional: [0, 1],
  lastFlagCounts: true,
  flags: { ...SHOW_FLAGS, ...SAMPLE_SHOW_FLAGS, ...INSTR_SHOW_FLAGS },
  async run(given, [path]) {
    const flags = { ...given, "show-format": given.json ? "json" : given["show-format"] } as const;
    atMostOne(flags, "sample", "instr");
    if (flags["debug-info"]) {
      if (path !== undefined) throw new UsageError("give a profile or --debug-info, not both");
      return await (await import("./profdata/correlate.ts")).showCorrelation(flags, flags["debug-info"]);
    }
    if (path === undefined) throw new UsageError("too few arguments");
    if (flags["all-functions"] && flags.function) printWarnings(["--function is ignored: showing all functions"]);
    if (flags.sample) await (await sampleCommands()).showSample(flags, path);
    else await (await import("./profdata/instr_show.ts")).showInstr(flags, path);
  },
});

const overlap = defineCommand({
  usage: "BASE TEST [options]",
  description: "Measures how alike two LLVM profiles are.",
  examples: [
    "hotlens profdata overlap old.profdata new.profdata",
    "hotlens profdata overlap --sample old.afdo new.afdo",
  ],
  positional: [2, 2],
  lastFlagCounts: true,
  flags: { ...OVERLAP_FLAGS, ...SAMPLE_OVERLAP_FLAGS, ...INSTR_OVERLAP_FLAGS },
  async run(flags, [base, test]) {
    atMostOne(flags, "sample", "instr");
    if (flags.sample) await (await sampleCommands()).overlapSample(flags, base, test);
    else await (await import("./profdata/instr_overlap.ts")).overlapInstr(flags, base, test);
  },
});

const order = defineCommand({
  usage: "FILE [options]",
  description: "Orders functions for the linker, so that the runs in a profile's temporal traces touch few pages.",
  examples: ["hotlens profdata order app.profdata -o app.order"],
  positional: [1, 1],
  lastFlagCounts: true,
  flags: ORDER_FLAGS,
  run: async (flags, [path]) => await (await import("./profdata/instr_order.ts")).orderInstr(flags, path),
});

function atMostOne<Name extends string>(flags: Record<NoInfer<Name>, unknown>, ...names: Name[]): void {
  const given = names.filter((name) => flags[name]);
  if (given.length > 1) throw new UsageError(`--${given[0]} and --${given[1]} exclude each other`);
}

export const command: Command = withResponseFiles(defineGroup({
  description: "Merges, shows and compares LLVM's sample and instrumentation profiles, with llvm-profdata's flags.",
  examples: ["hotlens profdata merge -o app.profdata runs/", "hotlens profdata show --sample app.afdo"],
  commands: {
    merge: { summary: "add up or convert profiles", load: () => merge },
    show: { summary: "print a profile", load: () => show },
    overlap: { summary: "measure how alike two profiles are", load: () => overlap },
    order: { summary: "order functions by temporal traces", load: () => order },
  },
}));
