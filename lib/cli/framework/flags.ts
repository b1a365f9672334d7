import { quoted } from "../../io/error.ts";
import { nearestWords } from "../../io/nearest.ts";

/** Wrong usage of the command line, which ends with exit status 2. */
export class UsageError extends Error {}

export interface FlagSpec {
  type: "boolean" | "string" | "integer" | "number";
  help: string;
  /** The placeholder in the help: `FILE`. */
  value?: string;
  aliases?: readonly string[];
  /** Gives a list of every value. Otherwise a second, different value is an error. */
  repeatable?: true;
  /** In a drop-in for an LLVM tool: it names a file to read. */
  isInput?: true;
  choices?: readonly string[];
  /** For a boolean, further words that may follow its `=`, each with what it means. */
  words?: Readonly<Record<string, boolean>>;
  default?: boolean | string | number;
  /** Left out of the help. */
  hidden?: true;
  /** For a flag of an LLVM tool that hotlens lacks: using it is an error that gives this reason. */
  refused?: string;
}

/** A flag of an LLVM tool that is taken and changes nothing here, as one that tunes that tool's analysis or its log. */
export function ignored<Type extends FlagSpec["type"]>(type: Type): { type: Type; help: string; hidden: true } {
  return { type, help: "", hidden: true };
}

/** A flag of an LLVM tool that hotlens lacks. */
export function refused(type: FlagSpec["type"], reason: string): FlagSpec {
  return { type, help: "", refused: reason };
}

export type FlagSpecs = Readonly<Record<string, FlagSpec>>;

type Scalar<Spec extends FlagSpec> = Spec extends { choices: readonly (infer Choice)[] } ? Choice
  : Spec["type"] extends "boolean" ? boolean
  : Spec["type"] extends "string" ? string
  : number;

/** The values of the flags, under their names. One without a default is `undefined` when it is not given. */
export type Flags<Specs extends FlagSpecs> = {
  [Name in keyof Specs]: Specs[Name] extends { repeatable: true } ? Scalar<Specs[Name]>[]
    : Specs[Name] extends { default: unknown } ? Scalar<Specs[Name]>
    : Scalar<Specs[Name]> | undefined;
};

/**
 * Parses as LLVM's tools do: one dash or two, `-name=value` or `-name value`, and `-flag=false` for a boolean. A lone
 * `-` is an argument, and so is all that follows `--`.
 *
 * With `lastCounts`, as in LLVM's tools, a flag may be given again with another value, and a warning names the value
 * that is dropped. That is still an error for a flag that names a file to read, whose data would be missing.
 */
export function parseFlags<const Specs extends FlagSpecs>(
  args: readonly string[],
  specs: Specs,
  lastCounts = false,
): { flags: Flags<Specs>; positional: string[]; warnings: string[] } {
  const given = new Map<string, string>();
  const warnings: string[] = [];
  const names = new Map<string, string>();
  const flags: Record<string, unknown> = {};
  const positional: string[] = [];
  for (const [name, spec] of Object.entries(specs)) {
    for (const spelling of [name, ...spec.aliases ?? []]) names.set(spelling, name);
    flags[name] = spec.repeatable ? [] : spec.default;
  }
  for (let i = 0; i < args.length; i++) {
    if (args[i] === "--") {
      positional.push(...args.slice(i + 1));
      break;
    }
    const flag = splitFlag(args[i]);
    if (!flag) {
      positional.push(args[i]);
      continue;
    }
    const name = names.get(flag.name);
    const written = args[i].split("=")[0];
    if (name === undefined) {
      throw new UsageError(
        `unknown flag ${written}${suggestion(flag.name, [...names.keys(), "help", "version"], dashed)}`,
      );
    }
    const spec = specs[name];
    if (spec.refused) throw new UsageError(`${written} is not supported: ${spec.refused}`);
    const text = flag.value ?? (spec.type === "boolean" ? "true" : args[++i]);
    if (text === undefined) throw new UsageError(`${written} needs a value`);
    const value = parseValue(written, text, spec);
    if (!spec.repeatable && given.has(name) && flags[name] !== value) {
      const twice = `${written} is given twice, as ${quoted(given.get(name)!)} and ${quoted(text)}`;
      if (!lastCounts || spec.isInput) throw new UsageError(`${twice}, but takes one value`);
      warnings.push(`${twice}; the last one counts`);
    }
    given.set(name, text);
    if (spec.repeatable) (flags[name] as unknown[]).push(value);
    else flags[name] = value;
  }
  return { flags: flags as Flags<Specs>, positional, warnings };
}

/** The name and the attached value of an argument, or `undefined` if it is not a flag. */
function splitFlag(arg: string): { name: string; value: string | undefined } | undefined {
  const match = /^--?([^=-][^=]*)(?:=(.*))?$/s.exec(arg);
  return match ? { name: match[1], value: match[2] } : undefined;
}

function parseValue(flag: string, text: string, { type, choices, words = {} }: FlagSpec): boolean | string | number {
  const wrong = (expected: string) => new UsageError(`${flag} takes ${expected}, found ${quoted(text)}`);
  if (choices && !choices.includes(text)) throw wrong(`one of ${choices.join(", ")}`);
  if (type === "string") return text;
  if (type === "boolean") {
    if (Object.hasOwn(words, text)) return words[text];
    if (!/^(true|false|1|0|)$/i.test(text)) throw wrong("true or false");
    return !/^(false|0)$/i.test(text);
  }
  if (type === "integer" && !/^(\d+|0x[\da-f]+)$/i.test(text)) throw wrong("a whole number");
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw wrong("a number");
  return Number(text);
}

export function dashed(name: string): string {
  return name.length === 1 ? `-${name}` : `--${name}`;
}

/** `; did you mean X?`, or nothing when no candidate is near. */
export function suggestion(word: string, candidates: Iterable<string>, show = (name: string) => name): string {
  const [nearest] = nearestWords(word, candidates);
  return nearest === undefined ? "" : `; did you mean ${show(nearest)}?`;
}
