/** Who calls whom, and how often, between the matched functions of two runs. */
import { Flow } from "../arch/instructions.ts";
import type { BinaryFunction } from "../binary/binary_function.ts";
import { type SideName, SIDES } from "../match/matching.ts";
import type { FunctionRun } from "../run/function_run.ts";
import type { Comparison, FunctionGroup } from "./comparison.ts";
import type { Change } from "./findings.ts";

export type Callers = Map<FunctionGroup, Change>;

/** The callers of each of `callees`, from one pass over all calls. Plain samples have none. */
export function findCallers(comparison: Comparison, callees: readonly FunctionGroup[]): Map<FunctionGroup, Callers> {
  const found = new Map(callees.map((group): [FunctionGroup, Callers] => [group, new Map()]));
  for (const side of SIDES) {
    const wanted = new Map<BinaryFunction | undefined, Callers>();
    for (const [group, callers] of found) for (const fn of group[side]) wanted.set(fn, callers);
    const { hot, placements } = comparison[side], calling = new Set<FunctionRun>();
    for (const run of hot) {
      for (const { tallies } of placements) {
        tallies.forEachCallee(run.function, (callee) => wanted.has(callee) && calling.add(run));
      }
    }
    for (const { function: fn } of calling) {
      const caller = comparison.groupOf(side, fn);
      for (const { callee, count } of placements.flatMap(({ tallies }) => tallies.of(fn).calls)) {
        const calls = wanted.get(callee)?.getOrInsert(caller, { before: 0, after: 0 });
        if (calls) calls[side] += count / placements.length;
      }
    }
  }
  return found;
}

/** How many instructions of `caller` call or tail-call `callee`, whether or not they ran. */
export function countCallSites(side: SideName, caller: FunctionGroup, callee: FunctionGroup): number {
  let sites = 0;
  for (const fn of callee[side].length > 0 ? caller[side] : []) {
    for (let i = 0; i < fn.code.length; i++) {
      if (fn.code.flow(i) >= Flow.Call && callee[side].includes(fn.calleeAt(i)!)) sites++;
    }
  }
  return sites;
}

export function callsOf(comparison: Comparison, group: FunctionGroup): Change {
  const calls = (side: SideName) => comparison.runs(side, group).reduce((sum, { calls }) => sum + (calls ?? 0), 0);
  return { before: calls("before"), after: calls("after") };
}
