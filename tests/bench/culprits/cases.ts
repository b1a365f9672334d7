/** The commits of the culprit benchmark: each regression among three harmless edits, and harmless edits alone. */
import { type Edit, HARMLESS, type Regression } from "./edits.ts";
import { type ProgramName, PROGRAMS } from "./programs.ts";
import { REGRESSIONS as JSON_TUNING } from "./tuning/json.ts";
import { REGRESSIONS as LUA_TUNING } from "./tuning/lua.ts";
import { REGRESSIONS as NINJA_TUNING } from "./tuning/ninja.ts";

export interface Case {
  program: ProgramName;
  name: string;
  /** The guilty one is last. */
  edits: Edit[];
  guilty?: string;
}

const HARMLESS_CASES = 20;

function harmless(program: ProgramName, indexes: readonly number[]): Edit[] {
  const all = HARMLESS[program];
  return indexes.flatMap((index) => all[index % all.length]);
}

function amongHarmless(regressions: readonly Regression[]): Case[] {
  return regressions.map(({ program, name, guilty, among, edit, also = [] }) => (
    { program, name, guilty, edits: [...harmless(program, among), ...also, edit] }
  ));
}

/** The method was tuned on `tuning`. To measure it, write other regressions and add them as a set of their own. */
export const SETS: Record<string, Case[]> = {
  tuning: amongHarmless([...LUA_TUNING, ...NINJA_TUNING, ...JSON_TUNING]),
  harmless: Array.from({ length: HARMLESS_CASES }, (_, i) => {
    const program = (Object.keys(PROGRAMS) as ProgramName[])[i % 3];
    const turn = Math.floor(i / 3);
    return { program, name: `harmless-${turn}`, edits: harmless(program, [0, 1, 3, 4].map((step) => turn + step)) };
  }),
};
