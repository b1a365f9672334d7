/** Finds functions that are called in one build and inlined in the other, and what that cost. */
import { Flow } from "../arch/instructions.ts";
import type { Comparison } from "../diff/comparison.ts";
import type { SourceFrame } from "../dwarf/debug_info.ts";
import type { CodeGroup } from "../match/run_matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { type BySide, bySide, otherSide, type SideName, SIDES } from "../stats/sides.ts";
import { callersOf, callsOf, countCallSites } from "./calls.ts";

/** A function that one build calls, from hosts that have it inlined in the other. */
export interface Inlining {
  readonly callee: CodeGroup;
  readonly calledOn: SideName;
  /** The part of each function's delta that this explains: the callee's, and the hosts'. */
  readonly shares: Map<CodeGroup, number>;
  /** The calls that exist in one build only; 0 for plain samples. */
  calls: number;
  /** Whether the debug information says so. If not, the evidence is the callee's instructions in the host. */
  isCertain: boolean;
}

/** What is known of one host and one callee. */
interface HostAndCallee {
  host: CodeGroup;
  callee: CodeGroup;
  calledOn: SideName;
  calls: number;
}

/** Of a callee's callers, this many are examined. Each may need a unit of debug information. */
const MAX_HOSTS = 12;
/** The instructions that a call can add around it: moving arguments, saving registers, and work that was shared. */
const CALL_OVERHEAD = 10;
/** The share of the inlined code that may change with its surroundings, or go by the name of the host. */
const SCHEDULING_SHARE = 0.15;
/** Without counts of calls, both together as a share of the cost that moved. */
const OVERHEAD_SHARE = 0.5;
/** Without debug information, the host must have lost this share of the callee's instructions, and of their cost. */
const MIN_LIKENESS = 0.5;
const MIN_MOVED = 0.3;

/**
 * Examines `callees`. Plain samples have no callers, so there hosts are sought among `others`.
 * The change in the callee or in its host must be real.
 */
export function findInlinings(
  comparison: Comparison,
  callees: readonly CodeGroup[],
  others: readonly CodeGroup[],
  isReal: (group: CodeGroup) => boolean,
): Inlining[] {
  const direct = callees.flatMap((callee) => linksTo(comparison, callee, others))
    .filter(({ callee, host }) => isReal(callee) || isReal(host));
  const inlinings = new Map<CodeGroup, Inlining>();
  const called = throughNewCallers(comparison, direct);
  const hosts = new Set([...called.map(({ host }) => host), ...callees.filter(isReal)]);
  const nested = [...hosts].flatMap((host) => nestedIn(comparison, host, callees, called));
  for (const [host, links] of Map.groupBy([...called, ...nested], ({ host }) => host)) {
    const isCertain = isDescribed(host) && links.every(({ callee }) => isDescribed(callee));
    const moved = isCertain ? movedByFrames(comparison, host, links) : movedByLikeness(comparison, host, links);
    // What is left of the host's change goes with the inlining if calling could account for it.
    const all = [...moved.values()].reduce((sum, delta) => sum + Math.abs(delta), 0);
    const rest = [...moved.values()].reduce((rest, delta) => rest - delta, comparison.delta(host));
    const calls = [...moved.keys()].reduce((sum, { calls }) => sum + calls, 0);
    const absorbed = isOverhead(comparison, rest, calls, all) ? rest : 0;
    for (const [{ callee, calledOn, calls }, delta] of moved) {
      const inlining = inlinings.getOrInsert(callee, { callee, calledOn, shares: new Map(), calls: 0, isCertain });
      inlining.shares.set(host, delta + comparison.rounded(absorbed * Math.abs(delta) / all));
      inlining.calls += calls;
      inlining.isCertain &&= isCertain;
    }
  }
  for (const inlining of inlinings.values()) inlining.shares.set(inlining.callee, calleeShare(comparison, inlining));
  return [...inlinings.values()];
}

/** The callers that have more calls to `callee`, in their code and in the run, in the build where it costs more. */
function linksTo(
  comparison: Comparison,
  callee: CodeGroup,
  others: readonly CodeGroup[],
): HostAndCallee[] {
  const calledOn = comparison.delta(callee) > 0 ? "after" : "before";
  const other = otherSide(calledOn);
  const links = comparison.isSamples
    ? others.map((host): HostAndCallee => ({ host, callee, calledOn, calls: 0 }))
    : Array.from(
      callersOf(comparison, callee),
      ([host, calls]): HostAndCallee => ({ host, callee, calledOn, calls: calls[calledOn] - calls[other] }),
    )
      .filter(({ calls }) => calls > 0).sort((a, b) => b.calls - a.calls).slice(0, MAX_HOSTS);
  return links.filter(({ host }) =>
    host !== callee && countCallSites(calledOn, host, callee) > countCallSites(other, host, callee)
  );
}

/** A caller that did not run in the other build may itself have been inlined there, with the callee inside it. */
function throughNewCallers(comparison: Comparison, links: readonly HostAndCallee[]): HostAndCallee[] {
  const hostsOf = (link: HostAndCallee, seen: readonly CodeGroup[]): CodeGroup[] => {
    if (comparison.cost(otherSide(link.calledOn), link.host) > 0) return [link.host];
    return links.filter(({ callee, calledOn }) =>
      callee === link.host && calledOn === link.calledOn && !seen.includes(callee)
    )
      .flatMap((outer) => hostsOf(outer, [...seen, link.host]));
  };
  const found: HostAndCallee[] = [];
  for (const link of links) {
    const hosts = new Set(hostsOf(link, [link.callee]));
    for (const host of hosts) {
      const known = found.find((other) => other.host === host && other.callee === link.callee);
      if (known) known.calls += link.calls / hosts.size;
      else if (host !== link.callee) found.push({ ...link, host, calls: link.calls / hosts.size });
    }
  }
  return found;
}

/** A callee may be inlined along with its callers, although the host never had a call of its own to it. */
function nestedIn(
  comparison: Comparison,
  host: CodeGroup,
  callees: readonly CodeGroup[],
  known: readonly HostAndCallee[],
): HostAndCallee[] {
  const calledOn = comparison.delta(host) > 0 ? "before" : "after";
  const sign = calledOn === "after" ? 1 : -1;
  if (SIDES.some((side) => host[side].length === 0) || !isDescribed(host)) return [];
  const links = callees.filter((callee) =>
    comparison.delta(callee) * sign > 0 && callee !== host && isDescribed(callee) &&
    // Counted calls have been given to their hosts.
    !known.some((link) => link.callee === callee && (link.host === host || link.calls > 0))
  ).map((callee): HostAndCallee => {
    const calls = comparison.isSamples ? 0 : callsOf(comparison, callee);
    return { host, callee, calledOn, calls: calls && Math.max(0, calls[calledOn] - calls[otherSide(calledOn)]) };
  });
  if (links.length === 0) return [];
  return [...movedByFrames(comparison, host, links)]
    .filter(([{ callee }, delta]) => -delta / comparison.delta(callee) >= MIN_MOVED).map(([link]) => link);
}

function isDescribed({ before, after }: CodeGroup): boolean {
  return [...before, ...after].every(({ binary, start }) => binary.debugInfo.covers(start));
}

/** What tells a function's inlined copies, in either build. */
export function inlineKey(
  comparison: Comparison,
  { callee, calledOn }: Pick<HostAndCallee, "callee" | "calledOn">,
): string {
  // It may have another name in the build that inlines it.
  const side = callee[otherSide(calledOn)].length > 0 ? otherSide(calledOn) : calledOn;
  return comparison[side].source.ownFunction(callee[side][0]).key;
}

/** The keys of the functions that code was inlined from, innermost first. */
export function inlinedKeys(comparison: Comparison, side: SideName, frames: readonly SourceFrame[]): string[] {
  const map = comparison[side].source;
  return frames.slice(0, -1).flatMap((frame) => frame.function ? [map.written(frame.function).key] : []);
}

/** The change in the cost of each callee's copies in the host. Nested copies count towards the innermost. */
function movedByFrames(
  comparison: Comparison,
  host: CodeGroup,
  links: readonly HostAndCallee[],
): Map<HostAndCallee, number> {
  const byKey = new Map(links.map((link) => [inlineKey(comparison, link), link]));
  const costs = new Map(links.map((link): [HostAndCallee, BySide<number>] => [link, { before: 0, after: 0 }]));
  bySide((side) => {
    for (const run of comparison.runs(side, host)) {
      run.forEachExecuted((index, cost) => {
        const frames = comparison[side].source.framesAt(run.function, run.function.code.address(index));
        const key = inlinedKeys(comparison, side, frames).find((key) => byKey.has(key));
        if (key !== undefined) costs.get(byKey.get(key)!)![side] += cost;
      });
    }
  });
  const moved = new Map<HostAndCallee, number>();
  for (const [link, cost] of costs) {
    if (cost[otherSide(link.calledOn)] > cost[link.calledOn]) moved.set(link, cost.after - cost.before);
  }
  return moved;
}

/** A callee counts if the host has its instructions only where it does not call it. They share the host's change. */
function movedByLikeness(
  comparison: Comparison,
  host: CodeGroup,
  links: readonly HostAndCallee[],
): Map<HostAndCallee, number> {
  const opcodes = bySide((side) => opcodeWeights(comparison.runs(side, host), 1));
  const moved = new Map<HostAndCallee, number>();
  let rest = comparison.delta(host);
  for (const link of links) {
    const { callee, calledOn, calls } = link;
    const sign = calledOn === "after" ? -1 : 1;
    const part = calls > 0 ? Math.min(1, calls / callsOf(comparison, callee)[calledOn]) : 1;
    let all = 0;
    let shared = 0;
    for (const [opcode, weight] of opcodeWeights(comparison.runs(calledOn, callee), part)) {
      const lost = (opcodes[otherSide(calledOn)].get(opcode) ?? 0) - (opcodes[calledOn].get(opcode) ?? 0);
      all += weight;
      shared += Math.max(0, Math.min(weight, lost));
    }
    if (all === 0 || shared < all * MIN_LIKENESS) continue;
    const cost = calls > 0 ? part * comparison.cost(calledOn, callee) : Math.abs(comparison.delta(callee));
    // Counts say what left the host even where it gained something else. Samples need the host's own change.
    const delta = sign * comparison.rounded(calls > 0 ? all : Math.min(cost, rest * sign));
    if (delta * sign < cost * MIN_MOVED) continue;
    moved.set(link, delta);
    rest -= delta;
  }
  return moved;
}

/** Executions by opcode, leaving out what inlining removes. Plain samples have none, so there each instruction is one. */
function opcodeWeights(runs: readonly FunctionCosts[], scale: number): Map<number, number> {
  const weights = new Map<number, number>();
  for (const run of runs) {
    const { code } = run.function;
    for (let i = 0; i < code.length; i++) {
      if (code.flow(i) === Flow.Nop || code.flow(i) === Flow.Return) continue;
      const weight = run.counts.samples ? 1 : run.instructionCost(i) * scale;
      weights.set(code.opcode(i), (weights.get(code.opcode(i)) ?? 0) + weight);
    }
  }
  return weights;
}

/** The cost of the calls that only one build makes, or all of the callee's change if that is about the same. */
function calleeShare(comparison: Comparison, { callee, calledOn, calls }: Inlining): number {
  const delta = comparison.delta(callee);
  if (calls === 0) return delta;
  const cost = comparison.cost(calledOn, callee) * Math.min(1, calls / callsOf(comparison, callee)[calledOn]);
  return Math.abs(delta) > cost * (1 + OVERHEAD_SHARE) ? Math.sign(delta) * comparison.rounded(cost) : delta;
}

function isOverhead({ isSamples }: Comparison, delta: number, calls: number, moved: number): boolean {
  return Math.abs(delta) <= (isSamples ? moved * OVERHEAD_SHARE : calls * CALL_OVERHEAD + moved * SCHEDULING_SHARE);
}
