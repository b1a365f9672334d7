import { type Members, pairMembers } from "../match/functions/members.ts";
import { isSameCode } from "../match/functions/same_code.ts";
import { type FunctionRun, NO_EDGES_NOTE } from "../run/function_run.ts";
import type { SideName } from "../stats/sides.ts";
import type { Table } from "../table/table.ts";
import type { Comparison, FunctionGroup } from "./comparison.ts";
import { MemberDiff } from "./member_diff.ts";
import { blocksCostIn, BRANCHES_PER_SAMPLE, type CostIn, noiseOf, traversalsIn } from "./noise.ts";
import {
  BLOCK_COLUMNS,
  type BlockDiffRow,
  diffRow,
  diffTable,
  EDGE_COLUMNS,
  type EdgeDiffRow,
  type FunctionDiffRow,
  type Status,
} from "./rows.ts";

/**
 * One function, or one family of clones, in both builds. It displays as the two graphs side by side.
 *
 * @example
 * ```ts
 * import { diff, loadRun } from "@hotlens/hotlens";
 *
 * const before = await loadRun("examples/demo/v1", "examples/demo/v1.fdata");
 * const after = await loadRun("examples/demo/v2", "examples/demo/v2.fdata");
 * const vm = diff(before, after).function("run_vm");
 * console.log(vm.status, vm.delta, vm.blocks().top(3));
 * ```
 */
export class FunctionDiff {
  /** Its cost in the old build. */
  readonly before: number;
  /** Its cost in the new build. */
  readonly after: number;
  /** Each build's functions, costliest first: one, or a family's members, or none if it is not there. */
  readonly runs: { readonly before: readonly FunctionRun[]; readonly after: readonly FunctionRun[] };
  /** @internal */
  readonly comparison: Comparison;
  /** @internal */
  readonly group: FunctionGroup;
  #status: Status | undefined;
  #members: MemberDiff[] | undefined;

  /** @internal */
  constructor(comparison: Comparison, group: FunctionGroup) {
    const runs = (side: SideName) => group[side].map((fn) => comparison[side].of(fn)).sort((a, b) => b.cost - a.cost);
    this.before = comparison.cost("before", group);
    this.after = comparison.cost("after", group);
    this.runs = { before: runs("before"), after: runs("after") };
    this.comparison = comparison;
    this.group = group;
  }

  /** Demangled; the new name, unless it was removed. A family goes by its shortest name. */
  get name(): string {
    return (this.head("after") ?? this.head("before")!).name;
  }

  /** What happened to its code. */
  get status(): Status {
    const { before, after } = this.runs;
    if (before.length === 0 || after.length === 0) return before.length === 0 ? "added" : "removed";
    return this.#status ??= this.#isSame() ? "same" : "changed";
  }

  /** The change in its cost. */
  get delta(): number {
    return this.after - this.before;
  }

  /** Its row in `Diff.functions()`. */
  toJSON(): FunctionDiffRow {
    const { runs: { before, after }, group, comparison: { scale, isSamples } } = this;
    const isMatched = before.length > 0 && after.length > 0;
    const figures = diffRow(scale, this.name, this.status, this.before, this.after);
    const row: FunctionDiffRow = Object.assign(figures, {
      symbol: this.head("after")?.symbol ?? null,
      beforeSymbol: this.head("before")?.symbol ?? null,
      matchedBy: isMatched ? group.matchedBy! : null,
      matchConfidence: isMatched ? group.confidence! : null,
      confidence: [...before, ...after].reduce((least, fn) => fn.cost > 0 ? Math.min(least, fn.confidence) : least, 1),
      beforeCalls: isSamples ? null : sum(before, (fn) => fn.calls!),
      afterCalls: isSamples ? null : sum(after, (fn) => fn.calls!),
    });
    if (isSamples) {
      row.beforeSamples = sum(before, (fn) => fn.samples!);
      row.afterSamples = sum(after, (fn) => fn.samples!);
    }
    if (before.length > 1 || after.length > 1) {
      row.members = { before: before.map(({ symbol }) => symbol), after: after.map(({ symbol }) => symbol) };
    }
    return Object.assign(row, noiseOf(this.comparison)?.ofGroups([group]));
  }

  /** Its blocks that have cost on either side. */
  blocks(): Table<BlockDiffRow> {
    return diffTable(this.comparison.scale, this.blockRows(), BLOCK_COLUMNS);
  }

  /** Its edges that were taken on either side. */
  edges(): Table<EdgeDiffRow> {
    const { edgeScale, isSamples } = this.comparison;
    return diffTable(edgeScale, this.edgeRows(), EDGE_COLUMNS, isSamples ? NO_EDGES_NOTE : undefined);
  }

  /** @internal The members one to one, costliest first. */
  get members(): readonly MemberDiff[] {
    const { before, after, matching } = this.comparison;
    const cost = (member: MemberDiff) => (member.before?.cost ?? 0) + (member.after?.cost ?? 0);
    return this.#members ??= pairMembers(this.group, matching)
      .map(([a, b]) => new MemberDiff(a && before.of(a), b && after.of(b), matching)).sort((a, b) => cost(b) - cost(a));
  }

  /** @internal */
  blockRows(): BlockDiffRow[] {
    const { scale, isSamples } = this.comparison;
    const noise = noiseOf(this.comparison);
    const sampleCost = noise?.sampleCostOf([this.group]) ?? 0;
    return this.members.flatMap((member) => {
      const { before, after } = member;
      const { name, symbol, beforeSymbol } = namesOf(member);
      const count = (fn: FunctionRun | undefined, blocks: readonly number[]) =>
        sum(isSamples ? blocks : blocks.slice(0, 1), (block) => fn!.counts.blocks[block]);
      return member.blocks.flatMap((group) => {
        const was = sum(group.before, (block) => before!.costs[block]);
        const is = sum(group.after, (block) => after!.costs[block]);
        if (was === 0 && is === 0) return [];
        const row: BlockDiffRow = Object.assign(diffRow(scale, name, member.status(group), was, is), {
          symbol,
          beforeSymbol,
          block: group.after.at(0) ?? null,
          beforeBlock: group.before.at(0) ?? null,
          address: group.after.length > 0 ? after!.blockAddress(group.after[0]) : null,
          beforeAddress: group.before.length > 0 ? before!.blockAddress(group.before[0]) : null,
          beforeCount: count(before, group.before),
          afterCount: count(after, group.after),
          matchedBy: group.matchedBy,
        });
        if (isSamples) {
          row.beforeSamples = row.beforeCount;
          row.afterSamples = row.afterCount;
        }
        if (!noise) return row;
        const costIn: CostIn = (repeat, side) => blocksCostIn(repeat, member[side], group[side]);
        return Object.assign(row, noise.ofRow(row.delta, sampleCost, noise.countOf("blocks"), costIn));
      });
    });
  }

  /** @internal */
  edgeRows(): EdgeDiffRow[] {
    if (this.comparison.isSamples) return [];
    const noise = noiseOf(this.comparison);
    return this.members.flatMap((member) => {
      const { before, after } = member;
      const { name, symbol, beforeSymbol } = namesOf(member);
      return member.edges().flatMap((pair) => {
        const { before: a, after: b } = pair;
        const was = a < 0 ? 0 : before!.counts.edges[a];
        const is = b < 0 ? 0 : after!.counts.edges[b];
        if (was === 0 && is === 0) return [];
        const status = a < 0
          ? "added"
          : b < 0
          ? "removed"
          : before!.graph.kinds[a] === after!.graph.kinds[b]
          ? "same"
          : "changed";
        const row: EdgeDiffRow = Object.assign(diffRow(this.comparison.edgeScale, name, status, was, is), {
          symbol,
          beforeSymbol,
          from: b < 0 ? null : after!.graph.sources[b],
          to: b < 0 ? null : after!.graph.targets[b],
          beforeFrom: a < 0 ? null : before!.graph.sources[a],
          beforeTo: a < 0 ? null : before!.graph.targets[a],
          kind: b < 0 ? before!.graph.kinds[a] : after!.graph.kinds[b],
          beforeProbability: a < 0 ? null : before!.probability(a),
          afterProbability: b < 0 ? null : after!.probability(b),
        });
        if (!noise) return row;
        const costIn: CostIn = (repeat, side) => traversalsIn(repeat, member[side], pair[side]);
        return Object.assign(row, noise.ofRow(row.delta, BRANCHES_PER_SAMPLE, noise.countOf("edges"), costIn));
      });
    });
  }

  /** @internal The member that a side goes by. */
  head(side: SideName): FunctionRun | undefined {
    const members = this.runs[side];
    return members.length <= 1
      ? members[0]
      : members.toSorted((a, b) => a.symbol.length - b.symbol.length || (a.symbol < b.symbol ? -1 : 1))[0];
  }

  /** A member that is left over is no change if it is only a twin of one that the other side has. */
  #isSame(): boolean {
    const { matching } = this.comparison;
    const { before, after } = this.group;
    const isSame = ([a, b]: Members) =>
      a && b
        ? isSameCode(a, b, matching)
        : a
        ? after.some((fn) => isSameCode(a, fn, matching))
        : before.some((fn) => isSameCode(fn, b!, matching));
    return pairMembers(this.group, matching).every(isSame);
  }
}

function namesOf({ before, after }: MemberDiff): { name: string; symbol: string | null; beforeSymbol: string | null } {
  return { name: (after ?? before!).name, symbol: after?.symbol ?? null, beforeSymbol: before?.symbol ?? null };
}

function sum<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return items.reduce((total, item) => total + value(item), 0);
}
