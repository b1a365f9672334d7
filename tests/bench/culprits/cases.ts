/** The commits of the culprit benchmark: each regression among three harmless edits, and harmless edits alone. */
import { type Edit, HARMLESS, type Regression } from "./edits.ts";
import { FRESH } from "./fresh.ts";
import { HELD_OUT } from "./held_out.ts";
import { type ProgramName, PROGRAMS } from "./programs.ts";
import { TUNING } from "./tuning.ts";

export interface Case {
  program: ProgramName;
  name: string;
  /** The guilty one is last. */
  edits: Edit[];
  guilty?: string;
}

const HARMLESS_CASES = 20;

function harmless(program: ProgramName, turn: number, steps: readonly number[]): Edit[] {
  const all = HARMLESS[program];
  return steps.flatMap((step) => all[(turn + step) % all.length]);
}

function amongHarmless(regressions: readonly Regression[], steps: readonly number[]): Case[] {
  return regressions.map(({ program, name, guilty, edit, also = [] }, i) => (
    { program, name, guilty, edits: [...harmless(program, i * 2, steps), ...also, edit] }
  ));
}

export const SETS: Record<string, Case[]> = {
  tuning: amongHarmless(TUNING, [0, 2, 5]),
  "held-out": amongHarmless(HELD_OUT, [1, 3, 4]),
  fresh: amongHarmless(FRESH, [0, 1, 6]),
  harmless: Array.from({ length: HARMLESS_CASES }, (_, i) => {
    const program = (Object.keys(PROGRAMS) as ProgramName[])[i % 3];
    const turn = Math.floor(i / 3);
    return { program, name: `harmless-${turn}`, edits: harmless(program, turn, [0, 1, 3, 4]) };
  }),
};
