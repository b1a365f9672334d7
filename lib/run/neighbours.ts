/** The callers and the callees of a function: by the cost that went through each, or else by the count of calls. */
import { hasCode, type ModuleFunction } from "../module/module.ts";
import { ROOT } from "../observation/stack_tree.ts";
import { type Column, Table } from "../table/table.ts";
import type { Costs } from "./costs.ts";
import { Sum } from "./rollup.ts";
import { NAME_COLUMN, withModuleColumn } from "./rows.ts";
import { stackCost } from "./stacks.ts";

export type CallDirection = "caller" | "callee";

/** A function that called another, or that the other called. */
export interface NeighbourRow {
  /** Demangled. `[broken stack]` stands for callers that are unknown. */
  name: string;
  /** As in the symbol table; `null` for what has no name. */
  symbol: string | null;
  /** The cost of the stacks in which the one calls the other, each counted once; `null` without stacks. */
  cost: number | null;
  /** Of the run's total, from 0 to 1; `null` without stacks. */
  share: number | null;
  /** How often the one called the other; `null` with stacks, which do not tell. */
  calls: number | null;
  /** The name of the file that holds it. */
  module: string;
}

export const NO_CALLS_NOTE = "Plain samples do not say who called: record with --call-graph dwarf.";

/** A node of a tree of stacks. Counted depth first, it and the nodes under it are those from `start` to `end`. */
interface StackCall extends Record<CallDirection, ModuleFunction> {
  start: number;
  end: number;
  cost: number;
  samples: number;
}

const memos = new WeakMap<Costs, Record<CallDirection, Map<ModuleFunction, StackCall[]>>[]>();

/** For each repeat, the calls that lead to each function's callers and callees. A page asks about a thousand functions. */
function stackCallsOf(costs: Costs): Record<CallDirection, Map<ModuleFunction, StackCall[]>>[] {
  return memos.getOrInsertComputed(costs, () =>
    costs.stacks.map(({ tree, frames }) => {
      const totals = tree.totals((node) => stackCost(costs, tree, node));
      const samples = tree.totals((node) => tree.count(node) / costs.stacks.length);
      const starts = new Int32Array(tree.length);
      const calls: StackCall[] = [];
      let count = 0;
      tree.walk((node) => starts[node] = count++, (node) => {
        const parent = tree.parent(node);
        if (parent === ROOT || totals[node] === 0) return;
        const caller = frames[tree.frame(parent)].fn;
        const callee = frames[tree.frame(node)].fn;
        calls.push({ caller, callee, start: starts[node], end: count, cost: totals[node], samples: samples[node] });
      });
      return { caller: Map.groupBy(calls, ({ callee }) => callee), callee: Map.groupBy(calls, ({ caller }) => caller) };
    }));
}

/** The cost of the stacks in which each key calls one of `functions` or is called by one. */
export function stackNeighbours<Key>(
  costs: Costs,
  functions: readonly ModuleFunction[],
  direction: CallDirection,
  keyOf: (fn: ModuleFunction) => Key,
): Map<Key, Sum<ModuleFunction>> {
  const sums = new Map<Key, Sum<ModuleFunction>>();
  for (const calls of stackCallsOf(costs)) {
    const own = functions.flatMap((fn) => calls[direction].get(fn) ?? []).sort((a, b) => a.start - b.start);
    // A call that lies under another of the same key is recursion, which counts once.
    const ends = new Map<Key, number>();
    for (const { start, end, cost, samples, [direction]: other } of own) {
      const key = keyOf(other);
      if (start < (ends.get(key) ?? 0)) continue;
      ends.set(key, end);
      sums.getOrInsertComputed(key, () => new Sum()).add(other, other, cost, samples);
    }
  }
  return sums;
}

/** The same, with the number of calls and tail calls in the place of the cost. */
export function countedNeighbours<Key>(
  costs: Costs,
  functions: readonly ModuleFunction[],
  direction: CallDirection,
  keyOf: (fn: ModuleFunction) => Key,
): Map<Key, Sum<ModuleFunction>> {
  const sums = new Map<Key, Sum<ModuleFunction>>();
  for (const fn of functions.filter(hasCode)) {
    const { tallies } = costs.moduleOf(fn);
    const add = (other: ModuleFunction, count: number) =>
      sums.getOrInsertComputed(keyOf(other), () => new Sum()).add(other, other, count / tallies.length, 0);
    for (const own of tallies) own[direction === "caller" ? "forEachCaller" : "forEachCallee"](fn, add);
  }
  return sums;
}

export function neighbourTable(costs: Costs, fn: ModuleFunction, direction: CallDirection): Table<NeighbourRow> {
  const { hasStacks } = costs;
  const sums = (hasStacks ? stackNeighbours : countedNeighbours)(costs, [fn], direction, (other) => other);
  const rows = Array.from(sums, ([other, { cost }]): NeighbourRow => ({
    name: other.name,
    symbol: other.symbol,
    cost: hasStacks ? cost : null,
    share: hasStacks ? cost / costs.total : null,
    calls: hasStacks ? null : cost,
    module: costs.moduleOf(other).module.name,
  }));
  const figures: Column[] = hasStacks
    ? [{ key: "cost", format: "cost" }, { key: "share", format: "share" }]
    : [{ key: "calls", format: "count" }];
  return new Table(rows, {
    columns: withModuleColumn([...figures, NAME_COLUMN], costs.hasSeveralModules),
    rank: hasStacks ? "cost" : "calls",
    unit: hasStacks ? costs.unit : "calls",
    note: rows.length === 0 && !hasStacks && costs.isSamples ? NO_CALLS_NOTE : undefined,
  }).top(0);
}
