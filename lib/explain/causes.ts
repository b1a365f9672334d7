/** Tells apart the causes of one function's change. */
import type { Comparison } from "../diff/comparison.ts";
import { groupDiffOf } from "../diff/group_diff.ts";
import { BRANCHES_PER_SAMPLE, noiseOf } from "../diff/noise.ts";
import type { CodeGroup, FunctionGroup } from "../match/run_matching.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import { bySide, type SideName, SIDES } from "../stats/sides.ts";
import { callersOf, callsOf } from "./calls.ts";
import type { Change, Evidence, Finding, FindingKind } from "./findings.ts";
import { findFlowCause, type FlowQuestion } from "./flow.ts";
import { inlineKey, type Inlining } from "./inlining.ts";
import { ChangedPlaces } from "./places.ts";
import type { FindingWriter } from "./writer.ts";

/** A finding whose size is known, and whose details are worked out only if it is shown. */
export interface Lead {
  /** What it is chosen by. */
  weight: number;
  /** The functions whose cost it is made of. */
  groups?: readonly FunctionGroup[];
  finish(): Finding;
}

/** What is left to explain of one function's change. */
interface Rest {
  readonly group: CodeGroup;
  delta: number;
  /** The keys of the inlined functions whose cost in it is explained already. */
  readonly skip: Set<string>;
  /** The change in its own inlining, if there is one. */
  readonly inlining: Inlining | undefined;
}

/** A second cause in one function gets a finding of its own from this share of the function's change. */
const MIN_SECOND_CAUSE = 0.25;
/** A caller is named from this share of the change in calls, and looked into from the second. */
const MIN_CALLER = 0.02;
const MAIN_CALLER = 0.6;
const MAX_CALLERS = 3;
/** Matching the blocks of a larger caller, such as an interpreter, costs more than the remark is worth. */
const MAX_CALLER_BYTES = 8192;

export function lead(delta: number, finish: () => Finding): Lead {
  return { weight: Math.abs(delta), finish };
}

export class Causes {
  readonly #comparison: Comparison;
  readonly #writer: FindingWriter;
  readonly #places: ChangedPlaces;
  /** The branches of one sample are one observation, so fewer than that say nothing. */
  readonly #minCount: number;

  /** `groups` are those that `of` will be asked about. */
  constructor(writer: FindingWriter, groups: readonly CodeGroup[]) {
    const { comparison } = writer;
    this.#comparison = comparison;
    this.#writer = writer;
    this.#places = new ChangedPlaces(comparison, groups);
    this.#minCount = noiseOf(comparison) ? BRANCHES_PER_SAMPLE * comparison.countPerBranchRecord : Number.MIN_VALUE;
  }

  /** Their deltas add up to `delta`, which is what `inlinings` leave of the function's change. */
  of(group: CodeGroup, delta: number, inlinings: readonly Inlining[]): Lead[] {
    const comparison = this.#comparison;
    const hosted = inlinings.filter(({ callee }) => callee !== group);
    const skip = new Set(hosted.map((inlining) => inlineKey(comparison, inlining)));
    const rest = { group, delta, skip, inlining: inlinings.find(({ callee }) => callee === group) };
    if (group.before.length === 0) return [this.#byCalls("added", rest, delta)];
    if (group.after.length === 0) return [this.#byCalls("removed", rest, delta)];
    const leads = this.#takeInlinedOnly(rest);
    return rest.delta === 0 ? leads : [...leads, ...this.#ofMatched(rest)];
  }

  /** Functions that came or went inside this one. */
  #takeInlinedOnly(rest: Rest): Lead[] {
    const { group } = rest;
    const writer = this.#writer;
    if (groupDiffOf(this.#comparison, group).status === "same") return [];
    const found = this.#places.inlinedOnly(group, rest.skip)
      .filter(({ cost }) => cost >= Math.abs(rest.delta) * MIN_SECOND_CAUSE)
      .map((fn) => ({ ...fn, delta: fn.side === "after" ? fn.cost : -fn.cost }));
    // Code that was only moved into a function of its own has not changed the host's cost, and explains nothing.
    const left = found.reduce((left, { delta }) => left - delta, rest.delta);
    if (Math.abs(left) >= Math.abs(rest.delta)) return [];
    rest.delta = left;
    return found.map(({ side, name, symbol, key, cost, delta }) => {
      rest.skip.add(key);
      const evidence = { cost: { before: 0, after: 0, [side]: cost }, hosts: [writer.costOf(group)] };
      const kind = side === "after" ? "added" : "removed";
      return lead(delta, () => writer.worded({ kind, name, symbol, delta, evidence }, group, [group]));
    });
  }

  #ofMatched(rest: Rest): Lead[] {
    const comparison = this.#comparison;
    const { group, delta, inlining } = rest;
    if (SIDES.some((side) => group[side].some((own) => comparison[side].of(own).lacksEdges))) {
      return [lead(delta, () => this.#writer.about("cost", group, delta, { caveat: NOT_COUNTED }))];
    }
    const calls = callsOf(comparison, group);
    if (Math.max(calls.before, calls.after) < this.#minCount) {
      const places = () => this.#places.largest(group, 1, delta, rest.skip);
      return [lead(delta, () => this.#writer.about("cost", group, delta, { places: places() }))];
    }
    if (calls.before === 0 || calls.after === 0) return [this.#byCalls("calls", rest, delta)];
    const explainedCalls = inlining ? inlining.calls * (inlining.calledOn === "after" ? 1 : -1) : 0;
    const share = (calls.after - calls.before - explainedCalls) * comparison.cost("before", group) / calls.before /
      delta;
    const ofCalls = share > 1 - MIN_SECOND_CAUSE
      ? delta
      : share < MIN_SECOND_CAUSE
      ? 0
      : comparison.rounded(share * delta);
    return [
      this.#byCalls("calls", rest, ofCalls),
      lead(delta - ofCalls, () => this.#perCall(rest, calls, delta - ofCalls)),
    ];
  }

  #perCall({ group, skip }: Rest, calls: Change, delta: number): Finding {
    const [member] = groupDiffOf(this.#comparison, group).members;
    const scale = calls.after / calls.before;
    const flow = this.#flowEvidence({ member, weights: bySide((side) => member[side]?.costs ?? []), scale, delta });
    const evidence: Evidence = { places: this.#places.largest(group, scale, delta, skip), ...flow };
    // With inlined code coming or going, a call does not do the same work on both sides.
    if (skip.size === 0) evidence.perCall = bySide((side) => this.#comparison.cost(side, group) / calls[side]);
    return this.#writer.about(flow.loop ? "loop" : flow.branch ? "branch" : "per-call", group, delta, evidence);
  }

  #byCalls(kind: FindingKind, { group, inlining }: Rest, delta: number): Lead {
    return lead(delta, () => {
      if (this.#comparison.isSamples) return this.#writer.about(kind, group, delta, {});
      const size = ({ before, after }: Change) => (after - before) * Math.sign(delta);
      const all = [...callersOf(this.#comparison, group)].filter(([caller]) =>
        !inlining?.shares.has(caller) || caller === group
      );
      const total = inlining
        ? all.reduce((sum, [, calls]) => sum + size(calls), 0)
        : size(callsOf(this.#comparison, group));
      const named = all.filter(([, calls]) => size(calls) > Math.max(0, total * MIN_CALLER))
        .sort(([, a], [, b]) => size(b) - size(a)).slice(0, MAX_CALLERS);
      const callers = named.map(([caller, calls]) => ({ name: this.#writer.nameOf(caller), ...calls }));
      const hasMain = kind === "calls" && named.length > 0 && size(named[0][1]) >= total * MAIN_CALLER;
      return this.#writer.about(kind, group, delta, { callers, ...hasMain && this.#whyCalled(group, ...named[0]) });
    });
  }

  /** The loop or the branch of a caller that makes it call more or less often. */
  #whyCalled(callee: CodeGroup, caller: CodeGroup, calls: Change): Evidence {
    const own = callsOf(this.#comparison, caller);
    const scale = own.after / own.before;
    const delta = calls.after - scale * calls.before;
    const isOwnDoing = delta / (calls.after - calls.before) >= MAIN_CALLER && scale > 0 && scale < Infinity;
    if (!isOwnDoing || caller.after.some(({ size }) => size > MAX_CALLER_BYTES)) return {};
    const [member] = groupDiffOf(this.#comparison, caller).members;
    const callsByBlock = (run: FunctionCosts | undefined, side: SideName) => {
      const weights = run?.costs.map(() => 0) ?? [];
      for (const site of run?.counts.calls ?? []) {
        if (callee[side].includes((site.callee ?? site.foreign)!)) {
          weights[run!.graph.blockOf(site.instruction)] += site.count;
        }
      }
      return weights;
    };
    return this.#flowEvidence({ member, weights: bySide((side) => callsByBlock(member[side], side)), scale, delta });
  }

  #flowEvidence(question: Omit<FlowQuestion, "minCount">): Pick<Evidence, "loop" | "branch"> {
    const cause = findFlowCause({ ...question, minCount: this.#minCount });
    const { member } = question;
    if (!cause) return {};
    const place = { ...this.#places.ofBlock(member, cause.block, "last"), before: cause.before, after: cause.after };
    if (cause.kind === "loop") return { loop: place };
    return { branch: { ...place, target: this.#places.ofBlock(member, cause.target, "first") } };
  }
}

const NOT_COUNTED = "one profile has no edges inside it, so its cost there is unknown";
