import { wordsIn } from "./line_text.ts";

/**
 * What an edit can do to the code that runs after it. Of lines that were put in together, the last in this list holds.
 *
 * - `none`: it has the same operations as before, with much the same numbers, or no code.
 * - `statement`: it was put in, and always runs or sets a field.
 * - `condition`: it was put in, and may do nothing.
 * - `output`: it was put in, and prints a message.
 * - `call`: it was put in, and calls something.
 * - `exit`: it was put in, and may leave the function or the loop.
 * - `failure`: it was put in, and may report an error. The run went on, so it did not.
 * - `rewrite`: code that was there is different, elsewhere, or gone.
 * - `number`: code that was there has another number, such as a size or a limit.
 */
const EFFECTS = ["none", "statement", "condition", "output", "call", "exit", "failure", "rewrite", "number"] as const;
export type Effect = typeof EFFECTS[number];

const FAILURE = /throw|panic|abort|assert|fatal|unreachable|err(or)?\b|^(exit|die)$/i;
const OUTPUT = /^(e?print(ln)?|f?printf|f?puts|c(out|err|log))$/;
export const SETS_FIELD = /(\.|->)\w+\s*[-+|]?=[^=]|_\s*=[^=]/;

export function joinEffects(a: Effect, b: Effect): Effect {
  return EFFECTS.indexOf(a) > EFFECTS.indexOf(b) ? a : b;
}

export function isCheck(effect: Effect): boolean {
  return effect === "condition" || effect === "output" || effect === "exit" || effect === "failure";
}

/** Of a line that was put in. Without the text of its statement, the functions that it calls stand for that. */
export function effectOfAdded(statement: string | undefined, callees: readonly string[], hasNewCalls: boolean): Effect {
  const words = statement === undefined ? callees : wordsIn(statement);
  const isConditional = statement === undefined || /\b(if|else)\b|assert/i.test(statement);
  if (isConditional && words.some((word) => FAILURE.test(word))) return "failure";
  if (isConditional && /\b(return|break|continue|goto)\b/.test(statement ?? "")) return "exit";
  if (words.some((word) => OUTPUT.test(word))) return "output";
  if (hasNewCalls) return "call";
  return isConditional && !SETS_FIELD.test(statement ?? "") ? "condition" : "statement";
}
