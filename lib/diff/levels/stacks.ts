import { SourceComparison, sourceComparisonOf } from "../../match/source/source_comparison.ts";
import { CallTree, type FrameLabel, frameNames, type LaidStacks } from "../../run/call_tree.ts";
import { STACK_COLUMNS, type StackFields, stackFields, stacksNote } from "../../run/levels/stacks.ts";
import type { SourcePosition } from "../../run/source_map.ts";
import { type BySide, bySide, type SideName } from "../../stats/sides.ts";
import type { Table } from "../../table/table.ts";
import type { Comparison } from "../comparison.ts";
import { groupDiffOf } from "../group_diff.ts";
import { Join } from "../join.ts";
import { type DiffRow, diffTable, inclusiveFigures } from "../rows.ts";
import { nameOf } from "./lines.ts";
import { writtenStatuses } from "./source_functions.ts";

/** A call stack in both builds, under the new build's names. `status` is that of its last frame's code. */
export interface StackDiffRow extends DiffRow, StackFields {}

interface PairedStacks {
  readonly source: SourceComparison;
  readonly calls: CallTree;
  readonly laid: BySide<LaidStacks>;
}

const memos = new WeakMap<Comparison, PairedStacks>();

/** Frames are paired as the rows by source function are, so no rename, clone or change of inlining splits a stack. */
export function pairedStacksOf(comparison: Comparison): PairedStacks {
  return memos.getOrInsertComputed(comparison, () => {
    const { matching } = comparison;
    // Without stacks, the tables by source pair only functions that have cost, which those around them may not.
    const source = comparison.hasStacks
      ? sourceComparisonOf(matching)
      : new SourceComparison(matching, undefined, { hasInliners: true });
    const calls = new CallTree();
    const labelOf = (side: SideName, position: SourcePosition): FrameLabel => {
      const group = matching.groupOf(side, position.host);
      const name = source.isDescribed(side, position)
        ? nameOf(source, side, position)
        : groupDiffOf(comparison, group).name;
      return { ...frameNames(position, name), module: matching.moduleOf(group).name };
    };
    const lay = (side: SideName) =>
      calls.add(comparison[side], {
        keyOf: (position) => source.functionKey(side, position),
        labelOf: (position) => labelOf(side, position),
        expands: (position) => position.frames.length === 0 || source.isDescribed(side, position),
        hasCallers: comparison.hasStacks,
        undoesTailCalls: true,
      });
    const after = lay("after");
    return { source, calls, laid: { before: lay("before"), after } };
  });
}

export function stackDiffTable(comparison: Comparison): Table<StackDiffRow> {
  const { matching } = comparison;
  const { source, calls, laid } = pairedStacksOf(comparison);
  const statusAt = writtenStatuses(source);
  const join = new Join(comparison, (side) => (costs) => laid[side].sums(costs));
  const totals = bySide((side) => calls.tree.totals((node) => join.sum(side, node).cost));
  const nodes = join.keys();
  const whole = nodes.values().reduce((sum, node) => sum + join.size(node), 0);
  const rows = Array.from(nodes, (node): StackDiffRow => {
    const side = join.leadSide(node);
    const position = join.sum(side, node).lead!;
    const group = matching.groupOf(side, position.host);
    const status = source.isDescribed(side, position)
      ? statusAt(side, position)
      : groupDiffOf(comparison, group).status;
    const labels = calls.stack(node);
    return {
      ...join.figures(node, labels.at(-1)!.name, status),
      ...comparison.hasStacks && inclusiveFigures(totals.before[node], totals.after[node]),
      ...join.samples(node),
      module: matching.moduleOf(group).name,
      ...stackFields(labels),
      ...join.weightedUncertainty(node, whole),
    };
  });
  return diffTable(comparison.scale, rows, STACK_COLUMNS, stacksNote(comparison.before, comparison.after));
}
