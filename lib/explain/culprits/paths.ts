/** A run's cost with the calls that led to it: as recorded, or inferred from counts of calls, or with no callers. */
import type { BinaryFunction } from "../../binary/binary_function.ts";
import type { Comparison } from "../../diff/comparison.ts";
import { hasCode, type ModuleFunction } from "../../module/module.ts";
import type { Costs } from "../../run/costs.ts";
import { forEachStack, NO_INSTRUCTION } from "../../run/stacks.ts";
import { type SideName, SIDES } from "../../stats/sides.ts";
import { callTarget } from "./definitions.ts";
import { Imports } from "./imports.ts";
import { TailCalls } from "./tail_calls.ts";

/** What says who called the code that has the cost. */
export type Basis = "stacks" | "calls" | "code";

export interface PathFrame {
  readonly fn: ModuleFunction;
  readonly instruction: number;
}

/** `frames` start at the leaf. `cost` is that in the one repeat. */
export type PathVisitor = (frames: readonly PathFrame[], cost: number, repeat: number) => void;

/** A function's change is divided among callers down to this share of it, and its cost down to the second. */
const FINEST_OF_CHANGE = 0.02;
const FINEST_OF_COST = 0.002;
/** A function that changed by less than this share of all changes is followed only as a part of the total. */
const MINOR_CHANGE = 0.001;
const FINEST_OF_TOTAL = 0.001;
const MAX_DEPTH = 32;

export function basisOf(comparison: Comparison): Basis {
  if (SIDES.every((side) => comparison[side].stacks.length > 0)) return "stacks";
  return comparison.isSamples ? "code" : "calls";
}

/** `isRead` says in which functions the instruction matters. */
export function forEachPath(
  comparison: Comparison,
  side: SideName,
  isRead: (fn: BinaryFunction) => boolean,
  visit: PathVisitor,
): void {
  const basis = basisOf(comparison);
  const tailCalls = new TailCalls(isRead);
  const gross = comparison.groups.reduce((sum, group) => sum + Math.abs(comparison.delta(group)), 0);
  comparison[side].repeats.forEach((costs, repeat) => {
    const emit = (frames: readonly PathFrame[], cost: number) => visit(frames, cost, repeat);
    if (basis === "stacks") return forEachStack(costs, (frames, cost) => emit(tailCalls.restore(frames), cost));
    const callers = basis === "calls" ? new CallerShares(costs) : undefined;
    for (const fn of costs.functions) {
      const change = Math.abs(comparison.delta(comparison.matching.groupOf(side, fn)));
      const finest = change > gross * MINOR_CHANGE
        ? Math.max(change * FINEST_OF_CHANGE, costs.cost(fn) * FINEST_OF_COST)
        : costs.total * FINEST_OF_TOTAL;
      const start = (instruction: number, cost: number) => {
        if (cost > 0) {
          callers ? callers.climb([{ fn, instruction }], cost, finest, emit) : emit([{ fn, instruction }], cost);
        }
      };
      if (hasCode(fn) && isRead(fn)) costs.of(fn).forEachExecuted(start);
      else start(NO_INSTRUCTION, costs.cost(fn));
    }
  });
}

/** Divides a function's cost among its callers by their counts, as gprof does. */
class CallerShares {
  /** The most frequent first. */
  readonly #sites = new Map<ModuleFunction, (PathFrame & { count: number })[]>();

  constructor(costs: Costs) {
    const imports = new Imports(costs);
    for (const { function: fn } of costs.hot) {
      for (const { instruction, count, ...site } of costs.moduleOf(fn).tallies[0].of(fn).calls) {
        const callee = site.callee ?? site.foreign;
        const name = callee ? undefined : callTarget(fn, instruction);
        for (const target of callee ? [callee] : typeof name === "string" ? imports.named(name) : []) {
          if (count > 0) this.#sites.getOrInsert(target, []).push({ fn, instruction, count });
        }
      }
    }
    for (const sites of this.#sites.values()) sites.sort((a, b) => b.count - a.count);
  }

  /** Shares that are smaller than `finest` go with the most frequent caller's. */
  climb(
    frames: PathFrame[],
    cost: number,
    finest: number,
    emit: (frames: readonly PathFrame[], cost: number) => void,
  ): void {
    const all = frames.length < MAX_DEPTH && this.#sites.get(frames.at(-1)!.fn) || [];
    const sites = all.filter(({ fn }) => !frames.some((frame) => frame.fn === fn));
    if (sites.length === 0) return emit(frames, cost);
    const calls = sites.reduce((sum, { count }) => sum + count, 0);
    const others = sites.slice(1).filter(({ count }) => cost * count / calls >= finest);
    let left = cost;
    for (const site of others) {
      left -= cost * site.count / calls;
      this.climb([...frames, site], cost * site.count / calls, finest, emit);
    }
    this.climb([...frames, sites[0]], left, finest, emit);
  }
}
