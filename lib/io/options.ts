import { HotlensError, quoted } from "./error.ts";
import { nearestWords } from "./nearest.ts";

/**
 * Nothing checks types in the REPL or a notebook, where a mistyped option would silently do nothing. Only a key that is
 * near a known one is refused, so that one object can serve several calls; unless `owner` names the only call that such
 * options can be for.
 */
export function checkOptions(
  options: object,
  known: readonly string[],
  choices: Record<string, readonly string[]> = {},
  owner?: string,
): void {
  for (const [key, value] of Object.entries(options)) {
    if (owner && !known.includes(key)) {
      throw new HotlensError(`no option ${quoted(key)}; ${owner} takes ${known.join(", ")}`);
    }
    const [meant] = known.includes(key) ? [] : nearestWords(key, known);
    if (meant) throw new HotlensError(`unknown option ${quoted(key)}; did you mean ${meant}?`);
    if (value !== undefined && choices[key]?.includes(value) === false) {
      throw new HotlensError(
        `the option ${key} takes ${choices[key].map(quoted).join(" or ")}, found ${quoted(String(value))}`,
      );
    }
  }
}

/** A wrong value, for a message. */
export function described(value: unknown): string {
  if (typeof value === "string") return quoted(value);
  if (typeof value === "function") return "a function";
  if (value instanceof Promise) return "a promise (is an `await` missing?)";
  return Array.isArray(value) ? "a list" : Object(value) === value ? "an object" : String(value);
}
