import { type Members, pairMembers } from "../match/functions/members.ts";
import { type CodeGroup, type FunctionGroup, isCode } from "../match/run_matching.ts";
import type { ModuleFunction } from "../module/module.ts";
import type { FunctionCosts } from "../run/function_costs.ts";
import type { SideName } from "../stats/sides.ts";
import type { Comparison } from "./comparison.ts";
import { MemberDiff } from "./member_diff.ts";
import type { Status } from "./rows.ts";

const memos = new WeakMap<Comparison, Map<FunctionGroup, GroupDiff>>();

/** The same object for the same group, every time. */
export function groupDiffOf(comparison: Comparison, group: FunctionGroup): GroupDiff {
  return memos.getOrInsertComputed(comparison, () => new Map())
    .getOrInsertComputed(group, () => new GroupDiff(comparison, group));
}

/** What happened to the code of one function, or of one family of clones. */
export class GroupDiff {
  readonly comparison: Comparison;
  readonly group: FunctionGroup;
  #status: Status | undefined;
  #members: MemberDiff[] | undefined;

  constructor(comparison: Comparison, group: FunctionGroup) {
    this.comparison = comparison;
    this.group = group;
  }

  /** Demangled; the new name, unless it was removed. A family goes by its shortest name. */
  get name(): string {
    return (this.head("after") ?? this.head("before")!).name;
  }

  get status(): Status {
    const { group } = this;
    if (!isCode(group)) return "unknown";
    if (group.before.length === 0 || group.after.length === 0) return group.before.length === 0 ? "added" : "removed";
    return this.#status ??= this.#isSame(group) ? "same" : "changed";
  }

  /** The members one to one, costliest first; none without code. */
  get members(): readonly MemberDiff[] {
    return this.#members ??= this.#pairMembers((fn) => fn);
  }

  /** The members, not kept: for a pass over all functions. */
  passingMembers(): readonly MemberDiff[] {
    return this.#members ?? this.#pairMembers((fn) => fn.passing());
  }

  /** A side's functions, costliest first. */
  functions(side: SideName): ModuleFunction[] {
    const costs = this.comparison[side];
    return this.group[side].toSorted((a, b) => costs.cost(b) - costs.cost(a));
  }

  /** The member that a side goes by. */
  head(side: SideName): ModuleFunction | undefined {
    const { group } = this;
    if (!isCode(group) || group[side].length <= 1) return group[side][0];
    return group[side].toSorted((a, b) => a.symbol.length - b.symbol.length || (a.symbol < b.symbol ? -1 : 1))[0];
  }

  #pairMembers(use: (fn: FunctionCosts) => FunctionCosts): MemberDiff[] {
    const { group, comparison: { before, after } } = this;
    if (!isCode(group)) return [];
    const matching = this.comparison.matching.matchingOf(group);
    const cost = (member: MemberDiff) => (member.before?.cost ?? 0) + (member.after?.cost ?? 0);
    return pairMembers(group, matching)
      .map(([a, b]) => new MemberDiff(a && use(before.of(a)), b && use(after.of(b)), matching))
      .sort((a, b) => cost(b) - cost(a));
  }

  /** A member that is left over is no change if it is only a twin of one that the other side has. */
  #isSame(group: CodeGroup): boolean {
    const { matching } = this.comparison;
    const isSame = ([a, b]: Members) =>
      a && b
        ? matching.isSameCode(a, b)
        : a
        ? group.after.some((fn) => matching.isSameCode(a, fn))
        : group.before.some((fn) => matching.isSameCode(fn, b!));
    return pairMembers(group, matching.matchingOf(group)).every(isSame);
  }
}
