import { writeOutput } from "../io/output.ts";
import { findCounterparts, type ListedProgram } from "../remap/counterparts.ts";
import { loadRemapRules, type RemapRule } from "../remap/rules.ts";
import { loadSymbolFile, type SymbolFile } from "../remap/symbol_file.ts";
import { ambiguityWarnings, incompletenessWarnings, mappingText } from "../view/llvm/cxxmap/mapping.ts";
import { type Command, defineCommand } from "./framework/command.ts";
import { UsageError } from "./framework/flags.ts";
import { printMessage, printWarnings } from "./framework/terminal.ts";

export const command: Command = defineCommand({
  usage: "OLD NEW [-r RULES] [--propose] [options]",
  description:
    "Prints the new name of each old symbol under a file of rules, as llvm-cxxmap does, or proposes the rules.\n" +
    "OLD and NEW may each be a list of symbols, a binary or a profile. An old profile needs no rules to follow\n" +
    "renamed source files, or new hashes in Rust names.",
  examples: ["hotlens cxxmap v1 v2 --propose -o renames.map", "hotlens cxxmap v1 v2 -r renames.map -o renames.txt"],
  positional: [2, 2],
  lastFlagCounts: true,
  flags: {
    "remapping-file": {
      type: "string",
      isInput: true,
      aliases: ["r"],
      value: "RULES",
      help: "lines of 'name|type|encoding OLD NEW'",
    },
    "output": { type: "string", aliases: ["o"], value: "FILE", default: "-", help: "where to write" },
    "Wambiguous": { type: "boolean", default: false, help: "warn of new symbols that are equivalent to each other" },
    "Wincomplete": { type: "boolean", default: false, help: "warn of old symbols that have no counterpart" },
    "propose": {
      type: "boolean",
      default: false,
      help: "print a file of rules: those of -r, if any, then those found",
    },
    "profile": {
      type: "string",
      isInput: true,
      value: "FILE",
      help: "with --propose: rank the rules by their share of this profile",
    },
  },
  async run(flags, [oldPath, newPath]) {
    const rulesPath = flags["remapping-file"];
    if (flags.profile !== undefined && !flags.propose) throw new UsageError("--profile needs --propose");
    if (flags.propose && (flags.Wambiguous || flags.Wincomplete)) {
      throw new UsageError("the -W flags do not go with --propose");
    }
    if ([oldPath, newPath, rulesPath, flags.profile].filter((path) => path === "-").length > 1) {
      throw new UsageError("only one input can be standard input");
    }
    const before = await loadSymbolFile(oldPath);
    if (rulesPath === undefined && !flags.propose && !before.profile) {
      throw new UsageError("give the rules with -r, or ask for them with --propose");
    }
    const after = await loadSymbolFile(newPath);
    const rules = rulesPath === undefined ? [] : await loadRemapRules(rulesPath);
    printWarnings([before, after].flatMap(({ warnings }) => warnings ?? []));
    printWarnings(
      [before, after].flatMap(({ file, symbols }) => symbols.length === 0 ? [`${file}: it has no symbols`] : []),
    );
    if (flags.propose) return await writeOutput(flags.output, await proposal(before, after, rules, flags.profile));
    const mapping = findCounterparts(programOf(before), programOf(after), rules);
    if (flags.Wambiguous) printWarnings(ambiguityWarnings(after, mapping));
    if (flags.Wincomplete) printWarnings(incompletenessWarnings(before, mapping));
    await writeOutput(flags.output, mappingText(before, after, mapping));
  },
});

function programOf({ profile, symbols, elf }: SymbolFile): ListedProgram {
  return { program: profile ?? { symbolNames: () => symbols.names(), elf }, symbols };
}

async function proposal(
  before: SymbolFile,
  after: SymbolFile,
  rules: RemapRule[],
  profilePath: string | undefined,
): Promise<string> {
  const [{ binaryOf }, { proposeRules }, { loadProfile }, { inValidOrder }, { toRuleFile }] = await Promise.all([
    import("../binary/binary.ts"),
    import("../api/propose_rules.ts"),
    import("../profile/load.ts"),
    import("../remap/propose/rule_order.ts"),
    import("../view/llvm/cxxmap/rule_file.ts"),
  ]);
  const profile = profilePath === undefined ? before.profile : await loadProfile(profilePath);
  if (profilePath !== undefined) printWarnings(profile!.warnings);
  const [olds, news] = before.elf && after.elf
    ? [await binaryOf(before.elf), await binaryOf(after.elf)]
    : [before.profile ?? before.symbols.names(), after.profile ?? after.symbols.names()];
  const proposed = proposeRules(olds, news, { rules, profile });
  if (proposed.note) printMessage(proposed.note);
  return toRuleFile(inValidOrder([...rules, ...proposed]));
}
