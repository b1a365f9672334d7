/** Who calls whom, and how often, between the matched functions of two runs. */
import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import type { Comparison } from "../diff/comparison.ts";
import type { CodeGroup } from "../match/run_matching.ts";
import { type SideName, SIDES } from "../stats/sides.ts";
import type { Change } from "./findings.ts";

type Callers = Map<CodeGroup, Change>;

/** The calls to a function, by caller. Plain samples have none. */
export function callersOf(comparison: Comparison, callee: CodeGroup): Callers {
  const callers: Callers = new Map();
  for (const side of SIDES) {
    for (const fn of callee[side]) {
      const { tallies } = comparison[side].moduleOf(fn);
      const add = (caller: BinaryFunction, count: number) => {
        callers.getOrInsert(comparison.matching.groupOf(side, caller), { before: 0, after: 0 })[side] += count /
          tallies.length;
      };
      for (const own of tallies) own.forEachCaller(fn, add);
    }
  }
  return callers;
}

/** How many instructions of `caller` call or tail-call `callee`, whether or not they ran. */
export function countCallSites(side: SideName, caller: CodeGroup, callee: CodeGroup): number {
  let sites = 0;
  for (const fn of callee[side].length > 0 ? caller[side] : []) {
    for (let i = 0; i < fn.code.length; i++) {
      if (fn.code.flow(i) >= Flow.Call && callee[side].includes(fn.calleeAt(i)!)) sites++;
    }
  }
  return sites;
}

export function callsOf(comparison: Comparison, group: CodeGroup): Change {
  const calls = (side: SideName) => comparison.runs(side, group).reduce((sum, { calls }) => sum + (calls ?? 0), 0);
  return { before: calls("before"), after: calls("after") };
}
