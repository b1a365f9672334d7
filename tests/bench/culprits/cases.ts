/** The commits of the culprit benchmark: each regression among three harmless edits, and harmless edits alone. */
import { type Edit, HARMLESS, type Regression } from "./edits.ts";
import { HARMLESS as HELD_OUT_HARMLESS } from "./held_out/harmless.ts";
import * as json from "./held_out/json.ts";
import * as lua from "./held_out/lua.ts";
import * as ninja from "./held_out/ninja.ts";
import { type ProgramName, PROGRAMS } from "./programs.ts";
import { HARMLESS as THIRD_HARMLESS } from "./tuning/harmless.ts";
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

type Pools = Record<ProgramName, Edit[][]>;

const HARMLESS_CASES = 20;
/** What the held-out regressions are committed with. Alone, these edits were seen while the method was tuned. */
const SECOND_HARMLESS: Pools = { lua: lua.HARMLESS, ninja: ninja.HARMLESS, json: json.HARMLESS };

function harmless(pool: Edit[][], indexes: readonly number[]): Edit[] {
  return indexes.flatMap((index) => pool[index % pool.length]);
}

function amongHarmless(pools: Pools, regressions: readonly Regression[]): Case[] {
  return regressions.map(({ program, name, guilty, among, edit, also = [] }) => (
    { program, name, guilty, edits: [...harmless(pools[program], among), ...also, edit] }
  ));
}

function harmlessAlone(pools: Pools, prefix: string): Case[] {
  return Array.from({ length: HARMLESS_CASES }, (_, i) => {
    const program = (Object.keys(PROGRAMS) as ProgramName[])[i % 3];
    const turn = Math.floor(i / 3);
    const edits = harmless(pools[program], [0, 1, 3, 4].map((step) => turn + step));
    return { program, name: `${prefix}-${turn}`, edits };
  });
}

/** The method was tuned on the first two sets. The others were written afterwards, without sight of it. */
export const SETS: Record<string, Case[]> = {
  tuning: amongHarmless(HARMLESS, [...LUA_TUNING, ...NINJA_TUNING, ...JSON_TUNING]),
  harmless: [
    ...harmlessAlone(HARMLESS, "harmless"),
    ...harmlessAlone(SECOND_HARMLESS, "second-harmless"),
    ...harmlessAlone(THIRD_HARMLESS, "third-harmless"),
  ],
  "held-out": amongHarmless(SECOND_HARMLESS, [...lua.REGRESSIONS, ...ninja.REGRESSIONS, ...json.REGRESSIONS]),
  "held-out-harmless": harmlessAlone(HELD_OUT_HARMLESS, "harmless"),
};
