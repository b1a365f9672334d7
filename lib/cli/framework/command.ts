import { VERSION } from "../../io/version.ts";
import { dashed, type Flags, type FlagSpecs, parseFlags, suggestion, UsageError } from "./flags.ts";
import { print, printWarnings } from "./terminal.ts";

export interface Command {
  /** Runs with the arguments after its name and gives the exit status. `path` is how it was called: "hotlens diff". */
  (args: readonly string[], path: string): Promise<number>;
  /** What it was defined from, by which every command and flag can be listed. */
  readonly spec: Omit<CommandSpec<FlagSpecs>, "run"> | GroupSpec;
}

export interface CommandSpec<Specs extends FlagSpecs> {
  /** What follows the command's name: `OLD NEW [options]`. */
  usage: string;
  description: string;
  /** Whole command lines. */
  examples: readonly string[];
  /** The least and the most positional arguments. */
  positional: readonly [number, number];
  flags: Specs;
  /** All that follows the first argument is an argument too, since it is meant for another program. */
  passesArguments?: true;
  /** For a drop-in: of a flag that is given twice the last value counts, since build scripts rely on that. */
  lastFlagCounts?: true;
  /** Returns the exit status, or nothing for 0. Throws `UsageError` or `HotlensError`. */
  run(flags: Flags<Specs>, positional: string[]): Promise<number | void>;
}

/** Adds flag parsing, the check of the arguments' number, `--help` and `--version`. */
export function defineCommand<const Specs extends FlagSpecs>(spec: CommandSpec<Specs>): Command {
  const run = async (args: readonly string[], path: string) => {
    if (spec.passesArguments && !args[0]?.startsWith("-")) args = ["--", ...args];
    const beforeDashes = args.includes("--") ? args.slice(0, args.indexOf("--")) : args;
    if (beforeDashes.some(isHelpFlag)) return await show(commandHelp(spec, path));
    if (beforeDashes.some(isVersionFlag)) return await show(VERSION_LINE);
    try {
      const { flags, positional, warnings } = parseFlags(args, spec.flags, spec.lastFlagCounts);
      printWarnings(warnings);
      const [least, most] = spec.positional;
      if (positional.length < least) throw new UsageError("too few arguments");
      if (positional.length > most) throw new UsageError(`unexpected argument ${positional[most]}`);
      return await spec.run(flags, positional) ?? 0;
    } catch (error) {
      if (error instanceof UsageError) error.message += `\nUsage: ${path} ${spec.usage}\nSee '${path} --help'.`;
      throw error;
    }
  };
  return Object.assign(run, { spec });
}

export interface Subcommand {
  summary: string;
  /** Called only when the subcommand is run, so that each loads just the code it needs. */
  load(): Promise<Command> | Command;
}

export interface GroupSpec {
  description: string;
  examples: readonly string[];
  commands: Readonly<Record<string, Subcommand>>;
}

/** A command whose first argument chooses among others. */
export function defineGroup(spec: GroupSpec): Command {
  const { description, examples, commands } = spec;
  const run = async ([name, ...args]: readonly string[], path: string) => {
    if (name !== undefined && Object.hasOwn(commands, name)) {
      return await (await commands[name].load())(args, `${path} ${name}`);
    }
    const list = aligned(Object.entries(commands).map(([name, { summary }]) => [name, summary]));
    const help = helpText(`${path} COMMAND [options]`, description, `Commands:\n${list}`, examples);
    if (name === undefined) throw new UsageError(`a command is needed\n\n${help.trimEnd()}`);
    if (name === "help" && Object.hasOwn(commands, args[0])) {
      return await (await commands[args[0]].load())(["--help"], `${path} ${args[0]}`);
    }
    if (name === "help" || isHelpFlag(name)) return await show(help);
    if (isVersionFlag(name)) return await show(VERSION_LINE);
    const hint = suggestion(name, [...Object.keys(commands), "--help", "--version"]);
    throw new UsageError(`unknown ${name.startsWith("-") ? "flag" : "command"} ${name}${hint}\nSee '${path} --help'.`);
  };
  return Object.assign(run, { spec });
}

const VERSION_LINE = `hotlens ${VERSION}\n`;

/** Prints, and gives the exit status of success. */
async function show(text: string): Promise<number> {
  await print(text);
  return 0;
}

function isVersionFlag(arg: string): boolean {
  return /^--?version$/.test(arg);
}

function isHelpFlag(arg: string): boolean {
  return /^--?(h|help)$/.test(arg);
}

function commandHelp<Specs extends FlagSpecs>(spec: CommandSpec<Specs>, path: string): string {
  const rows = Object.entries(spec.flags).filter(([, flag]) => !flag.hidden && !flag.refused).map(([name, flag]) => {
    const value = flag.type === "boolean" ? "" : ` ${flag.value ?? (flag.type === "string" ? "VALUE" : "N")}`;
    const notes = [
      flag.choices?.join(", "),
      flag.repeatable && "repeatable",
      flag.default !== undefined && flag.default !== false && `default: ${flag.default}`,
    ].filter(Boolean);
    const spellings = [name, ...flag.aliases ?? []].sort((a, b) => Number(a.length > 1) - Number(b.length > 1));
    return [spellings.map(dashed).join(", ") + value, flag.help + (notes.length ? ` (${notes.join("; ")})` : "")];
  });
  return helpText(
    `${path} ${spec.usage}`,
    spec.description,
    rows.length ? `Options:\n${aligned(rows)}` : "",
    spec.examples,
  );
}

function helpText(usage: string, description: string, list: string, examples: readonly string[]): string {
  const shown = `Example${examples.length > 1 ? "s" : ""}:\n${examples.map((line) => `  ${line}`).join("\n")}`;
  return [`Usage: ${usage}`, description, list, shown].filter(Boolean).join("\n\n") + "\n";
}

function aligned(rows: string[][]): string {
  const width = Math.min(34, Math.max(...rows.map(([left]) => left.length)));
  return rows.map(([left, right]) =>
    `  ${left.length > width ? `${left}\n${"".padEnd(width + 2)}` : left.padEnd(width)}  ${right}`
  ).join("\n");
}
