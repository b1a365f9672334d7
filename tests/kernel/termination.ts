/** Terminates the library's work as an interrupt can, at any call or turn of a loop, with no kernel to wait for it. */
import assert from "node:assert/strict";
import { createContext, Script } from "node:vm";
import * as api from "../../mod.ts";
import { ANALYSES, type RunFiles } from "./analyses.ts";

/** It waits for its timeout, since one that came just too late would strike the code after it. Deno loses a few. */
const CALL = new Script(`try { outcome = { result: work() } } catch (error) { outcome = { error } }
  for (const end = Date.now() + time + 1000; Date.now() < end;);`);

/** Starts the work again and again, with a little more time each, until it ends. */
export function despiteTerminations<Result>(work: () => Result, onTerminated: () => void = () => {}): Result {
  const context = createContext({ work, outcome: undefined });
  for (context.time = 1;; context.time *= 1.2) {
    try {
      CALL.runInContext(context, { timeout: Math.floor(context.time) });
    } catch (error) {
      assert.match(String(error), /timed out/);
    }
    if (context.outcome?.error) throw context.outcome.error;
    if (context.outcome) return context.outcome.result;
    onTerminated();
  }
}

/** The result of each analysis of freshly loaded runs, as JSON. `run` does the work. */
export async function analyse(files: RunFiles, run: (work: () => string) => string): Promise<string[]> {
  const [before, after] = await Promise.all(
    [files.before, files.after].map(([binary, profile]) => api.loadRun(binary, profile)),
  );
  const variables = { ...api, before, after, d: undefined };
  return ANALYSES.map((code) => {
    const step = new Function("variables", `with (variables) return JSON.stringify(${code})`);
    return run(() => step(variables));
  });
}

/** The analyses that came out otherwise than they do undisturbed, and how often they were terminated. */
export async function terminationTrial(files: RunFiles, rounds: number) {
  const expected = await analyse(files, (work) => work());
  const wrong = new Set<string>();
  let terminations = 0;
  for (let round = 0; round < rounds; round++) {
    const results = await analyse(files, (work) => despiteTerminations(work, () => terminations++));
    for (const [i, code] of ANALYSES.entries()) if (results[i] !== expected[i]) wrong.add(code);
  }
  return { wrong: [...wrong], terminations };
}
