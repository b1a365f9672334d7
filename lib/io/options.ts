/** Nothing checks types in the REPL or a notebook, where a wrong option would silently do nothing, or something else. */
import { HotlensError, quoted } from "./error.ts";
import { nearestWords } from "./nearest.ts";

/** What an option takes. */
export interface OptionRule {
  /** Follows "takes" in a message. */
  expected: string;
  accepts(value: unknown): boolean;
}

/** A rule for every option of a type, so that a new option cannot be forgotten. */
export type OptionRules<Options> = { readonly [Name in keyof Options]-?: OptionRule };

export const FLAG: OptionRule = { expected: "true or false", accepts: (value) => typeof value === "boolean" };
export const TEXT: OptionRule = { expected: "a string", accepts: (value) => typeof value === "string" };
export const CALLBACK: OptionRule = { expected: "a function", accepts: (value) => typeof value === "function" };
export const PATH: OptionRule = {
  expected: "a path",
  accepts: (value) => typeof value === "string" || value instanceof URL,
};
export const COUNT: OptionRule = {
  expected: "a count",
  accepts: (value) => (typeof value === "number" || typeof value === "bigint") && value >= 0,
};
/** For a value that the function checks itself, with a better message. */
export const ANYTHING: OptionRule = { expected: "anything", accepts: () => true };

export function wholeFrom(least: number): OptionRule {
  const accepts = (value: unknown) => Number.isInteger(value) && (value as number) >= least;
  return { expected: `a whole number from ${least} up`, accepts };
}

export function oneOf(...words: string[]): OptionRule {
  return { expected: words.map(quoted).join(" or "), accepts: (value) => words.includes(value as string) };
}

export function either(...rules: OptionRule[]): OptionRule {
  const expected = rules.map((rule) => rule.expected).join(" or ");
  return { expected, accepts: (value) => rules.some((rule) => rule.accepts(value)) };
}

export function listOf(item: OptionRule): OptionRule {
  const accepts = (value: unknown) => Array.isArray(value) && value.every(item.accepts);
  return { expected: `a list in which each is ${item.expected}`, accepts };
}

export function oneOrMore(item: OptionRule): OptionRule {
  return { ...either(item, listOf(item)), expected: `${item.expected}, or a list of them` };
}

/** An object that has the member, such as a codec's `detect`. */
export function having(member: PropertyKey, expected: string): OptionRule {
  return { expected, accepts: (value) => typeof value === "object" && value !== null && member in value };
}

export const PROGRESS_OPTIONS = { onProgress: CALLBACK };
export const CODECS: OptionRule = listOf({ expected: "a codec", accepts: (value) => Object(value) === value });

/** Throws unless each option is one that `owner` has, with a value that its rule accepts or `undefined`. */
export function checkOptions<Options extends object>(
  owner: string,
  options: Options,
  rules: NoInfer<OptionRules<Options>>,
): void {
  const known = Object.keys(rules);
  if (typeof options !== "object" || !options || Array.isArray(options) || options instanceof Promise) {
    throw new HotlensError(
      `${owner} takes its options as an object { ${known.join(", ")} }, found ${described(options)}`,
    );
  }
  for (const [name, value] of Object.entries(options)) {
    if (!known.includes(name)) {
      const [meant] = nearestWords(name, known);
      const advice = meant ? `did you mean ${meant}?` : `${owner} takes ${known.join(", ")}`;
      throw new HotlensError(`no option ${quoted(name)}; ${advice}`);
    }
    const rule = rules[name as keyof Options];
    if (value === undefined || rule.accepts(value)) continue;
    throw new HotlensError(`the option ${name} takes ${rule.expected}, found ${described(value)}`);
  }
}

/** For a function of one argument, to which `list.map` also passes an index where the options would stand. */
export function checkMappedOptions<Options extends object>(
  owner: string,
  options: Options,
  rules: NoInfer<OptionRules<Options>>,
): void {
  if (typeof options !== "number") checkOptions(owner, options, rules);
}

/** A wrong value, for a message. */
export function described(value: unknown): string {
  if (typeof value === "string") return quoted(value);
  if (typeof value === "function") return "a function";
  if (value instanceof Promise) return "a promise (is an `await` missing?)";
  return Array.isArray(value) ? "a list" : Object(value) === value ? "an object" : String(value);
}
